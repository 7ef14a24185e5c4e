"""How many clusters there are, if any.

k-means divides anything, and divides elongated data the same way every time. So each number of
words is also tried on reference data: a normal sample with the same covariance. Every fit
is one start of k-means: a consensus would cost ten times as much, and real gaps need none.
"""

import numpy as np
import polars as pl

from diet2vec_assets.evidence.stability import bootstrap_jaccards
from diet2vec_assets.hierarchy.arrays import Floats, unit
from diet2vec_assets.hierarchy.clustering import fit_centroids, nearest, neighbours

REFERENCES = 4
RESAMPLES = 4
PEOPLE_PER_WORD = 10
WORD_COUNTS = (2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 100)
BORDER = 0.25  # of the way from the boundary to the centroid
MOST_BORDERLINE = 0.6  # of the reference's; skewed or flat clouds come down to about 0.7
LUCK = 0.001
STRETCHES = 8
SILHOUETTE_PEOPLE = 1500
MEASURES = ("variance_explained", "silhouette", "borderline")


def candidates(people: int, current: int) -> list[int]:
    """Numbers of words up to about twice the present one, as far as there are people for them."""
    tried = {count for count in WORD_COUNTS if count <= max(2 * current, 8)} | {current}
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


def _fit_each(points: Floats, counts: list[int], seed: int) -> pl.DataFrame:
    """One row a number of words: everyone's `labels`, and how well they fit."""
    from sklearn.metrics import euclidean_distances, silhouette_score

    pairwise, rows = euclidean_distances(points[:SILHOUETTE_PEOPLE]), []
    for words in counts:
        centroids = fit_centroids(points, words, seed)
        labels, distances = nearest(points, centroids)
        some = labels[:SILHOUETTE_PEOPLE]
        silhouette = silhouette_score(pairwise, some, metric="precomputed") if np.ptp(some) else 0
        explained = 1 - distances.mean() / points.var(axis=0).sum()
        near = np.nanmean(borderline(points, centroids))
        rows.append((words, labels.tolist(), float(explained), float(silhouette), float(near)))
    return pl.DataFrame(rows, ["words", "labels", *MEASURES], orient="row")


def word_count_table(points: Floats, counts: list[int], seed: int) -> pl.DataFrame:
    """One row for each number of words, from shuffled points. No row need be `suggested`."""
    from scipy import stats

    rng, fits = np.random.default_rng(seed), _fit_each(points, counts, seed)
    references = (_fit_each(reference(points, rng), counts, seed) for _ in range(REFERENCES))
    by_chance = pl.concat(references).drop("labels").group_by("words", maintain_order=True).mean()
    jaccards = [
        np.nanmean(
            bootstrap_jaccards(points, np.array(labels), words, RESAMPLES, seed, fit_centroids)
        )
        for words, labels in fits.select("words", "labels").iter_rows()
    ]
    found, expected = fits["borderline"].to_numpy(), by_chance["borderline"].to_numpy()
    # In a small sample, a boundary may be empty by chance. With no boundary at all, these are NaN.
    by_luck = stats.binom.cdf(np.round(found * len(points)), len(points), expected)
    lead = pl.when("separated").then(pl.col("silhouette") - pl.col("reference_silhouette"))
    return fits.select(
        "words",
        *(each for m in MEASURES for each in (fits[m], by_chance[m].alias(f"reference_{m}"))),
        jaccard=pl.Series(jaccards),
        smallest=pl.Series([np.bincount(labels).min() for labels in fits["labels"]]),
        separated=(found < MOST_BORDERLINE * expected) & (by_luck < LUCK),
    ).with_columns(suggested=(pl.int_range(pl.len()) == lead.arg_max()).fill_null(False))
