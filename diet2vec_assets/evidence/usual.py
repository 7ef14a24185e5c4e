"""The field's usual patterns, from a people-by-groups matrix of energy shares."""

import warnings

import numpy as np
import polars as pl

from diet2vec_assets.evidence.stability import jaccard_matrix
from diet2vec_assets.hierarchy.arrays import Floats, Ints, membership

LEAST_COMPONENTS = 2
TOP_GROUPS = 5
STARTS = 10
MANY_CLUSTERS, STARTS_FOR_MANY = 40, 3


def principal_components(
    values: Floats, groups: list[str], most: int
) -> tuple[Floats, pl.DataFrame]:
    """People's scores, and the groups' loadings, on unrotated components of the correlations."""
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

    standard = StandardScaler().fit_transform(values.astype(np.float64))
    model = PCA(svd_solver="covariance_eigh").fit(standard)
    eigenvalues = model.explained_variance_ * (1 - 1 / len(values))
    noise = (1 + np.sqrt(len(groups) / len(values))) ** 2  # its largest (Marchenko and Pastur)
    axes = model.components_[: max(LEAST_COMPONENTS, min((eigenvalues > noise).sum(), most))]
    loadings = pl.concat(
        pl.select(
            component=pl.lit(index + 1, pl.Int32),
            food_group=pl.Series(groups),
            loading=axis * np.sqrt(eigenvalues[index]),
            variance_explained=eigenvalues[index] / len(groups),
        ).sort(-pl.col("loading").abs(), "food_group")
        for index, axis in enumerate(axes)
    )
    return (standard @ axes.T).astype(np.float32), loadings


def kmeans(points: Floats, clusters: int, seed: int) -> Floats:
    """The best of several starts of scikit-learn's k-means, largest cluster first."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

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


def patterns_table(
    method: str, labels: Ints, shares: Floats, groups: list[str], words: Ints
) -> pl.DataFrame:
    """Each cluster's size, the groups that it eats most above the average, and its nearest word."""
    sizes = np.bincount(labels)
    means = membership(labels, len(sizes)) @ shares / np.maximum(sizes, 1)[:, None]
    excess = means - shares.mean(axis=0)
    overlap = np.nan_to_num(jaccard_matrix(labels, words, len(sizes)))
    top = [[groups[g] for g in np.argsort(-row)[:TOP_GROUPS] if row[g] > 0] for row in excess]
    return pl.select(
        method=pl.lit(method),
        cluster=pl.int_range(1, len(sizes) + 1, dtype=pl.Int32),
        size=sizes,
        top_groups=pl.Series(top, dtype=pl.List(pl.String)),
        nearest_diet_word=overlap.argmax(axis=1).astype(np.int32),
        overlap=overlap.max(axis=1),
    )
