"""Foods at the amounts in which they are eaten."""

import polars as pl

from diet2vec_assets.foods.energy import alcohol_energy, macro_energy, states_alcohol
from diet2vec_assets.layout import NUTRIENTS

AS_EATEN = ("servings", "grams", *NUTRIENTS)
# The usual range of a food's portions, in servings. One that nobody logged gets these.
UNLOGGED = {"small": 0.5, "servings": 1.0, "large": 1.5}
QUANTILES = {"small": 0.15, "servings": 0.5, "large": 0.85}
ENTRIES_FOR_A_RANGE = 5


def usual_portions(entries: pl.DataFrame, food: str) -> pl.DataFrame:
    """Each food's `entries`, and its `small`, median and `large` number of `servings`."""
    servings = pl.col("servings")
    return (
        entries.group_by(food)
        .agg(
            pl.len().alias("entries"),
            *(servings.quantile(share, "lower").alias(name) for name, share in QUANTILES.items()),
        )
        .with_columns(
            pl.when(pl.col("entries") < ENTRIES_FOR_A_RANGE)
            .then(servings * factor)
            .otherwise(name)
            .alias(name)
            for name, factor in UNLOGGED.items()
        )
    )


def as_eaten(foods: pl.DataFrame) -> pl.DataFrame:
    """With `grams` and the nutrients of `servings` servings, in place of one."""
    servings = pl.col("servings")
    return foods.with_columns(
        (pl.col(NUTRIENTS) * servings).round(2),
        servings.round(3),
        grams=(pl.col("serving_g") * servings).round(1),
    )


def is_alcoholic() -> pl.Expr:
    """A food with alcohol and, to be safe, any lean one with much of its energy unexplained."""
    calories = pl.col("calories")
    unexplained = calories - macro_energy()
    lean = pl.col("fat_g") * 9 + pl.col("protein_g") * 4 < calories / 4
    suspect = (unexplained > 10) & (unexplained > calories / 4) & lean
    is_drink = pl.col("alcohol_g").is_null() & (alcohol_energy("serving_g") > 10)
    return states_alcohol() | (is_drink | suspect).fill_null(False)


def has_too_few_calories() -> pl.Expr:
    """A slip in a crowd's table, which would win any search for fewer calories."""
    return (pl.col("calories") < macro_energy() / 2 - 10).fill_null(False)
