"""The words of one level: how many there are, their centroids, and the ids that outlive them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import NO_WORD, Floats, Ints
from diet2vec_assets.hierarchy.clustering import nearest
from diet2vec_assets.hierarchy.consensus import steady_centroids

# Items -> words. The last pair of each level is the paper's; between pairs, a power law.
ANCHORS = {
    "food": {1: 1, 10: 7, 200: 70, 5000: 400, 4_500_000: 5000},
    "meal": {1: 1, 10: 4, 300: 17, 150_000: 100, 24_000_000: 1000},
    "diet": {1: 1, 20: 3, 500: 12, 55_000: 100},
}
ITEMS = {"food": "foods", "meal": "meals", "diet": "people"}


@dataclass(frozen=True)
class Vocabulary:
    centroids: Floats  # in the weighted space
    weights: Floats  # one for each dimension
    ids: Ints  # a word's id at its centroid's index

    @classmethod
    def train(cls, sample: Floats, weights: Floats, words: int, seed: int) -> "Vocabulary":
        """Ids start at 1 with the largest word."""
        centroids = steady_centroids(sample * weights, words, seed)
        sizes = np.bincount(nearest(sample * weights, centroids)[0], minlength=len(centroids))
        largest_first = np.argsort(-sizes, kind="stable")
        return cls(centroids[largest_first], weights, np.arange(1, len(centroids) + 1))

    def __len__(self) -> int:
        return len(self.ids)

    def assign(self, vectors: Floats) -> tuple[Ints, Floats]:
        """Each vector's centroid index and squared distance. All NaN gets NO_WORD and NaN."""
        index, distances = nearest(vectors * self.weights, self.centroids)
        doubtful = np.flatnonzero(np.isnan(vectors[:, 0]))
        empty = doubtful[np.isnan(vectors[doubtful]).all(axis=1)]
        index[empty], distances[empty] = NO_WORD, np.nan
        return index, distances

    def words(self, index: Ints) -> pl.Series:
        """The ids at these centroid indexes, null for NO_WORD."""
        ids = pl.Series("word", self.ids[index], pl.Int32)
        return ids.scatter(np.flatnonzero(index == NO_WORD), None)


def word_count(level: str, items: int, asked: int | None) -> int:
    if asked is None:
        known_items, known_words = np.log(list(ANCHORS[level].items())).T
        words = np.exp(np.interp(np.log(items), known_items, known_words))
        return round(float(f"{words:.2g}"))
    if asked > items:
        raise Refusal(
            f"There are more {level} words ({asked:,}) than {ITEMS[level]} ({items:,}). "
            "Ask for fewer words, or let the data decide with `--words auto auto auto`."
        )
    return asked
