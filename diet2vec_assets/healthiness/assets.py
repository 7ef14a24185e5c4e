"""This feature's assets, in an order in which they can be built."""

from diet2vec_assets.healthiness.levels import ScoreFacts, food_healthiness, meal_word_healthiness
from diet2vec_assets.healthiness.perception import STARTER_SOURCE
from diet2vec_assets.healthiness.scorer import Scorer, healthiness_model
from diet2vec_assets.healthiness.study import healthiness_study

__all__ = ["ASSETS", "STARTER_SOURCE", "ScoreFacts", "Scorer", "healthiness_model"]

ASSETS = [healthiness_model, healthiness_study, food_healthiness, meal_word_healthiness]
