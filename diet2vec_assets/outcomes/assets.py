"""This feature's assets, in an order in which they can be built."""

from diet2vec_assets.outcomes.diary_facts import diary_facts
from diet2vec_assets.outcomes.features import outcome_features
from diet2vec_assets.outcomes.forecasts import outcome_forecasts
from diet2vec_assets.outcomes.messages import support_messages
from diet2vec_assets.outcomes.scoring import outcome_scores

ASSETS = [outcome_features, outcome_scores, outcome_forecasts, diary_facts, support_messages]
