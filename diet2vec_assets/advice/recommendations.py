"""Meals for one person: their own favourites, and other people's that suit their tastes."""

import numpy as np
import polars as pl

from diet2vec_assets.advice import dishes
from diet2vec_assets.advice.people import RARE, Person
from diet2vec_assets.advice.portions import AS_EATEN, as_eaten
from diet2vec_assets.advice.shelf import Shelf
from diet2vec_assets.layout import DAY_KEY, NUTRIENTS
from diet2vec_assets.stages.foods import NUMBER

FOOD = ("food_id", "food_name", "_centroid", "is_alcoholic", "serving_g", *NUTRIENTS)
PLURALS = {"breakfast": "breakfasts", "lunch": "lunches", "dinner": "dinners", "snack": "snacks"}
SPARE = 2  # favourites, in case some turn out to be only drinks
SIP = r"(?i)\b(water|tea|coffee)\W*$"
ANY_MEAL = "meal"  # the slot of a meal with neither a known label nor a time


def served(items: pl.DataFrame) -> pl.DataFrame:
    """The foods of each `dish` as eaten, its main one first. Advice never serves alcohol."""
    items = as_eaten(items.filter(~pl.col("is_alcoholic")).drop_nulls("food_name"))
    return items.sort(
        "dish", "calories", "food_id", descending=[False, True, False], nulls_last=True
    )


def menu(shelf: Shelf) -> pl.DataFrame:
    items = shelf.dishes.hstack(shelf.foods.select(FOOD)[shelf.dishes["food"]])
    return served(items.with_columns(pl.col("slot").fill_null(ANY_MEAL)))


def as_meals(items: pl.DataFrame, *kept: str) -> pl.DataFrame:
    """One row a dish. A nutrient's total is null if any of its foods lacks it."""
    totals = (
        pl.when(pl.col(name).null_count() == 0).then(pl.col(name).sum().round(2))
        for name in NUTRIENTS
    )
    foods = pl.struct("food_id", "food_name", *AS_EATEN).alias("foods")
    return items.group_by("dish", maintain_order=True).agg(
        pl.col("slot", *kept).first(), pl.col("meal_word").first().alias("word"), foods, *totals
    )


def familiar(person: Person, count: int) -> pl.DataFrame:
    """For each slot, the most typical meal of each of the person's commonest meal words."""
    meals = dishes.by_typicality(person.meals, person.items)
    meals = (
        meals.with_columns(pl.col("slot").fill_null(ANY_MEAL))
        .with_columns(of=pl.len().over("slot"))
        .unique("group", keep="first", maintain_order=True)
        .sort("times", "meal", descending=True)
        .filter(pl.int_range(pl.len()).over("slot") < count + SPARE)
        .select("meal", *DAY_KEY, *dishes.GROUP, "times", "of")
        .with_row_index("dish")
    )
    portions = person.entries.group_by(*DAY_KEY, NUMBER).agg(pl.col("servings").median())
    items = (
        meals.join(person.items.select("meal", NUMBER), on="meal")
        .join(portions, on=[*DAY_KEY, NUMBER], nulls_equal=True)
        .join(person.foods.select(NUMBER, *FOOD), on=NUMBER)
    )
    slots = pl.col("slot").replace(PLURALS | {ANY_MEAL: "meals"})
    reason = (
        pl.when(pl.col("of") == 1)
        .then(pl.format("Your only logged {}.", "slot"))
        .when(pl.col("times") == 1)
        .then(pl.format("One of your {} recent {}.", "of", slots))
        .otherwise(pl.format("{} of your {} recent {} were like this.", "times", "of", slots))
    )
    # Without calories, only its name shows that a glass of water is no meal.
    sip = pl.col("calories").is_null() & pl.col("food_name").str.contains(SIP)
    items = served(items).filter(~sip.all().over("dish"))
    return as_meals(items.with_columns(reason=reason), "reason")


def new(shelf: Shelf, offered: pl.DataFrame, person: Person, count: int) -> pl.DataFrame:
    """For each slot, dishes that are mostly of food words the person has not had in it."""
    places = offered["food"].to_numpy()
    expected, average = person.expected[places] + RARE, shelf.tastes.average[places] + RARE
    appeal = person.liking[places] + 0.5 * np.log(expected / average) + 0.15 * np.log(average)
    items = person.items.drop_nulls("food")
    had = items.select(
        pl.col("slot").fill_null(ANY_MEAL),
        _centroid=pl.Series(shelf.words[items["food"].to_numpy()], dtype=pl.Int32),
    ).unique()
    energy = pl.col("calories").fill_null(100) + 1
    best = (
        offered.with_columns(appeal=appeal, liking=person.liking[places], energy=energy)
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
    best = best.select("dish", reason=pl.Series(_reasons(shelf, person, best), dtype=pl.String))
    return as_meals(best.join(offered, on="dish", maintain_order="left_right"), "reason")


def _reasons(shelf: Shelf, person: Person, best: pl.DataFrame) -> list[str]:
    own = dict(person.foods.reverse().drop_nulls("food_name").select("food", "food_name").rows())
    # A main dish makes a more telling reason than the sugar in a coffee.
    energy = (pl.col("calories") * pl.col("servings")).fill_null(100).clip(1, 300)
    foods = person.foods.drop_nulls("food").unique("food", keep="first", maintain_order=True)
    weights = foods.select(energy * pl.col("times").sqrt()).to_series().to_numpy()
    causes = shelf.tastes.because(foods["food"].to_numpy(), weights, best["food"].to_numpy())
    reasons = []
    for (slot, main), cause in zip(best.select("slot", "food").rows(), causes, strict=True):
        name = shelf.foods["food_name"][main]
        if main in own:
            reasons.append(f'You have "{name}" at other meals; others have it as a {slot}.')
        elif cause in own:
            reasons.append(f'People who eat "{own[cause]}", as you do, tend to eat "{name}".')
        else:
            reasons.append(f"A {slot} that others have, and that you have not logged lately.")
    return reasons


def mixed(known: pl.DataFrame, unknown: pl.DataFrame, count: int) -> pl.DataFrame:
    """`count` for each slot: half of each kind, or more of one if the other runs out."""
    both = pl.concat(
        meals.with_columns(kind=pl.lit(kind), turn=pl.int_range(pl.len()).over("slot"))
        for kind, meals in (("familiar", known), ("new", unknown))
    )
    order = pl.col("slot").replace_strict(list(PLURALS), range(len(PLURALS)), default=len(PLURALS))
    return (
        both.sort("turn", "kind")
        .filter(pl.int_range(pl.len()).over("slot") < count)
        .sort(order, "kind", "turn")
        .select("slot", "kind", "reason", "word", "foods", *NUTRIENTS)
    )
