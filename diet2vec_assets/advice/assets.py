"""This feature's assets, in an order in which they can be built."""

from diet2vec_assets.advice.evaluation import recommend_scores, swap_scores
from diet2vec_assets.advice.indexing import advice_index

ASSETS = [advice_index, swap_scores, recommend_scores]
