"""Candidate meals, each with a cost that says how odd it would be to serve."""

import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.nutrition.pool import KCAL, SIZE

# The least, usual and most of a day's energy that one meal supplies.
SLOT_SHARES = {
    "breakfast": (0.12, 0.23, 0.38),
    "lunch": (0.17, 0.29, 0.45),
    "dinner": (0.2, 0.33, 0.5),
    "snack": (0.025, 0.08, 0.22),
}
MAIN_SHARE = 0.2  # of a meal's energy, from which a food is one of its main foods
AT_TABLE = 0.55  # of a food's entries at lunch or dinner, from which it can carry such a meal
BULKY_GRAMS = 750
# Water or black coffee on the side does not make it another meal.
COUNTS = pl.col("usual_kcal") >= 10


def menu(items: pl.DataFrame, calories: float) -> pl.DataFrame:
    """One row for each distinct meal of a fitting size, cheapest first.

    Meals of the same foods share a `dish`, whatever their portions or slot. `mains` are the
    kinds of food that make up much of the meal.
    """
    least, usual, most = (
        calories * pl.col("slot").replace_strict(list(SLOT_SHARES), list(shares))
        for shares in zip(*SLOT_SHARES.values(), strict=True)
    )
    weight = KCAL + 10  # so that a glass of water counts for a little
    items = items.filter(KCAL.sum().over("meal").is_between(least, most)).with_columns(
        energy.total(energy.parts("grams")),
        share=weight / weight.sum().over("meal"),
        kind=pl.coalesce(pl.col("word").hash() + pl.col("word").cast(pl.UInt64), "food"),
        name=pl.col("food_name").str.to_lowercase().hash(),
        usual_kcal=KCAL.mean().over("food"),
        cost=_item_cost(),
    )
    meals = items.group_by("meal").agg(
        pl.col("slot", "own", "resized").first(),
        pl.col(*NUTRIENTS, energy.ENERGY).sum(),
        dish=pl.col("name").filter(COUNTS).sum(),
        mains=pl.col("kind").filter(pl.col("share") >= MAIN_SHARE).unique(),
        largest=pl.col("share").max(),
        proper=pl.col("share").filter(pl.col("at_table") >= AT_TABLE).sum(),
        bulk=pl.col("grams").filter(COUNTS).sum(),
        foods=COUNTS.sum().cast(pl.Int32),
        cost=(pl.col("cost") * pl.col("share")).sum(),
    )
    cost = pl.col("cost") + _meal_cost() + 4 * (KCAL - usual).abs() / calories
    return (
        meals.with_columns(cost=cost.round(6))
        .sort("cost", "meal")
        .filter(pl.struct("dish", "slot", KCAL.round()).is_first_distinct())
    )


def _item_cost() -> pl.Expr:
    """Rare foods, the wrong time of day, odd portions, empty calories and what is new to a user."""
    misplaced = (1 - pl.col("slot_fit") / 0.25).clip(0)
    portion = ((SIZE / pl.col("usual")).log(2).abs().fill_nan(0) - 0.6).clip(0, 3)
    substance = 8 * pl.col("protein_g") + 40 * pl.col("fiber_g").fill_null(0)
    empty = (substance < 0.15 * KCAL) & (4 * pl.col("carbs_g") > 0.6 * KCAL)
    return 2 * pl.col("rarity") + 3 * misplaced + portion + 5 * empty + 4 * pl.col("novelty")


def _meal_cost() -> pl.Expr:
    is_main = pl.col("slot") != "snack"
    lopsided = 3 * (pl.col("largest") - 0.6).clip(0) + 0.7 * (pl.col("foods") < 2)
    # Few people want a lunch of only meat, only fruit, or milk and a muffin.
    nibbles = pl.col("slot").is_in(["lunch", "dinner"]) * 4 * (0.6 - pl.col("proper")).clip(0)
    bulky = (pl.col("bulk") / BULKY_GRAMS - 1).clip(0) * 3
    protein = 4 * pl.col("protein_g") / KCAL
    unbalanced = 15 * (0.11 - protein).clip(0) + 4 * (protein - 0.5).clip(0)
    crowded = 0.25 * (pl.col("foods") - pl.when(is_main).then(5).otherwise(2)).clip(0)
    source = 0.5 * pl.col("resized") - pl.col("own")
    return is_main * (lopsided + unbalanced) + nibbles + bulky + crowded + source
