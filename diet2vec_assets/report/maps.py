"""Where each word lies on its level's map, how large its bubble is, and which words are nearest."""

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from diet2vec_assets.diary.people import vocabulary
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.stages.asset import Report, Step, asset

NEIGHBOURS = 5
PERPLEXITY = 25
ITERATIONS = 450  # by then the neighbourhoods have formed; more only draws them tighter
COARSENESS = 0.8  # Barnes-Hut's angle

COVERED = 0.17  # of the unit square
LARGEST, SMALLEST = 0.065, 0.0028
SPACING = 1.08
MARGIN = 0.025  # for the outermost bubbles to give way into
ROUNDS = 80
BUBBLES_PUSHING = 12


def lay_out(points: Floats, seed: int) -> Floats:
    """Places in the unit square, such that near words lie near each other."""
    from sklearn.manifold import TSNE

    count = len(points)
    if count <= 3:
        places = np.array([[0, 0], [1, 0], [0.5, 1]])[:count]
    else:
        model = TSNE(
            perplexity=min(PERPLEXITY, (count - 1) / 3),
            max_iter=ITERATIONS,
            angle=COARSENESS,
            random_state=seed % 2**32,
        )
        with threadpool_limits(1):  # several threads would add up in no fixed order
            places = model.fit_transform(points)
    extent = np.ptp(places, axis=0)
    centred = places - places.min(axis=0) - extent / 2
    return np.asarray(0.5 + centred / np.maximum(extent, 1e-9), np.float32)


def nearest_others(points: Floats) -> Ints:
    """For each word, the indexes of its nearest words, from the nearest on."""
    from sklearn.neighbors import NearestNeighbors

    if len(points) == 1:
        return np.zeros((1, 0), np.int64)
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points) - 1)).fit(points)
    return np.asarray(search.kneighbors(return_distance=False))


@asset(
    "report",
    inputs=("food_centroids",),
    optional=("meal_centroids", "diet_centroids"),
    settings=("seed",),
)
def word_maps(step: Step) -> Report:
    """One row a word of any level, with its place on the atlas's map and its nearest words."""
    maps = {level: _map(step, level) for level in LEVELS if f"{level}_centroids" in step.inputs}
    step.draft.write("word_maps", pl.concat(maps.values()))
    return Report(
        figures={"rows": sum(map(len, maps.values()))},
        preview=[{"level": level, "words": len(words)} for level, words in maps.items()],
    )


def _map(step: Step, level: str) -> pl.DataFrame:
    found = vocabulary(step.inputs, level)
    ids, points = found.ids, found.centroids
    x, y = lay_out(points, step.settings.seed).T
    nearest = pl.Series(ids[nearest_others(points)].tolist(), dtype=pl.List(pl.Int32))
    words = pl.Series(ids, dtype=pl.Int32)
    return pl.DataFrame({"level": level, "word": words, "x": x, "y": y, "nearest_words": nearest})


def radii(use: Floats) -> Floats:
    """Area is in proportion to use, except that no bubble is too small to see."""
    shares = use / use.sum() if use.any() else np.full(len(use), 1 / len(use))
    found = np.sqrt(shares * COVERED / np.pi)
    least = max(SMALLEST, min(0.008, 0.12 / len(use) ** 0.5))
    return np.asarray(np.maximum(found * min(1, LARGEST / found.max()), least))


def spread(places: Floats, radius: Floats) -> Floats:
    """Overlapping bubbles push each other away, and the smaller gives way more."""
    from scipy.spatial import KDTree

    if len(places) == 1:
        return places
    # Bubbles at the very same place would have no direction to part in.
    moved = (
        MARGIN + (1 - 2 * MARGIN) * places + np.random.default_rng(0).normal(0, 1e-5, places.shape)
    )
    for _ in range(ROUNDS):
        nearest = KDTree(moved).query(moved, min(BUBBLES_PUSHING, len(moved)))[1][:, 1:]
        away = moved[:, None] - moved[nearest]
        distance = np.maximum(np.linalg.norm(away, axis=2), 1e-9)
        own, other = radius[:, None], radius[nearest]
        overlap = np.maximum(SPACING * (own + other) - distance, 0)
        push = overlap * other**2 / (own**2 + other**2) / distance
        moved = np.clip(moved + 0.7 * (push[..., None] * away).sum(axis=1), 0, 1)
    return np.asarray(moved)
