"""Size the map's bubbles, and nudge them apart so that none hides another."""

import numpy as np

from diet2vec_assets.hierarchy.arrays import Floats

COVERED = 0.17  # of the unit square
LARGEST, SMALLEST = 0.065, 0.0028
SPACING = 1.08
MARGIN = 0.025  # for the outermost bubbles to give way into
ROUNDS = 80
NEIGHBOURS = 12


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
        nearest = KDTree(moved).query(moved, min(NEIGHBOURS, len(moved)))[1][:, 1:]
        away = moved[:, None] - moved[nearest]
        distance = np.maximum(np.linalg.norm(away, axis=2), 1e-9)
        own, other = radius[:, None], radius[nearest]
        overlap = np.maximum(SPACING * (own + other) - distance, 0)
        push = overlap * other**2 / (own**2 + other**2) / distance
        moved = np.clip(moved + 0.7 * (push[..., None] * away).sum(axis=1), 0, 1)
    return np.asarray(moved)
