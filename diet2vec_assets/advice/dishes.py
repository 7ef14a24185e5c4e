"""Real meals that are typical of their meal word."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Flags
from diet2vec_assets.stages.foods import NUMBER

GROUP = ("slot", "meal_word")
MOST_DISHES = 4000
MOST_PER_GROUP = 12
MOST_FOODS = 6
USUAL_CALORIES = (0.35, 0.85)  # quantiles within a slot
AT_HOME_IN_SLOT = 0.9  # of chance; some people dine on cereal, but it is no dinner to suggest
LEAST_CALORIES = 60  # less is a drink of water or a stick of gum


def by_typicality(meals: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """The meals that are food, the most typical first. `times` counts those of a meal's GROUP.

    `items` has each food of each `meal`, which is a row of `meals`.
    """
    meals = meals.with_row_index("meal").filter(
        pl.col("meal_word").is_not_null(), pl.col("calories").fill_null(np.inf) >= LEAST_CALORIES
    )
    meals = meals.with_columns(times=pl.len().over(GROUP), group=pl.col("meal").min().over(GROUP))
    shares = (
        items.join(meals.select("meal", "group"), on="meal")
        .with_columns(uses=pl.len().over("group", NUMBER))
        .group_by("meal")
        .agg(typical=pl.col("uses").sum() / (pl.len() + 2), size=pl.len())
    )
    return meals.join(shares, on="meal").sort("typical", "meal", descending=True)


def choose(meals: pl.DataFrame, items: pl.DataFrame, showable: Flags) -> pl.DataFrame:
    """A few meals of each GROUP that anyone may be shown. `showable` is by food number."""
    calories, size = pl.col("calories"), pl.col("size")
    low, high = (calories.quantile(share).over("slot") for share in USUAL_CALORIES)
    hidden = items["meal"].filter(~showable[items[NUMBER].to_numpy()])
    by_chance = pl.len().over("slot") * (pl.len().over("meal_word") / pl.len())
    fit = by_typicality(meals, items).filter(
        pl.col("times") >= AT_HOME_IN_SLOT * by_chance,
        calories.is_between(low, high).fill_null(True),
        size <= MOST_FOODS,
        (size > 1) | pl.col("slot").eq_missing("snack"),
        ~pl.col("meal").is_in(hidden.implode()),
    )
    each = min(max(MOST_DISHES // max(fit["group"].n_unique(), 1), 1), MOST_PER_GROUP)
    place = pl.int_range(pl.len()).over("group")
    return (
        fit.filter(place < 20 * each)
        .with_columns(pl.col("_foods").list.unique().list.sort())
        .unique(["group", "_foods"], keep="first", maintain_order=True)
        .filter(place < each)
    )
