"""This feature's assets, in an order in which they can be built."""

from diet2vec_assets.nutrition.group_asset import nutrient_groups

ASSETS = [nutrient_groups]
