"""Foods at the amounts in which they are eaten."""

import polars as pl

from diet2vec_assets.layout import NUTRIENTS

AS_EATEN = ("servings", "grams", *NUTRIENTS)
# The usual range of a food's portions, in servings. One that nobody logged gets these.
UNLOGGED = {"small": 0.5, "servings": 1.0, "large": 1.5}
QUANTILES = {"small": 0.15, "servings": 0.5, "large": 0.85}
ENTRIES_FOR_A_RANGE = 5


def usual_portions(entries: pl.DataFrame, food: str) -> pl.DataFrame:
    """For each `food`: its `entries`, and its `small`, median and `large` number of `servings`."""
    servings = pl.col("servings")
    sizes = (servings.quantile(share, "lower").alias(name) for name, share in QUANTILES.items())
    is_rare = pl.col("entries") < ENTRIES_FOR_A_RANGE
    ranges = {n: pl.when(is_rare).then(servings * by).otherwise(n) for n, by in UNLOGGED.items()}
    return entries.group_by(food).agg(pl.len().alias("entries"), *sizes).with_columns(**ranges)


def as_eaten(foods: pl.DataFrame) -> pl.DataFrame:
    """With `grams` and the nutrients of `servings` servings, in place of one."""
    servings = pl.col("servings")
    return foods.with_columns(
        (pl.col(NUTRIENTS) * servings).round(2),
        servings.round(3),
        grams=(pl.col("serving_g") * servings).round(1),
    )


def total(amounts: pl.Expr) -> pl.Expr:
    """A sum that is unknown if any of its amounts is."""
    return pl.when(amounts.null_count() == 0).then(amounts.sum())


def written(grams: float | None, servings: float | None) -> str:
    """A portion as text: its weight, or else its servings."""
    if grams:
        return f"{grams:,.0f} g" if grams >= 1 else f"{grams:.2g} g"
    if servings is None:
        return "as logged"
    return f"{servings:.3g} serving{'' if servings == 1 else 's'}"
