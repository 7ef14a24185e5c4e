"""Diet vectors, from three views of a person's meals. Each meal counts by its weight.

- Habits: DBOW over their meal words. It tells long diaries apart.
- The average of their meal vectors. It knows that two meal words are alike.
- The shares of the food words in their meals, where a food belongs in part to every word near
  it. A two-day recall is too short for habits, and this view hardly depends on the seed.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import Floats, Sparse, unit
from diet2vec_assets.hierarchy.bags import embed, sample_tokens, train_table

LEARNING_RATE = 0.01
MOST_CELLS = 50_000_000  # people times meal words, of which pairs are counted
MEALS_PER_DOCUMENT = 100
TYPICAL_MEAL_KCAL = 400
LEAST_MEAL_KCAL = 10
MEALS_FOR_HABITS = 50  # a diary this long is halfway between a recall and a long diary
SOFTNESS = 0.17  # of the foods' variance: the squared distance at which membership falls by e
DAMPING = 0.65


def meal_weights(calories: Floats) -> Floats:
    """A dinner counts for more than a coffee, but not in full proportion."""
    return np.asarray((np.nan_to_num(calories, nan=TYPICAL_MEAL_KCAL) + LEAST_MEAL_KCAL) ** 0.6)


def soft_memberships(foods: Floats, centroids: Floats, variance: float) -> Floats:
    """Each food's shares of the food words. Unknown dimensions are left out."""
    known = ~np.isnan(foods)
    closeness = 2 * np.nan_to_num(foods) @ centroids.T - known @ (centroids**2).T
    closeness -= closeness.max(axis=1, keepdims=True)
    shares = np.exp(closeness / (SOFTNESS * max(variance, 1e-9)))
    shares *= (known.any(axis=1) / shares.sum(axis=1))[:, None]
    return np.asarray(shares, np.float32)


@dataclass(frozen=True)
class Diets:
    """People in rows. Where foods times food words is too large, `food_shares` has no columns."""

    counts: Sparse  # of each meal word
    weights: Sparse  # of each meal word
    average_meals: Floats
    food_shares: Floats

    def views(self, table: Floats) -> list[Floats]:
        # Damping keeps one daily habit from drowning out the rest of a diet.
        damped = self.weights.sqrt()
        habits = embed(damped, table) / np.maximum(damped.sum(axis=1), 1e-12)[:, None]
        return [habits, self.average_meals, self.food_shares**DAMPING]


def _documents(counts: Sparse, seed: int) -> Sparse:
    """As many people as the sample needs, with long diaries thinned to a like length."""
    meals = counts.sum(axis=1)
    tokens = np.minimum(meals, MEALS_PER_DOCUMENT).cumsum()
    people = np.searchsorted(tokens, sample_tokens(counts.shape[1])) + 1
    kept = counts[:people].tocoo()
    chance = np.minimum(MEALS_PER_DOCUMENT / meals[kept.row], 1)
    thinned = np.random.default_rng(seed).binomial(kept.data.astype(np.int64), chance)
    return sparse.csr_array((thinned, (kept.row, kept.col)), kept.shape)


def _importance(diets: Diets) -> tuple[float, float, float]:
    meals = float(diets.counts.sum() / diets.counts.shape[0])
    length = meals / (meals + MEALS_FOR_HABITS)
    return length**2, 0.47, 1 - length


@dataclass(frozen=True)
class DietEncoder:
    table: Floats
    centre: Floats
    projection: Floats  # weighs the views, and keeps their principal components

    @classmethod
    def train(cls, diets: Diets, meal_centroids: Floats, size: int, seed: int) -> "DietEncoder":
        """Learn from shuffled people."""
        documents = _documents(diets.counts, seed)
        damped = diets.counts[: MOST_CELLS // len(meal_centroids)].sqrt().toarray()
        pairs = sparse.csr_array(damped.T @ damped)
        table = train_table(documents, pairs, meal_centroids, size, LEARNING_RATE, seed)
        views = diets.views(table)
        spreads = np.sqrt([view.var(axis=0).sum() for view in views])
        scale = np.divide(_importance(diets), np.where(spreads > 1e-6, spreads, 1))
        scale = scale.repeat([view.shape[1] for view in views])
        raw = np.hstack(views)
        # Centring people who all eat alike would leave nothing.
        centre = raw.mean(axis=0) if spreads.max() > 1e-6 else np.zeros_like(raw[0])
        centred = (raw - centre) * scale
        components = np.linalg.eigh(centred.T @ centred)[1][:, : -size - 1 : -1]
        return cls(table, centre, (scale[:, None] * components).astype(np.float32))

    def encode(self, diets: Diets) -> Floats:
        centred = np.hstack(diets.views(self.table)) - self.centre
        # Unlike BLAS, einsum gives a person the same result whoever else is in the batch.
        return unit(np.einsum("ij,jk->ik", centred.astype(np.float32), self.projection))
