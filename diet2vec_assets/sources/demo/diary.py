"""How what was eaten gets logged: which variant of each food, and quick-add calories."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Ints
from diet2vec_assets.sources.demo.variants import QUICK_ADD_CALORIES

MEAL = ("person", "day", "slot")
CHANCE_OF_USUAL_VARIANT = 0.85
CHANCE_OF_QUICK_MEAL = 0.008
CHANCE_OF_QUICK_ITEM = 0.002


def log(
    rng: np.random.Generator, eaten: pl.DataFrame, catalogue: pl.DataFrame, foods: pl.DataFrame
) -> pl.DataFrame:
    """One row an entry: person, day, slot, food_id and servings."""
    quick = _is_quick_add(rng, eaten)
    itemised, guessed = eaten.filter(~quick), eaten.filter(quick)

    variant = _choose_variants(rng, itemised, foods)
    entries = itemised.select(
        *MEAL,
        food_id=foods["food_id"].gather(variant),
        servings=(itemised["servings"] / foods["size"].gather(variant)).round(2),
    )
    calories = guessed["servings"] * catalogue["calories"].gather(guessed["food"])
    meals = guessed.with_columns(calories=calories).group_by(MEAL, maintain_order=True)
    quick_adds = meals.agg(pl.col("calories").sum()).select(
        *MEAL,
        food_id=pl.lit(foods["food_id"][-1], pl.Int64),
        servings=((pl.col("calories") / QUICK_ADD_CALORIES * 2).round() / 2).clip(0.5),
    )
    return pl.concat([entries, quick_adds]).sort(MEAL, maintain_order=True)


def _is_quick_add(rng: np.random.Generator, eaten: pl.DataFrame) -> pl.Series:
    meal = eaten.select(pl.struct(MEAL).rle_id()).to_series().to_numpy()
    whole_meal = rng.random(meal[-1] + 1) < CHANCE_OF_QUICK_MEAL
    return pl.Series(whole_meal[meal] | (rng.random(len(meal)) < CHANCE_OF_QUICK_ITEM))


def _choose_variants(rng: np.random.Generator, eaten: pl.DataFrame, foods: pl.DataFrame) -> Ints:
    """A row of `foods` for each food eaten; people mostly reuse the one they found first."""
    person, food = eaten["person"].to_numpy(), eaten["food"].to_numpy()
    counts = np.bincount(foods["food"].drop_nulls().to_numpy())
    clean = counts.cumsum() - counts

    usual = rng.random((person.max() + 1, len(counts)), dtype=np.float32)[person, food]
    loyal = rng.random(len(food)) < CHANCE_OF_USUAL_VARIANT
    # The power favours the top of the search results.
    rank = (np.where(loyal, usual, rng.random(len(food))) ** 2.5 * counts[food]).astype(np.int64)

    # A few devotees can put another variant of a rare food on top; it trades places with the clean.
    uses = np.zeros((len(counts), counts.max()), dtype=np.int64)
    np.add.at(uses, (food, rank), 1)
    top = uses.argmax(axis=1)[food]
    return np.asarray(clean[food] + np.where(rank == top, 0, np.where(rank == 0, top, rank)))
