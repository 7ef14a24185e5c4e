"""Cross-validated scores with and without diet, and their 95% intervals."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.outcomes.model import predict

FOLDS = 5
REPEATS = 3
PEOPLE_FOR_ONE_REPEAT = 3000  # with this many, the luck of the split no longer matters
Z_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    """A score, and each person's influence on it. Two of them subtract into a paired one."""

    value: float
    influence: Floats

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence)

    def interval(self) -> tuple[float, float]:
        margin = Z_95 * float(self.influence.std(ddof=1)) / len(self.influence) ** 0.5
        return self.value - margin, min(self.value + margin, 1)


def _mean(estimates: list[Estimate]) -> Estimate:
    values, influences = zip(*((each.value, each.influence) for each in estimates), strict=True)
    return Estimate(float(np.mean(values)), np.mean(influences, axis=0))


def _share_below(values: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    below = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return below / (2 * len(others))


def auc(observed: Floats, predicted: Floats) -> Estimate:
    """With DeLong's variance."""
    case = observed == 1
    placed = np.empty(len(case))
    placed[case] = _share_below(predicted[case], predicted[~case])
    placed[~case] = 1 - _share_below(predicted[~case], predicted[case])
    value = float(placed[case].mean())
    return Estimate(value, (placed - value) / np.where(case, case.mean(), 1 - case.mean()))


def r_squared(observed: Floats, predicted: Floats) -> Estimate:
    """With the delta method's variance."""
    errors, spreads = (observed - predicted) ** 2, (observed - observed.mean()) ** 2
    unexplained = float(errors.mean() / spreads.mean())
    return Estimate(1 - unexplained, (unexplained * spreads - errors) / spreads.mean())


@dataclass(frozen=True)
class Comparison:
    metric: str
    baseline: Estimate
    with_diet: Estimate
    predictions: Floats  # with diet, each from models that never saw that person's outcome

    @property
    def gain(self) -> Estimate:
        return self.with_diet - self.baseline

    @property
    def beats_chance(self) -> bool:
        return self.with_diet.interval()[0] > (0.5 if self.metric == "AUC" else 0)

    @property
    def diet_adds(self) -> bool:
        return self.beats_chance and self.gain.interval()[0] > 0


def compare(baseline: pl.DataFrame, diet: Floats, outcome: Floats, seed: int) -> Comparison:
    from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

    is_number = outcome.shape[1] == 1
    repeats = REPEATS if len(outcome) < PEOPLE_FOR_ONE_REPEAT else 1
    splitter = RepeatedKFold if is_number else RepeatedStratifiedKFold
    splits = splitter(n_splits=FOLDS, n_repeats=repeats, random_state=seed)
    without, with_diet = np.empty((2, repeats, *outcome.shape))
    for fold, (train, test) in enumerate(splits.split(diet, outcome.argmax(axis=1))):
        task = (baseline[train], outcome[train], baseline[test])
        without[fold // FOLDS, test] = predict(*task)
        with_diet[fold // FOLDS, test] = predict(*task, (diet[train], diet[test]))

    def scored(runs: Floats) -> Estimate:
        measure = r_squared if is_number else auc
        pairs = (pair for run in runs for pair in zip(outcome.T, run.T, strict=True))
        return _mean([measure(*pair) for pair in pairs])

    metric = "R2" if is_number else "AUC"
    return Comparison(metric, scored(without), scored(with_diet), with_diet.mean(axis=0))
