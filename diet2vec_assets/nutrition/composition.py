"""What a food is made of: shares of its calculated calories, and fibre by weight."""

import polars as pl

from diet2vec_assets.layout import KCAL_PER_GRAM, MACRO_RATIOS, MACROS

FIBER = "fiber_per_100g"
FEATURES = (*MACRO_RATIOS, FIBER)
GROUP = "nutrient_group"


def calculated_calories() -> pl.Expr:
    """At 4, 9 and 4 kcal a gram. Null if a macronutrient is unknown."""
    energies = (pl.col(name) * kcal for name, kcal in KCAL_PER_GRAM.items())
    return pl.sum_horizontal(energies, ignore_nulls=False)


def composition() -> list[pl.Expr]:
    """The FEATURES of a food. One without energy has no shares."""
    energy = calculated_calories()
    shares = [
        pl.when(energy > 0).then(pl.col(name) * kcal / energy).alias(ratio)
        for ratio, (name, kcal) in zip(MACRO_RATIOS, KCAL_PER_GRAM.items(), strict=True)
    ]
    fiber = 100 * pl.col("fiber_g") / pl.col("serving_g")
    return [*shares, pl.when(fiber.is_between(0, 100) & ~outweighed()).then(fiber).alias(FIBER)]


def outweighed(weight: str = "serving_g") -> pl.Expr:
    """Whether the macronutrients weigh more than the food, beyond a label's rounding."""
    return (pl.sum_horizontal(MACROS) > 1.1 * pl.col(weight) + 0.5).fill_null(False)
