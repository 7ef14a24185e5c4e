"""Cluster-wise bootstrap stability (Hennig 2007), as R's `fpc::clusterboot` has it by default."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import polars as pl

from diet2vec_assets.foods.terms import first_true
from diet2vec_assets.hierarchy.arrays import Flags, Floats, Ints
from diet2vec_assets.hierarchy.clustering import nearest
from diet2vec_assets.hierarchy.vocabulary import Vocabulary

STABLE, DOUBTFUL, DISSOLVED = 0.75, 0.6, 0.5
Fit: TypeAlias = Callable[[Floats, int, int], Floats]  # points, words and a seed give centroids


def recluster(points: Floats, words: int, seed: int) -> Floats:
    """The hierarchy's own clustering, so that the evidence is about what the product does."""
    return Vocabulary.train(points, np.ones(points.shape[1], np.float32), words, seed).centroids


def resample_seeds(count: int, seed: int) -> list[int]:
    return [int(drawn) for drawn in np.random.default_rng(seed).integers(2**30, size=count)]


def resample(people: int, seed: int) -> Flags:
    """Who is in a draw with replacement."""
    draws = np.random.default_rng([seed, people]).integers(people, size=people)
    return np.bincount(draws, minlength=people) > 0


def jaccard_matrix(original: Ints, other: Ints, words: int) -> Floats:
    """Each original cluster against each other one. A cluster without members gets NaN."""
    shared = np.zeros((words, other.max() + 1))
    np.add.at(shared, (original, other), 1)
    sizes = shared.sum(axis=1, keepdims=True)
    matrix: Floats = shared / np.where(sizes > 0, sizes + shared.sum(axis=0) - shared, np.nan)
    return matrix


def best_jaccards(original: Ints, other: Ints, words: int) -> Floats:
    best: Floats = jaccard_matrix(original, other, words).max(axis=1)
    return best


def found_again(points: Floats, labels: Ints, words: int, seed: int, fit: Fit) -> Floats:
    """Each word's Jaccard with the closest cluster of the people in one resample."""
    drawn = resample(len(points), seed)
    again, _ = nearest(points[drawn], fit(points[drawn], words, seed))
    return best_jaccards(labels[drawn], again, words)


def bootstrap_jaccards(
    points: Floats, labels: Ints, words: int, count: int, seed: int, fit: Fit
) -> Floats:
    """Resamples by words."""
    seeds = resample_seeds(count, seed)
    return np.array([found_again(points, labels, words, start, fit) for start in seeds])


def summarise(jaccards: Floats) -> pl.DataFrame:
    """One row a word. A resample that drew none of its members says nothing about it."""
    draws, mean = pl.element(), pl.col("jaccard")
    by_word = pl.Series("draws", jaccards.T.tolist()).list.eval(draws.drop_nans()).to_frame()
    verdict = first_true({"stable": mean >= STABLE, "doubtful": mean >= DOUBTFUL})
    return by_word.select(
        jaccard=pl.col("draws").list.mean(),
        jaccard_se=pl.col("draws").list.std() / pl.col("draws").list.len().sqrt(),
        dissolved=pl.col("draws").list.eval(draws <= DISSOLVED).list.mean(),
    ).with_columns(verdict=verdict.fill_null("unstable"))
