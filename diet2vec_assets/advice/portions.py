"""Foods at the amounts in which they are eaten."""

import polars as pl

from diet2vec_assets.layout import KCAL_PER_GRAM, NUTRIENTS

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


def _macro_calories() -> pl.Expr:
    macros = (pl.col(name) * kcal for name, kcal in KCAL_PER_GRAM.items())
    return pl.sum_horizontal(macros, ignore_nulls=False)


def is_alcoholic() -> pl.Expr:
    """Alcohol is the energy that fat, carbohydrate and protein leave unexplained."""
    unexplained = pl.col("calories") - _macro_calories()
    lean = pl.col("fat_g") * 9 + pl.col("protein_g") * 4 < pl.col("calories") / 4
    return ((unexplained > 10) & (unexplained > pl.col("calories") / 4) & lean).fill_null(False)


def has_too_few_calories() -> pl.Expr:
    """A slip in a crowd's table, which would win any search for fewer calories."""
    return (pl.col("calories") < _macro_calories() / 2 - 10).fill_null(False)
