"""From diary entries to the items of the meals that a chart could serve.

A frame of items has one row for each food of each `meal`.
"""

from collections.abc import Sequence

import polars as pl

from diet2vec_assets.foods.contents import Diet, is_for_everyone, suits
from diet2vec_assets.foods.energy import is_plausible
from diet2vec_assets.foods.portions import total
from diet2vec_assets.layout import MACROS, STORED_NUTRIENTS

AMOUNTS = ("servings", "grams", *STORED_NUTRIENTS)
MOST_ITEMS = 8
MOST_GRAMS = 750  # of one food
KCAL = pl.col("calories")
SIZE = pl.coalesce("servings", "grams", "calories")


def usable_items(
    items: pl.DataFrame, needed: Sequence[str], diet: Diet | None, avoid: Sequence[str]
) -> pl.DataFrame:
    """The items of whole meals that could be served, with what is known of each food's use."""
    known = pl.all_horizontal(pl.col("food_name", "slot", *needed).is_not_null())
    items = _with_habits(_merged(items).with_columns(known=known))
    # Names are read once for each food. Its average portion speaks for them all.
    foods = items.group_by("food").agg(
        pl.col("food_name").first(),
        pl.col("calories", "cholesterol_mg", "alcohol_g", "grams", *MACROS).mean(),
        theirs=pl.col("own").any(),
    )
    offered = pl.col("theirs") | is_for_everyone("grams")
    foods = foods.filter(offered & pl.lit(suits(foods, diet, avoid)))
    fine = (
        pl.col("known")
        & pl.col("food").is_in(foods["food"].implode())
        & is_plausible("grams")
        & ((pl.col("largest") >= SIZE) | pl.col("own"))
        & ((pl.col("grams") <= MOST_GRAMS) | (KCAL < 20)).fill_null(True)
    )
    return items.filter((fine.fill_null(False).all() & (pl.len() <= MOST_ITEMS)).over("meal"))


def _merged(items: pl.DataFrame) -> pl.DataFrame:
    """A food that was logged twice in a meal is one item. The order ignores the input's."""
    twice = pl.struct("meal", "food").hash().is_duplicated()
    merged = items.filter(twice).group_by("meal", "food")
    merged_rows = merged.agg(total(pl.col(AMOUNTS)), pl.exclude(AMOUNTS).first()).select(
        items.columns
    )
    eaten = pl.concat([items.filter(~twice), merged_rows]).filter(
        (SIZE > 0).fill_null(True) | (KCAL == 0)
    )
    return eaten.sort("meal", "food")


def _with_habits(items: pl.DataFrame) -> pl.DataFrame:
    own = items.filter("own")
    # The foods of one word count together, which steadies the figures of rare ones.
    kind = pl.col("word").fill_null(-1)
    in_slot = pl.len().over(kind, "slot") / pl.len().over(kind)
    eaters = pl.col("eaters")
    items = items.with_columns(eaters=pl.col("person").n_unique().over("food"))
    return items.with_columns(
        rarity=(eaters.max() / eaters).log() / eaters.max().log1p(),
        slot_fit=in_slot,
        at_table=pl.col("slot").is_in(["lunch", "dinner"]).mean().over(kind),
        usual=SIZE.median().over("food"),
        largest=pl.min_horizontal(SIZE.quantile(0.95, "higher"), 4 * SIZE.median()).over("food"),
        novelty=pl.when(pl.col("food").is_in(own["food"].implode()) | own.is_empty())
        .then(0.0)
        .when(pl.col("word").is_in(own["word"].implode()))
        .then(0.4)
        .otherwise(1.0),
        resized=False,
    )
