"""Steady words where there are no sharp clusters, as among people with two days of recalls.

There k-means has many nearly equal solutions, and a seed picks one. The groups on which many
starts agree depend far less on the seed, or on who is in the sample.
"""

import numpy as np
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import Floats, Ints, membership, unit
from diet2vec_assets.hierarchy.clustering import fit_centroids, nearest, refine
from diet2vec_assets.threads import in_threads

MOST_WORDS = 40  # the cost grows with the square of this
LEAST_POINTS_PER_WORD = 20
MOST_POINTS = 20_000
STARTS = 80
ROUNDS = 20
POINTS_PER_START = 9000
FINAL_STARTS = 8
AGREEMENT = 0.95


def steady_centroids(sample: Floats, words: int, seed: int) -> Floats:
    """`fit_centroids`, or the consensus of many starts if a second one disagrees with it."""
    centroids = fit_centroids(sample, words, seed)
    suited = len(centroids) == words <= MOST_WORDS and len(sample) >= LEAST_POINTS_PER_WORD * words
    if not suited or np.isnan(sample).any():
        return centroids
    rng = np.random.default_rng(seed)
    points = np.ascontiguousarray(sample[:MOST_POINTS], np.float32)
    second = fit_centroids(sample, words, int(rng.integers(2**31)))
    if _agreement(nearest(points, centroids)[0], nearest(points, second)[0]) >= AGREEMENT:
        return centroids
    members = membership(_consensus(points, words, rng), words)
    means = (members @ points / np.maximum(members.sum(axis=1), 1)[:, None]).astype(np.float32)
    every_word_is_used = len(np.unique(nearest(points, means)[0])) == words
    return means if every_word_is_used else centroids


def _agreement(first: Ints, second: Ints) -> float:
    both = sparse.coo_array((np.ones(len(first)), (first, second))).toarray()
    return float(min(both.max(axis=0).sum(), both.max(axis=1).sum()) / len(first))


def _consensus(points: Floats, words: int, rng: np.random.Generator) -> Ints:
    """Spectral clustering of how often two points share a group."""
    from scipy.linalg import eigh

    def one_start(rows: Ints) -> Ints:
        drawn = points[rows]
        centroids, _ = refine(drawn, np.ones(len(drawn), np.float32), drawn[:words], ROUNDS)
        return nearest(points, centroids)[0]

    draws = [rng.permutation(len(points))[:POINTS_PER_START] for _ in range(STARTS)]
    groups = np.transpose([*in_threads(one_start, draws)]) + np.arange(STARTS) * words
    columns, size = groups.ravel(), STARTS * words
    belongs = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, np.arange(len(points) + 1) * STARTS),
        (len(points), size),
    )
    top = (size - round(1.4 * words), size - 1)
    places = unit(belongs @ eigh((belongs.T @ belongs).toarray(), subset_by_index=top)[1])
    fits = [
        nearest(places, fit_centroids(places, words, int(seed)))
        for seed in rng.integers(2**31, size=FINAL_STARTS)
    ]
    return min(fits, key=lambda fit: float(fit[1].sum()))[0]
