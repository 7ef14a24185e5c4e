"""How often a person will eat each food, learned from half of each diary foretelling the rest.

A food's rate is the person's own, times how habit-forming the food is, plus a ridge regression
on the foods and food words that they eat. The regression is kept as a weighting of the sampled
people, so its size does not grow with the number of foods that it predicts.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import Floats, Ints, Sparse

MOST_FOODS, MOST_WORDS = 400, 600  # that serve as features
PENALTY = 25.0
HABIT_PRIOR = 10  # people's worth of belief that a food is as habit-forming as its word


def daily_rates(items: pl.DataFrame, row: str, shape: tuple[int, int]) -> Sparse:
    """The share of each `row`'s days on which it has each `food`. Null foods count as days."""
    days = items.select(row, "dated").unique()[row].to_numpy()
    eaten = items.select(row, "dated", "food").drop_nulls().unique()
    rows = eaten[row].to_numpy()
    shares = (1 / np.bincount(days)[rows]).astype(np.float32)
    return sparse.csr_array((shares, (rows, eaten["food"].to_numpy())), shape)


def _halves(items: pl.DataFrame, foods: int) -> Sparse:
    """Rows 2i and 2i + 1 are one person's alternate days, or meals if few have two days."""
    parts = items.select("person", "dated").unique()
    if len(parts) < 1.1 * parts["person"].n_unique():
        parts = items.select("person", "meal").unique()
    rows = (
        parts.sort(parts.columns)
        .filter(pl.col("person").is_duplicated())
        .with_columns(row=2 * pl.col("person").rle_id() + pl.int_range(pl.len()) % 2)
    )
    halves = items.join(rows, on=parts.columns)
    return daily_rates(halves, "row", (2 * rows["person"].n_unique(), foods))


def _feature_map(rates: Sparse, words: Ints) -> Sparse:
    """Foods by features, which are the commonest foods and food words."""
    foods, uses = np.arange(len(words)), rates.sum(axis=0)
    of_word = sparse.csc_array((np.ones(len(words), np.float32), (foods, words)))
    itself = sparse.eye_array(len(words), dtype=np.float32, format="csc")
    top_foods = np.argsort(-uses, kind="stable")[:MOST_FOODS]
    top_words = np.argsort(-(uses @ of_word), kind="stable")[:MOST_WORDS]
    return sparse.hstack([itself[:, top_foods], of_word[:, top_words]], format="csr")


def _features(rates: Sparse, feature_map: Sparse) -> Sparse:
    roots = (rates @ feature_map).sqrt()
    lengths = np.sqrt((roots * roots).sum(axis=1)).clip(1e-6)
    return sparse.diags_array(1 / lengths, dtype=np.float32) @ roots


def _habits(before: Sparse, after: Sparse, words: Ints) -> Floats:
    """For each food, the slope of a person's later rate on their earlier one."""
    mean = before.sum(axis=0) / max(before.shape[0], 1)
    chance = before.shape[0] * mean**2
    shared, spread = (before * after).sum(axis=0) - chance, (before * before).sum(axis=0) - chance
    overall = (shared.sum() + 0.5) / (spread.sum() + 1)
    prior = HABIT_PRIOR * (np.mean(before.data**2) if before.nnz else 1)
    by_word = (np.bincount(words, shared) + prior * overall) / (np.bincount(words, spread) + prior)
    slopes: Floats = (shared + prior * by_word[words]) / (spread + prior)
    return slopes.clip(0.05, 1).astype(np.float32)


@dataclass(frozen=True)
class Tastes:
    feature_map: Sparse
    features: Sparse  # of each half of a diary
    later: Sparse  # the other half's rates, less what habit explains
    habits: Floats
    average: Floats  # each food's rate over everyone
    centre: Floats
    precision: Floats

    @classmethod
    def train(cls, items: pl.DataFrame, words: Ints) -> "Tastes":
        """`items` has `person`, `dated`, `meal` and `food`, which is an index into `words`."""
        before = _halves(items, len(words))
        after = before[np.arange(before.shape[0]) ^ 1]
        habits, feature_map = _habits(before, after, words), _feature_map(before, words)
        features = _features(before, feature_map)
        centre = features.sum(axis=0) / max(before.shape[0], 1)
        scatter = (features.T @ features).toarray() - before.shape[0] * np.outer(centre, centre)
        precision = np.linalg.inv(scatter + PENALTY * np.eye(len(centre), dtype=np.float32))
        average = before.sum(axis=0) / max(before.shape[0], 1)
        later = after - before @ sparse.diags_array(habits)
        return cls(feature_map, features, later, habits, average, centre, precision)

    def predict(self, rates: Sparse) -> Floats:
        """People by foods: the share of days on which each is expected."""
        features = _features(rates, self.feature_map).toarray()
        slopes = self.precision @ (features - self.centre).T
        weights = self.features @ slopes - self.centre @ slopes + 1 / max(self.later.shape[0], 1)
        expected: Floats = (self.later.T @ weights).T + rates.toarray() * self.habits
        return expected

    def because(self, own: Ints, weights: Floats, foods: Ints) -> Ints:
        """For each of these foods, which of one person's `own` does most to raise it, or -1."""
        later = self.later[:, foods].toarray()
        covariance = self.features.T @ later - np.outer(self.centre, later.sum(axis=0))
        slopes = np.where(covariance > 0, self.precision @ covariance, 0)
        pull = (self.feature_map[own] @ slopes) * weights[:, None]
        # A first row of zeros wins where nothing pulls.
        strongest = np.vstack([np.zeros(len(foods)), pull]).argmax(axis=0)
        return np.asarray(np.append(-1, own)[strongest])
