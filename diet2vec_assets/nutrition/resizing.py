"""More candidates for hard targets: the same meals, with other portions that people logged."""

import numpy as np
import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.nutrition.constraints import SHAPE, constraints
from diet2vec_assets.nutrition.pool import AMOUNTS, SIZE
from diet2vec_assets.nutrition.solver import Relaxation
from diet2vec_assets.nutrition.targets import Targets

DISHES_A_SLOT = 300
COPIES = 12
MORE, LESS = (1, 1.5, 2, 3), (0.33, 0.5, 0.5, 1)


def resized(
    items: pl.DataFrame, targets: Targets, relaxation: Relaxation, rng: np.random.Generator
) -> pl.DataFrame:
    """Copies of the most promising meals, with more of what helps and less of what does not."""
    alone = items.with_columns(energy.total(energy.parts("grams")), dish="food")
    rules = constraints(alone, targets)
    prices = relaxation.shadow_prices * (np.array(rules.targets) != SHAPE)
    # A food's strain is what it uses of the targets, at their shadow prices.
    items = items.with_columns(strain=np.einsum("i,ij->j", prices, rules.matrix).round(6))
    typical = pl.col("strain").sum().over("meal") / pl.col("calories").sum().over("meal")
    helps = (pl.col("strain") < 0) | (pl.col("strain") < typical * pl.col("calories"))
    items = items.with_columns(helps=helps)
    rows = items.join(_promising(items), on="meal", how="semi", maintain_order="left")
    rows = rows.join(
        pl.DataFrame({"copy": range(COPIES)}), how="cross", maintain_order="left_right"
    )
    factors = np.where(rows["helps"], rng.choice(MORE, len(rows)), rng.choice(LESS, len(rows)))
    wanted = rows.with_columns(
        size=SIZE * factors,
        logged=SIZE,
        meal=pl.struct("meal", "copy", pl.lit(rng.integers(2**31))).hash(),
        resized=True,
    )
    portions = items.select("food", *AMOUNTS, size=SIZE).unique(["food", "size"], keep="first")
    rows = (
        wanted.drop(AMOUNTS)
        .sort("size")
        .join_asof(
            portions.sort("size"), on="size", by="food", strategy="nearest", check_sortedness=False
        )
    )
    changed = (pl.col("logged") != SIZE).any().over("meal")
    return rows.filter(changed).select(items.drop("strain", "helps").columns).sort("meal", "food")


def _promising(items: pl.DataFrame) -> pl.DataFrame:
    """The meals whose energy would come cheapest, one for each set of foods."""
    scale = pl.when("helps").then(2).otherwise(0.5)
    meals = items.group_by("meal").agg(
        pl.col("slot").first(),
        foods=pl.col("food").filter(pl.col("calories") >= 10).sum(),
        strain=(pl.col("strain") * scale).sum(),
        calories=(pl.col("calories") * scale).sum(),
    )
    return (
        meals.filter(pl.col("calories") > pl.when(slot="snack").then(60).otherwise(200))
        .sort((pl.col("strain") / pl.col("calories")).round(9), "meal")
        .filter(pl.struct("slot", "foods").is_first_distinct())
        .group_by("slot")
        .head(DISHES_A_SLOT)
    )
