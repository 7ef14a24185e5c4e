"""Shares of energy: the one definition, for a food, a meal, a day, a person or a word.

Energy comes from fat, carbohydrate, protein and alcohol, at 9, 4, 4 and 7 kcal a gram. A share is
one of the four over their sum, which is the stated calories but for rounding and fibre.
"""

from collections.abc import Sequence

import polars as pl

from diet2vec_assets.foods.alcohol import names_a_drink
from diet2vec_assets.layout import KCAL_PER_GRAM, KCAL_PER_GRAM_OF_ALCOHOL, MACROS, RATIOS

CALORIES = pl.col("calories")
ENERGY = "_energy"  # the kcal that a row's shares are shares of
LEAST_GAP = 0.2  # of the calories; a label's rounding and fibre can leave less unexplained
LEAST_EXPLAINED = 0.5  # of the calories, for shares to be known
MOST_KCAL_PER_GRAM_OF_WINE = 1.0
TRACE = 0.05  # of the calories: the alcohol that bread, vanilla or a stew may hold


def macro_energy() -> pl.Expr:
    """Null if a macronutrient is unknown."""
    return pl.sum_horizontal(_macro_parts(), ignore_nulls=False)


def _macro_parts() -> list[pl.Expr]:
    return [pl.col(name) * kcal for name, kcal in KCAL_PER_GRAM.items()]


def is_too_light(weight: str) -> pl.Expr:
    """Whether the macronutrients weigh more than the food, beyond a label's rounding."""
    return (pl.sum_horizontal(MACROS) > 1.1 * pl.col(weight) + 0.5).fill_null(False)


def is_plausible(weight: str) -> pl.Expr:
    """False where the nutrients contradict each other or the `weight` column. Never null."""
    contradictions = pl.any_horizontal(
        0.7 * macro_energy() - 15 > CALORIES,
        is_too_light(weight),
        pl.col("saturated_fat_g") > pl.col("fat_g") + 0.5,
        pl.col("fiber_g") > pl.col("carbs_g") + 2,
    )
    return ~contradictions.fill_null(False)


def may_hide_alcohol() -> pl.Expr:
    """Whether the macronutrients leave energy unexplained, or too little is known to say."""
    return (macro_energy() < (1 - LEAST_GAP) * CALORIES).fill_null(True)


def states_alcohol() -> pl.Expr:
    """Whether the source says that a food has more than a trace."""
    kcal = pl.col("alcohol_g") * KCAL_PER_GRAM_OF_ALCOHOL
    return (kcal > TRACE * CALORIES.fill_null(0)).fill_null(False)


def alcohol_energy(weight: str, is_drink: pl.Expr | None = None) -> pl.Expr:
    """A food's kcal from alcohol: as stated, or else what a drink's macronutrients leave over.

    In other foods such a gap is a slip, or zeros that stand for blanks. `weight` is the column of
    grams. `is_drink` stands in for reading `food_name`.
    """
    if is_drink is None:
        is_drink = names_a_drink(pl.when(may_hide_alcohol()).then("food_name"))
    has_gap = may_hide_alcohol() & (is_drink | _is_like_beer_or_wine(weight))
    unstated = pl.when(has_gap).then(CALORIES - macro_energy()).otherwise(0)
    return pl.coalesce(pl.col("alcohol_g") * KCAL_PER_GRAM_OF_ALCOHOL, unstated)


def _is_like_beer_or_wine(weight: str) -> pl.Expr:
    """Under any name: thin and mostly unexplained, with traces to show that zeros are real."""
    fat, carbs, protein = (part / CALORIES for part in _macro_parts())
    is_thin = (MOST_KCAL_PER_GRAM_OF_WINE * pl.col(weight) >= CALORIES).fill_null(True)
    traces = (fat + protein > 0) & (fat < 0.02) & (protein < 0.08) & (protein < carbs)
    return (is_thin & traces & (carbs > 0.05) & (carbs + protein < 0.5)).fill_null(False)


def parts(weight: str) -> list[pl.Expr]:
    """A food's kcal from each source, in the order of RATIOS. Those of several foods add up."""
    return [*_macro_parts(), alcohol_energy(weight)]


def total(kcal: Sequence[pl.Expr]) -> pl.Expr:
    """Null if a part is unknown."""
    return pl.sum_horizontal(kcal, ignore_nulls=False).alias(ENERGY)


def shares(kcal: Sequence[pl.Expr], calories: pl.Expr = CALORIES) -> list[pl.Expr]:
    """The RATIOS of these `parts`. Null without energy, or if most of it is unexplained."""
    whole = total(kcal)
    known = (whole > 0) & (whole >= LEAST_EXPLAINED * calories).fill_null(True)
    return [
        pl.when(known).then(part / whole).alias(ratio)
        for part, ratio in zip(kcal, RATIOS, strict=True)
    ]


def pooled() -> list[pl.Expr]:
    """The RATIOS and mean ENERGY of a group of rows, leaving out those without shares."""
    energy = pl.when(pl.col(RATIOS[0]).is_not_null()).then(pl.col(ENERGY).cast(pl.Float64))
    together = shares([(pl.col(ratio) * energy).sum() for ratio in RATIOS], pl.lit(0))
    return [*together, energy.mean().alias(ENERGY)]
