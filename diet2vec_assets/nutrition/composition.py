"""What a food is made of: its shares of energy, and fibre by weight."""

import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.layout import MACRO_RATIOS, MACROS, RATIOS

FIBER = "fiber_per_100g"
COMPOSITION = (*RATIOS, FIBER)
# Alcohol is what the other shares leave. Standardized, so rare a feature would decide the groups.
FEATURES = (*MACRO_RATIOS, FIBER)
GROUP = "nutrient_group"


def composition() -> list[pl.Expr]:
    """The COMPOSITION of a food. One without energy has no shares."""
    fiber = 100 * pl.col("fiber_g") / pl.col("serving_g")
    return [
        *energy.shares(energy.parts("serving_g")),
        pl.when(fiber.is_between(0, 100) & ~outweighed()).then(fiber).alias(FIBER),
    ]


def outweighed(weight: str = "serving_g") -> pl.Expr:
    """Whether the macronutrients weigh more than the food, beyond a label's rounding."""
    return (pl.sum_horizontal(MACROS) > 1.1 * pl.col(weight) + 0.5).fill_null(False)
