"""Meals for one person: their own favourites, and other people's that suit their tastes."""

import numpy as np
import polars as pl

from diet2vec_assets.advice import dishes
from diet2vec_assets.advice.dishes import ANY_MEAL, FOOD, served
from diet2vec_assets.advice.eaters import RARE, Eater, read_eater
from diet2vec_assets.advice.index import Index
from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.portions import AS_EATEN, total
from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.layout import DAY_KEY, NUTRIENTS, SLOTS

PLURALS = {"breakfast": "breakfasts", "lunch": "lunches", "dinner": "dinners", "snack": "snacks"}
SPARE = 2  # favourites, in case some turn out to be only drinks
SIP = r"(?i)\b(water|tea|coffee)\W*$"


def recommend(index: Index, user: str | int, label: str | None, count: int) -> pl.DataFrame:
    """`count` meals for each slot: half of each kind, or more of one if the other runs out."""
    eater, wanted = read_eater(index, user), pl.lit(True)
    if label is not None:
        if (slot := slots(pl.Series([label]), pl.Series([None], dtype=pl.Time))[0]) is None:
            raise Refusal(f"There is no meal slot {label!r}. The slots are: {', '.join(SLOTS)}.")
        wanted = pl.col("slot") == slot
    kinds = {
        "familiar": _familiar(eater, count).filter(wanted),
        "new": _new(index, eater, count, wanted),
    }
    both = pl.concat(
        meals.with_columns(kind=pl.lit(kind), turn=pl.int_range(pl.len()).over("slot"))
        for kind, meals in kinds.items()
    )
    order = pl.col("slot").replace_strict(SLOTS, range(len(SLOTS)), default=len(SLOTS))
    return (
        both.sort("turn", "kind")
        .filter(pl.int_range(pl.len()).over("slot") < count)
        .sort(order, "kind", "turn")
        .select("slot", "kind", "reason", "word", "foods", *NUTRIENTS)
    )


def as_meals(items: pl.DataFrame, *kept: str) -> pl.DataFrame:
    """One row a dish. A nutrient's total is null if any of its foods lacks it."""
    totals = total(pl.col(NUTRIENTS)).round(2)
    foods = pl.struct("food_id", "food_name", *AS_EATEN).alias("foods")
    return items.group_by("dish", maintain_order=True).agg(
        pl.col("slot", *kept).first(), pl.col("meal_word").first().alias("word"), foods, totals
    )


def _familiar(eater: Eater, count: int) -> pl.DataFrame:
    """For each slot, the most typical meal of each of the person's commonest meal words."""
    meals = dishes.by_typicality(eater.meals, eater.items)
    meals = (
        meals.with_columns(pl.col("slot").fill_null(ANY_MEAL))
        .with_columns(of=pl.len().over("slot"))
        .unique("group", keep="first", maintain_order=True)
        .sort("times", "meal", descending=True)
        .filter(pl.int_range(pl.len()).over("slot") < count + SPARE)
        .select("meal", *DAY_KEY, *dishes.GROUP, "times", "of")
        .with_row_index("dish")
    )
    portions = eater.entries.group_by(*DAY_KEY, NUMBER).agg(pl.col("servings").median())
    items = (
        meals.join(eater.items.select("meal", NUMBER), on="meal")
        .join(portions, on=[*DAY_KEY, NUMBER], nulls_equal=True)
        .join(eater.foods.select(NUMBER, *FOOD), on=NUMBER)
    )
    plural = pl.col("slot").replace(PLURALS | {ANY_MEAL: "meals"})
    reason = (
        pl.when(pl.col("of") == 1)
        .then(pl.format("Your only logged {}.", "slot"))
        .when(pl.col("times") == 1)
        .then(pl.format("One of your {} recent {}.", "of", plural))
        .otherwise(pl.format("{} of your {} recent {} were like this.", "times", "of", plural))
    )
    # Without calories, only its name shows that a glass of water is no meal.
    sip = pl.col("calories").is_null() & pl.col("food_name").str.contains(SIP)
    items = served(items).filter(~sip.all().over("dish"))
    return as_meals(items.with_columns(reason=reason), "reason")


def _new(index: Index, eater: Eater, count: int, wanted: pl.Expr) -> pl.DataFrame:
    """For each slot, dishes that are mostly of food words the person has not had in it."""
    offered = index.menu.filter(wanted)
    positions = offered["food"].to_numpy()
    expected, average = eater.expected[positions] + RARE, index.tastes.average[positions] + RARE
    appeal = eater.liking[positions] + 0.5 * np.log(expected / average) + 0.15 * np.log(average)
    items = eater.items.drop_nulls("food")
    had = items.select(
        pl.col("slot").fill_null(ANY_MEAL),
        _centroid=pl.Series(index.words[items["food"].to_numpy()], dtype=pl.Int32),
    ).unique()
    energy = pl.col("calories").fill_null(100) + 1
    best = (
        offered.with_columns(appeal=appeal, liking=eater.liking[positions], energy=energy)
        .join(had.with_columns(had=True), on=had.columns, how="left", maintain_order="left")
        .with_columns(share=pl.col("energy") / pl.col("energy").sum().over("dish"))
        .group_by("dish")
        .agg(
            pl.col("slot", "meal_word", "times", "food", "_centroid", "had").first(),
            known=(pl.col("share") * pl.col("had")).sum(),
            # One food that they would not touch spoils a dish.
            score=(pl.col("appeal") * pl.col("share")).sum() + 0.5 * pl.col("liking").min(),
        )
        .filter(pl.col("had").is_null(), pl.col("known") < 0.5, pl.col("score").is_finite())
        .with_columns(
            pl.col("score")
            + 0.3 * pl.col("times").log()
            - 1.5 * pl.col("_centroid").is_in(had["_centroid"].implode())
        )
        .sort("score", "dish", descending=[True, False])
        .unique(["slot", "meal_word"], keep="first", maintain_order=True)
        .unique("_centroid", keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("slot") < count)
    )
    best = best.select("dish", reason=pl.Series(_reasons(index, eater, best), dtype=pl.String))
    return as_meals(best.join(offered, on="dish", maintain_order="left_right"), "reason")


def _reasons(index: Index, eater: Eater, best: pl.DataFrame) -> list[str]:
    own = dict(eater.foods.reverse().drop_nulls("food_name").select("food", "food_name").rows())
    # A main dish makes a more telling reason than the sugar in a coffee.
    energy = (pl.col("calories") * pl.col("servings")).fill_null(100).clip(1, 300)
    foods = eater.foods.drop_nulls("food").unique("food", keep="first", maintain_order=True)
    weights = foods.select(energy * pl.col("times").sqrt()).to_series().to_numpy()
    causes = index.tastes.because(foods["food"].to_numpy(), weights, best["food"].to_numpy())
    reasons = []
    for (slot, main), cause in zip(best.select("slot", "food").rows(), causes, strict=True):
        name = index.foods["food_name"][main]
        if main in own:
            reasons.append(f'You have "{name}" at other meals; others have it as a {slot}.')
        elif cause in own:
            reasons.append(f'People who eat "{own[cause]}", as you do, tend to eat "{name}".')
        else:
            reasons.append(f"A {slot} that others have, and that you have not logged lately.")
    return reasons
