"""What a day must satisfy, as linear inequalities over how often each meal is served."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.foods.energy import ENERGY
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.layout import KCAL_PER_GRAM, SLOTS
from diet2vec_assets.nutrition.targets import ENERGY_TOLERANCE, SHARE_TOLERANCE, Targets

SHAPE = "shape"  # the rules about meals and snacks, which are not targets
KCAL_FOR_A_SNACK = 600  # a day may have one snack for each
SNACK_SHARE = 0.35
MARGIN = 0.001  # so that a day still passes when its figures are rounded


@dataclass(frozen=True)
class Constraints:
    """`matrix @ servings <= bounds`. Each row belongs to one target."""

    targets: list[str]
    matrix: Floats
    bounds: Floats
    dishes: Ints  # of each meal

    def without(self, *targets: str) -> "Constraints":
        kept = [row for row, name in enumerate(self.targets) if name not in targets]
        return Constraints(
            [self.targets[row] for row in kept], self.matrix[kept], self.bounds[kept], self.dishes
        )


def constraints(meals: pl.DataFrame, targets: Targets) -> Constraints:
    names, rows, bounds = zip(*_rows(targets), strict=True)
    columns = meals.select(row.cast(pl.Float64).alias(str(n)) for n, row in enumerate(rows))
    matrix = np.ascontiguousarray(columns.to_numpy().T)
    dishes = meals["dish"].rank("dense").cast(pl.Int64).to_numpy()
    return Constraints(list(names), matrix, np.array(bounds), dishes)


def _rows(targets: Targets) -> Iterator[tuple[str, pl.Expr, float]]:
    energy = pl.col("calories") / targets.calories
    yield "calories", energy, 1 + ENERGY_TOLERANCE - MARGIN
    yield "calories", -energy, -(1 - ENERGY_TOLERANCE + MARGIN)
    for name, percent in targets.percents().items():
        supplied = pl.col(name) * KCAL_PER_GRAM[name] / targets.calories
        slack = SHARE_TOLERANCE / 100 - MARGIN
        # The share also holds for a reader who divides by the stated calories.
        for whole in (energy, pl.col(ENERGY) / targets.calories):
            yield name, supplied - (percent / 100 + slack) * whole, 0
            yield name, (percent / 100 - slack) * whole - supplied, 0
    for name, limit in targets.limits().items():
        sign, scale = -1 if name == "fiber_g" else 1, max(limit, 1)
        yield name, sign * pl.col(name) / scale, (sign - 2 * MARGIN) * limit / scale
        if name != "sodium_mg":  # these two are also set against the day's own energy
            yield name, sign * (pl.col(name) - limit * energy) / scale, -MARGIN * limit / scale
    for slot in SLOTS:
        served = (pl.col("slot") == slot).cast(pl.Float64)
        if slot == "snack":
            yield SHAPE, served, max(targets.calories // KCAL_FOR_A_SNACK, 2)
            yield SHAPE, served * energy, SNACK_SHARE
        else:
            yield SHAPE, served, 1
            yield SHAPE, -served, -1
