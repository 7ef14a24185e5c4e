"""The field's usual patterns, from a people-by-groups matrix of energy shares."""

import warnings
from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.evidence.stability import jaccard_matrix
from diet2vec_assets.hierarchy.arrays import Floats, Ints, membership

LEAST_COMPONENTS = 2
TOP_GROUPS = 5
STARTS = 10
MANY_CLUSTERS, STARTS_FOR_MANY = 40, 3


@dataclass(frozen=True)
class Components:
    scores: Floats  # people by components
    loadings: Floats  # groups by components: correlations
    variance: Floats  # each component's share of the total


def principal_components(values: Floats, most: int) -> Components:
    """Of the correlations, unrotated. Those are kept that exceed the largest of pure noise."""
    spread = values.std(axis=0, dtype=np.float64)
    standard = (values - values.mean(axis=0, dtype=np.float64)) / np.where(spread > 1e-9, spread, 1)
    eigenvalues, axes = np.linalg.eigh(standard.T @ standard / len(values))
    noise = (1 + np.sqrt(values.shape[1] / len(values))) ** 2  # Marchenko and Pastur's edge
    kept = max(LEAST_COMPONENTS, min(int((eigenvalues > noise).sum()), most))
    eigenvalues, axes = eigenvalues[::-1][:kept].clip(0), axes[:, ::-1][:, :kept]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    scores = (standard @ axes).astype(np.float32)
    return Components(scores, axes * np.sqrt(eigenvalues), eigenvalues / values.shape[1])


def kmeans(points: Floats, clusters: int, seed: int) -> Floats:
    """The best of several starts of scikit-learn's k-means, largest cluster first."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

    starts = STARTS if clusters <= MANY_CLUSTERS else STARTS_FOR_MANY
    model = KMeans(min(clusters, len(points)), n_init=starts, random_state=seed)
    # Threads would add up in another order each time. The warning is of too few distinct people.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        sizes = np.bincount(model.fit(points).labels_)
    centroids: Floats = model.cluster_centers_[np.argsort(-sizes, kind="stable")]
    return centroids


def loadings_table(components: Components, groups: list[str]) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame({"food_group": groups, "loading": loadings})
        .select(pl.lit(number, pl.Int32).alias("component"), pl.all(), variance_explained=variance)
        .sort(-pl.col("loading").abs(), "food_group")
        for number, (loadings, variance) in enumerate(
            zip(components.loadings.T, components.variance.tolist(), strict=True), 1
        )
    )


def patterns_table(labels: Ints, shares: Floats, groups: list[str], words: Ints) -> pl.DataFrame:
    """Each cluster's size, the groups that it eats most above the average, and its nearest word."""
    sizes = np.bincount(labels)
    means = membership(labels, len(sizes)) @ shares / np.maximum(sizes, 1)[:, None]
    excess = means - shares.mean(axis=0)
    overlap = np.nan_to_num(jaccard_matrix(labels, words, len(sizes)))
    top = [[g for g in np.argsort(-row)[:TOP_GROUPS] if row[g] > 0] for row in excess]
    return pl.DataFrame(
        {
            "cluster": pl.Series(np.arange(1, len(sizes) + 1), dtype=pl.Int32),
            "size": sizes,
            "top_groups": pl.Series(
                [[groups[g] for g in r] for r in top], dtype=pl.List(pl.String)
            ),
            "nearest_diet_word": pl.Series(overlap.argmax(axis=1), dtype=pl.Int32),
            "overlap": overlap.max(axis=1),
        }
    )
