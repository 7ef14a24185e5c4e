"""Real meals that are typical of their meal word."""

import numpy as np
import polars as pl

from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.foods.portions import as_eaten
from diet2vec_assets.hierarchy.arrays import Flags
from diet2vec_assets.layout import NUTRIENTS

FOOD = ("food_id", "food_name", "_centroid", "has_alcohol", "serving_g", *NUTRIENTS)
ANY_MEAL = "meal"  # the slot of a meal with neither a known label nor a time
GROUP = ("slot", "meal_word")
MOST_DISHES = 4000
MOST_PER_GROUP = 12
MOST_FOODS = 6
USUAL_CALORIES = (0.35, 0.85)  # quantiles within a slot
LEAST_FIT_TO_SLOT = 0.9  # of chance; some people dine on cereal, but it is no dinner to suggest
LEAST_CALORIES = 60  # less is a drink of water or a stick of gum


def by_typicality(meals: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """Meals with some energy, the most typical first. `times` counts those of a meal's GROUP.

    `items` has each food of each `meal`, which is a row of `meals`.
    """
    meals = meals.with_row_index("meal").filter(
        pl.col("meal_word").is_not_null(), pl.col("calories").fill_null(np.inf) >= LEAST_CALORIES
    )
    meals = meals.with_columns(times=pl.len().over(GROUP), group=pl.col("meal").min().over(GROUP))
    shares = (
        items.join(meals.select("meal", "group"), on="meal")
        .with_columns(uses=pl.len().over("group", NUMBER), code=pl.col(NUMBER).hash())
        .group_by("meal")
        .agg(
            typical=pl.col("uses").sum() / (pl.len() + 2),
            size=pl.len(),
            which_foods=pl.col("code").bitwise_xor(),
        )
    )
    return meals.join(shares, on="meal").sort("typical", "meal", descending=True)


def choose(meals: pl.DataFrame, items: pl.DataFrame, showable: Flags) -> pl.DataFrame:
    """A few meals of each GROUP that anyone may be shown. `showable` is by food number."""
    meals = by_typicality(meals, items)
    low, high = (pl.col("calories").quantile(share) for share in USUAL_CALORIES)
    usual = meals.group_by("slot").agg(low=low, high=high, slot_share=pl.len() / len(meals))
    hidden = items["meal"].filter(~showable[items[NUMBER].to_numpy()])
    fit = (
        meals.with_columns(in_any_slot=pl.len().over("meal_word"))
        .join(usual, on="slot", nulls_equal=True, maintain_order="left")
        .filter(
            pl.col("times") >= LEAST_FIT_TO_SLOT * pl.col("slot_share") * pl.col("in_any_slot"),
            pl.col("calories").is_between("low", "high").fill_null(True),
            pl.col("size") <= MOST_FOODS,
            (pl.col("size") > 1) | pl.col("slot").eq_missing("snack"),
            ~pl.col("meal").is_in(hidden.implode()),
        )
    )
    each = min(max(MOST_DISHES // max(fit["group"].n_unique(), 1), 1), MOST_PER_GROUP)
    distinct = fit.unique(["group", "which_foods"], keep="first", maintain_order=True)
    return distinct.group_by("group", maintain_order=True).head(each)


def served(items: pl.DataFrame) -> pl.DataFrame:
    """Each `dish`'s foods as eaten, the main one first, without any that may be alcoholic."""
    items = as_eaten(items.drop_nulls("food_name"))
    items = items.sort("dish", -pl.col("calories"), "food_id", nulls_last=True)
    # A meal can do without its glass of wine, but not without its beef in red wine.
    is_main_known = pl.col("has_alcohol").first().over("dish").is_not_null()
    return items.filter(is_main_known, ~pl.col("has_alcohol"))
