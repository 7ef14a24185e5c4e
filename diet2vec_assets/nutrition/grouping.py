"""K-means over what foods are made of, with k chosen by silhouette."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.hierarchy.clustering import fit_centroids, nearest
from diet2vec_assets.layout import MACRO_RATIOS, RATIOS

GROUP, FIBER = "nutrient_group", "fiber_per_100g"
COMPOSITION = (*RATIOS, FIBER)
# Alcohol is what the other shares leave. Standardized, so rare a feature would decide the groups.
FEATURES = (*MACRO_RATIOS, FIBER)
MOST_GROUPS = 10
TRAINING_SAMPLE = 30_000
SILHOUETTE_SAMPLE = 4_000
LEAST_WITH_FIBER = 0.1  # of foods; with fewer, the groups rest on the three shares alone
# The share of energy from which a group is called high in a macronutrient.
HIGH = {"protein": 0.35, "fat": 0.45, "carbs": 0.65}
HIGH_ALCOHOL = 0.25
HIGH_FIBER = 6  # g per 100 g


def composition() -> list[pl.Expr]:
    """The COMPOSITION of a food. One without energy has no shares."""
    fiber = 100 * pl.col("fiber_g") / pl.col("serving_g")
    is_known = fiber.is_between(0, 100) & ~energy.is_too_light("serving_g")
    return [*energy.shares(energy.parts("serving_g")), pl.when(is_known).then(fiber).alias(FIBER)]


@dataclass(frozen=True)
class Grouping:
    mean: Floats  # NaN for a feature that is left out
    spread: Floats
    centres: Floats  # standardized, from the largest group on
    curves: pl.DataFrame

    def assign(self, features: Floats) -> tuple[Ints, Floats]:
        """Each food's group and its distance from the centre, over the features it has."""
        points = ((features - self.mean) / self.spread).astype(np.float32)
        groups, squared = nearest(points, self.centres)
        return groups, np.sqrt(squared.clip(min=0))

    def compositions(self) -> pl.DataFrame:
        centres = pl.from_numpy(self.centres * self.spread + self.mean, FEATURES).fill_nan(None)
        rest = (1 - pl.sum_horizontal(MACRO_RATIOS)).round(6).clip(0).abs()
        return centres.with_columns(alcohol_ratio=rest).select(COMPOSITION)


def fit(features: Floats, groups: int | None, seed: int) -> Grouping | None:
    """None if too few foods differ. Only fibre may be unknown in `features`."""
    from scipy.spatial.distance import cdist

    used = np.isfinite(features).mean(axis=0) >= LEAST_WITH_FIBER
    complete = features[np.isfinite(features[:, used]).all(axis=1)]
    mean = np.where(used, complete.mean(axis=0, dtype=float), np.nan)
    spread = complete.std(axis=0, dtype=float)
    spread = np.where(used & (spread > 1e-6), spread, 1)
    sample = np.random.default_rng(seed).permutation(len(complete))[:TRAINING_SAMPLE]
    points = np.nan_to_num((complete[sample] - mean) / spread).astype(np.float32)
    distances = cdist(points[:SILHOUETTE_SAMPLE], points[:SILHOUETTE_SAMPLE])
    fits, scores, inertias = {}, {}, {1: float(points.var(axis=0).sum())}
    for asked in sorted({*range(2, MOST_GROUPS + 1), groups or 2}):
        centres = fit_centroids(points, min(asked, max(len(points) - 1, 1)), seed)
        if (k := len(centres)) > 1 and k not in fits:
            labels, squared = nearest(points, centres)
            fits[k] = centres[np.argsort(-np.bincount(labels), kind="stable")]
            scores[k] = silhouette(distances, labels[:SILHOUETTE_SAMPLE])
            inertias[k] = float(squared.mean())
    if not fits:
        return None
    best = max(k for k in fits if k <= groups) if groups else max(scores, key=scores.__getitem__)
    curves = pl.DataFrame(
        {"k": k, "inertia": inertia, "silhouette": scores.get(k), "chosen": k == best}
        for k, inertia in inertias.items()
    )
    return Grouping(mean, spread, fits[best], curves)


def silhouette(distances: Floats, labels: Ints) -> float:
    """The mean silhouette. Importing scikit-learn's would take longer than the whole asset."""
    member = labels[:, None] == np.unique(labels)
    sizes, sums = member.sum(axis=0), distances @ member
    others = member @ sizes - 1
    within = sums[member] / others.clip(min=1)
    between = np.where(member, np.inf, sums / sizes).min(axis=1)
    with np.errstate(invalid="ignore"):
        scores = (between - within) / np.maximum(within, between)
    return float(np.nan_to_num(np.where(others > 0, scores, 0)).mean())


def names(compositions: pl.DataFrame) -> list[str]:
    """Such as "high protein". Groups that would share a name also give their figures."""
    rows = compositions.to_dicts()
    short = [_name(row) for row in rows]
    uses = Counter(short)
    return [
        name if uses[name] == 1 else f"{name} ({_figures(row)})"
        for name, row in zip(short, rows, strict=True)
    ]


def _name(group: dict[str, float]) -> str:
    high = [macro for macro, least in HIGH.items() if group[f"{macro}_ratio"] >= least]
    if group["alcohol_ratio"] >= HIGH_ALCOHOL:
        high.append("alcohol")
    if (group[FIBER] or 0) >= HIGH_FIBER:
        high.append("fibre")
    if high:
        return "high " + " and ".join(high).replace("carbs", "carb")
    second, first = sorted(HIGH, key=lambda macro: group[f"{macro}_ratio"])[1:]
    return f"mixed {first} and {second}".replace("carbs", "carb")


def _figures(group: dict[str, float]) -> str:
    shares = "/".join(f"{100 * group[f'{macro}_ratio']:.0f}" for macro in reversed(HIGH))
    return shares if group[FIBER] is None else f"{shares}, {group[FIBER]:.1f} g fibre"
