"""Diet vectors: DBOW over a person's meal words, beside the average of their meal vectors.

The first block tells long diaries apart by their habits. The second knows that two meal words
are alike, which is what a two-day recall needs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import Floats, Sparse, unit
from diet2vec_assets.hierarchy.bags import embed, sample_tokens, train_table

LEARNING_RATE = 0.1
MEALS_PER_DOCUMENT = 100
TYPICAL_MEAL_KCAL = 400
LEAST_MEAL_KCAL = 10


def meal_weights(calories: Floats) -> Floats:
    """A dinner counts for more than a coffee, but not in full proportion."""
    weights: Floats = np.sqrt(np.nan_to_num(calories, nan=TYPICAL_MEAL_KCAL) + LEAST_MEAL_KCAL)
    return weights


def _blocks(weights: Sparse, average_meals: Floats, table: Floats) -> Floats:
    # The root keeps one daily habit from drowning out the rest of a diet.
    damped = weights.sqrt()
    habits = embed(damped, table) / np.maximum(damped.sum(axis=1), 1e-12)[:, None]
    return np.hstack([habits, average_meals])


def _documents(counts: Sparse, seed: int) -> Sparse:
    """As many people as the sample needs, with long diaries thinned to a like length."""
    meals = counts.sum(axis=1)
    tokens = np.minimum(meals, MEALS_PER_DOCUMENT).cumsum()
    people = np.searchsorted(tokens, sample_tokens(counts.shape[1])) + 1
    kept = counts[:people].tocoo()
    chance = np.minimum(MEALS_PER_DOCUMENT / meals[kept.row], 1)
    thinned = np.random.default_rng(seed).binomial(kept.data.astype(np.int64), chance)
    return sparse.csr_array((thinned, (kept.row, kept.col)), kept.shape)


@dataclass(frozen=True)
class DietEncoder:
    table: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def train(
        cls,
        counts: Sparse,
        weights: Sparse,
        average_meals: Floats,
        meal_centroids: Floats,
        *,
        size: int,
        seed: int,
    ) -> "DietEncoder":
        """Learn from shuffled people: their count and weight of each meal word."""
        table = train_table(_documents(counts, seed), meal_centroids, size, LEARNING_RATE, seed)
        raw = _blocks(weights, average_meals, table)
        if len(raw) == 1:  # centring one person would leave nothing
            return cls(table, np.zeros_like(raw[0]), np.ones_like(raw[0]))
        variance = raw.var(axis=0)
        spreads = np.sqrt([variance[:size].sum(), variance[size:].sum()])
        scale = np.where(spreads > 1e-6, spreads, 1).repeat([size, average_meals.shape[1]])
        return cls(table, raw.mean(axis=0), scale)

    def encode(self, weights: Sparse, average_meals: Floats) -> Floats:
        return unit((_blocks(weights, average_meals, self.table) - self.centre) / self.scale)
