"""This feature's assets, in an order in which they can be built."""

from diet2vec_assets.evidence.comparison import method_comparison
from diet2vec_assets.evidence.flow import flow
from diet2vec_assets.evidence.methods import methods
from diet2vec_assets.evidence.population import PrevalenceFacts, diet_prevalence
from diet2vec_assets.evidence.prose import Finding, breakdown
from diet2vec_assets.evidence.validity import diet_stability, diet_word_counts

__all__ = ["ASSETS", "Finding", "PrevalenceFacts", "breakdown"]

ASSETS = [flow, diet_prevalence, diet_stability, diet_word_counts, method_comparison, methods]
