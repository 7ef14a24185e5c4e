"""This feature's assets, in an order in which they can be built."""

from diet2vec_assets.report.atlas import atlas
from diet2vec_assets.report.maps import word_maps

ASSETS = [word_maps, atlas]
