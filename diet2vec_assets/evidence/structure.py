"""How many clusters there are, if any.

k-means divides anything, and divides a long cloud the same way every time. So each number of
words is also tried on reference data: one normal cloud with the same covariance. Every fit
is one start of k-means: a consensus would cost ten times as much, and real gaps need none.
"""

from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.evidence.stability import bootstrap_jaccards
from diet2vec_assets.hierarchy.arrays import Floats, Ints, unit
from diet2vec_assets.hierarchy.clustering import fit_centroids, nearest, neighbours

REFERENCES = 4
RESAMPLES = 4
PEOPLE_PER_WORD = 10
LADDER = (2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 100)
BORDER = 0.25  # of the way from the boundary to the centroid
MOST_BORDERLINE = 0.6  # of the reference's; skewed or flat clouds come down to about 0.7
LUCK = 0.001
STRETCHES = 8
SILHOUETTE_PEOPLE = 1500


def candidates(people: int, current: int) -> list[int]:
    """Numbers of words up to about twice the present one, as far as there are people for them."""
    tried = {count for count in LADDER if count <= max(2 * current, 8)} | {current}
    return sorted(count for count in tried if 2 <= count <= people // PEOPLE_PER_WORD)


def reference(points: Floats, rng: np.random.Generator) -> Floats:
    """Data like these but without clusters.

    Scaling to length one pushes a long cloud towards two poles. So if the points are scaled, the
    reference is too, and is stretched until it has their covariance after that.
    """
    variances, axes = np.linalg.eigh(np.cov(points, rowvar=False))
    spreads, centre = np.sqrt(variances.clip(0)), points.mean(axis=0) @ axes
    cloud = rng.normal(size=points.shape) * spreads
    if not np.allclose(np.linalg.norm(points, axis=1), 1, atol=1e-3):
        return np.asarray((cloud + centre) @ axes.T, np.float32)
    for _ in range(STRETCHES):
        cloud *= spreads / unit(cloud + centre).std(axis=0).clip(1e-9)
    return unit((cloud + centre) @ axes.T)


def borderline(points: Floats, centroids: Floats) -> Floats:
    """For each word, the share of its members who lie close to the boundary with the next word.

    Only the direction between the two centroids counts, so unlike the silhouette it does not
    fade as dimensions of noise are added.
    """
    if len(centroids) < 2:
        return np.full(len(centroids), np.nan)
    found, distances = neighbours(points, centroids, 2)
    apart = ((centroids[found[:, 0]] - centroids[found[:, 1]]) ** 2).sum(axis=1)
    close = distances[:, 1] - distances[:, 0] < BORDER * apart
    sizes = np.bincount(found[:, 0], minlength=len(centroids))
    borderline = np.bincount(found[:, 0], close, len(centroids))
    return np.asarray(borderline / np.where(sizes, sizes, np.nan))


class _Cloud:
    """Points, with the distances that every silhouette of them needs."""

    def __init__(self, points: Floats) -> None:
        from sklearn.metrics import euclidean_distances

        self.points = points
        self.distances = euclidean_distances(points[:SILHOUETTE_PEOPLE])

    def silhouette(self, labels: Ints) -> float:
        from sklearn.metrics import silhouette_score

        labels = labels[:SILHOUETTE_PEOPLE]
        if labels.min() == labels.max():
            return 0.0
        return float(silhouette_score(self.distances, labels, metric="precomputed"))

    def divide(self, words: int, seed: int) -> tuple[Ints, dict[str, float]]:
        centroids = fit_centroids(self.points, words, seed)
        labels, distances = nearest(self.points, centroids)
        return labels, {
            "variance_explained": float(1 - distances.mean() / self.points.var(axis=0).sum()),
            "silhouette": self.silhouette(labels),
            "borderline": float(np.nanmean(borderline(self.points, centroids))),
        }


def word_count_table(points: Floats, counts: list[int], seed: int) -> pl.DataFrame:
    """One row for each number of words, from shuffled points. No row need be `suggested`."""
    rng = np.random.default_rng(seed)
    data = _Cloud(points)
    references = [_Cloud(reference(points, rng)) for _ in range(REFERENCES)]
    table = pl.DataFrame([_row(data, references, words, seed) for words in counts])
    lead = pl.when("separated").then(pl.col("silhouette") - pl.col("reference_silhouette"))
    return table.with_columns(suggested=(pl.int_range(pl.len()) == lead.arg_max()).fill_null(False))


def _row(data: _Cloud, references: list[_Cloud], words: int, seed: int) -> dict[str, Any]:
    from scipy import stats

    labels, figures = data.divide(words, seed)
    by_chance = pl.DataFrame([cloud.divide(words, seed)[1] for cloud in references])
    row: dict[str, Any] = {"words": words}
    for name, value in figures.items():
        row |= {name: value, f"reference_{name}": by_chance[name].mean()}
    jaccards = bootstrap_jaccards(data.points, labels, words, RESAMPLES, seed, fit_centroids)
    found, expected = row["borderline"], row["reference_borderline"]
    # In a small sample, a boundary may be empty by chance. With no boundary at all, these are NaN.
    by_luck = stats.binom.cdf(np.round(found * len(labels)), len(labels), expected)
    separated = found < MOST_BORDERLINE * expected and by_luck < LUCK
    return row | {
        "jaccard": float(np.nanmean(jaccards)),
        "smallest": int(np.bincount(labels).min()),
        "separated": bool(separated),
    }
