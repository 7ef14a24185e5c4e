"""From diary entries to candidate meals, each with a cost that says how odd it would be to serve.

A frame of items has one row for each food of each `meal`.
"""

from collections.abc import Sequence

import polars as pl

from diet2vec_assets.layout import MACROS, STORED_NUTRIENTS
from diet2vec_assets.nutrition.choices import Diet
from diet2vec_assets.nutrition.edible import believable, for_everyone
from diet2vec_assets.nutrition.filters import suits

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
    foods = items.group_by("food_id").agg(
        pl.col("food_name", "public").first(),
        pl.col("calories", "cholesterol_mg", "alcohol_g", *MACROS).mean(),
        theirs=pl.col("own").any(),
    )
    offered = pl.col("theirs") | (pl.col("public") & for_everyone())
    foods = foods.filter(offered & pl.lit(suits(foods, diet, avoid)))
    fine = (
        pl.col("known")
        & pl.col("food_id").is_in(foods["food_id"].implode())
        & believable("grams")
        & ((pl.col("largest") >= SIZE) | pl.col("own"))
        & ((pl.col("grams") <= MOST_GRAMS) | (KCAL < 20)).fill_null(True)
    )
    return items.filter((fine.fill_null(False).all() & (pl.len() <= MOST_ITEMS)).over("meal"))


def _merged(items: pl.DataFrame) -> pl.DataFrame:
    """A food that was logged twice in a meal is one item. The order ignores the input's."""
    twice = pl.struct("meal", "food_id").hash().is_duplicated()
    sums = (pl.when(pl.col(name).null_count() == 0).then(pl.col(name).sum()) for name in AMOUNTS)
    merged = items.filter(twice).group_by("meal", "food_id")
    merged_rows = merged.agg(*sums, pl.exclude(AMOUNTS).first()).select(items.columns)
    eaten = pl.concat([items.filter(~twice), merged_rows]).filter(
        (SIZE > 0).fill_null(True) | (KCAL == 0)
    )
    return eaten.with_columns(food=pl.col("food_id").hash()).sort("meal", "food")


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
