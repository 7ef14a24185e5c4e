"""Diary entries with their food's number, their nutrients as eaten, and their meal."""

import numpy as np
import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.foods.alcohol import names_a_drink
from diet2vec_assets.hierarchy.arrays import Floats, Ints, to_columns
from diet2vec_assets.layout import (
    DAY_KEY,
    KCAL_PER_GRAM,
    MACROS,
    MEAL_KEY,
    RATIOS,
    STORED_NUTRIENTS,
)
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build

NO_FOOD = -1
SERVING = (*STORED_NUTRIENTS, "serving_g")
SERVING_AS_EATEN = (*STORED_NUTRIENTS, "grams")
ALCOHOL_KCAL = energy.alcohol_energy("grams", pl.col("is_drink"))


class FoodLookup:
    """Finds foods by id, and holds one serving of each that a food table lists."""

    def __init__(self, foods: Build) -> None:
        shape = (FoodFacts.of(foods).numbers + 1, len(SERVING))
        self.servings = np.full(shape, np.nan, np.float32)
        self.is_drink = np.zeros(len(self.servings), bool)
        keys, numbers = [], []
        for shard in foods.shards["foods"]:
            rows = foods.read("foods", shard, ["food_id", "food_name", NUMBER, "listed", *SERVING])
            keys.append(rows["food_id"].hash().to_numpy())
            numbers.append(rows[NUMBER].to_numpy())
            in_doubt = pl.when(~pl.col("listed") | energy.may_hide_alcohol()).then("food_name")
            self.is_drink[numbers[-1]] = rows.select(names_a_drink(in_doubt)).to_series().to_numpy()
            listed = rows.filter("listed")
            self.servings[listed[NUMBER].to_numpy()] = listed.select(SERVING).to_numpy()
        order = np.argsort(np.concatenate(keys))
        # The last key is a stop, so that no search runs off the end.
        self.keys = np.append(np.concatenate(keys)[order], np.uint64(2**64 - 1))
        self.numbers = np.append(np.concatenate(numbers)[order], np.int32(NO_FOOD))
        # Hashes are evenly spread, so their top bits say nearly where each one stands.
        bits = len(self.keys).bit_length()
        self.shift = np.uint64(64 - bits)
        sizes = np.bincount((self.keys >> self.shift).astype(np.int64), minlength=2**bits)
        self.starts = (sizes.cumsum() - sizes).astype(np.int32)

    def find(self, food_ids: pl.Series) -> Ints:
        wanted = food_ids.hash().to_numpy()
        places = self.starts.take((wanted >> self.shift).view(np.int64))
        found = self.keys.take(places)
        behind = np.flatnonzero(found < wanted)
        while len(behind):
            places[behind] += 1
            found[behind] = self.keys.take(places[behind])
            behind = behind[found[behind] < wanted[behind]]
        return np.where(found == wanted, self.numbers.take(places), np.int32(NO_FOOD))

    def as_eaten(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, Floats]:
        """Entries with their food's number, and SERVING_AS_EATEN of each, NaN where unknown."""
        numbers = self.find(rows["food_id"])
        serving = self.servings.take(numbers, axis=0)
        stated = {column.name for column in rows if column.count()}
        if "grams" in stated:
            weight = pl.Series(serving[:, -1]).fill_nan(None)
            by_weight = pl.when(weight > 0).then(pl.col("grams") / weight)
            rows = rows.with_columns(servings=pl.coalesce("servings", by_weight))
        amounts = serving * rows["servings"].to_numpy()[:, None]
        for column, name in enumerate(SERVING_AS_EATEN):
            if name in stated:  # it is already for the amount eaten
                own = rows[name].to_numpy()
                amounts[:, column] = np.where(np.isnan(own), amounts[:, column], own)
        return rows.with_columns(pl.Series(NUMBER, numbers)), amounts

    def energy_parts(self, rows: pl.DataFrame, amounts: Floats) -> Floats:
        """The kcal from each source, of what `as_eaten` gave. All are 0 where one is unknown."""
        calories, *macros = (amounts[:, SERVING.index(name)] for name in ("calories", *MACROS))
        kcal = np.empty((len(rows), len(RATIOS)))
        for column, (grams, factor) in enumerate(zip(macros, KCAL_PER_GRAM.values(), strict=True)):
            kcal[:, column] = grams * factor
        explained, stated = np.einsum("ij->i", kcal[:, :-1]), amounts[:, SERVING.index("alcohol_g")]
        kcal[:, -1] = 0
        # Only these few entries can hold alcohol, so the others are spared the whole rule.
        few = np.flatnonzero((stated > 0) | ~(explained >= (1 - energy.LEAST_GAP) * calories))
        if len(few):
            some = to_columns(amounts[few], SERVING_AS_EATEN)
            some = some.with_columns(is_drink=self.is_drink[rows[NUMBER].to_numpy()[few]])
            kcal[few, -1] = some.select(ALCOHOL_KCAL).to_series().to_numpy()
            kcal[few[np.isnan(kcal[few]).any(axis=1)]] = 0
        return kcal


def eaten(entries: Build, foods: Build, shard: str, gap_minutes: int) -> pl.DataFrame:
    """One shard's entries. Those of one meal agree in MEAL_KEY, and unknown values are null."""
    rows, amounts = with_amounts(entries, foods, shard, gap_minutes)
    return rows.with_columns(to_columns(amounts, SERVING_AS_EATEN))


def with_amounts(
    entries: Build, foods: Build, shard: str, gap_minutes: int
) -> tuple[pl.DataFrame, Floats]:
    """`eaten`, but with the nutrients and grams apart, in an array where NaN is unknown."""
    filled = entries.shards["entries"][shard]["filled"]
    blank = {
        name: pl.lit(None, SCHEMAS["entries"][name])
        for name in (*MEAL_KEY, "time", "food_id", "servings")
        if name not in filled
    }
    rows = entries.read("entries", shard, filled).with_columns(**blank)
    rows = with_occasions(_with_one_spelling(rows), gap_minutes)
    return shared.once(FoodLookup, foods).as_eaten(rows)


def _with_one_spelling(rows: pl.DataFrame) -> pl.DataFrame:
    """On one person's day, "Lunch" and "lunch" are one meal."""
    labels = rows["meal"].unique()
    if labels.str.to_lowercase().n_unique() == len(labels):
        return rows
    return rows.with_columns(pl.col("meal").min().over(*DAY_KEY, pl.col("meal").str.to_lowercase()))


def with_occasions(rows: pl.DataFrame, gap_minutes: int) -> pl.DataFrame:
    """Entries with only a time form a meal until a gap; its occasion is the time it began."""
    if rows["time"].null_count() == len(rows):
        return rows
    by_time = pl.col("meal").is_null() & pl.col("occasion").is_null() & pl.col("time").is_not_null()
    timed = rows.filter(by_time)
    if timed.is_empty():
        return rows
    new_day = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()) for key in DAY_KEY)
    starts = new_day | (pl.col("time").cast(pl.Int64).diff() > gap_minutes * 60e9)
    began = pl.when(starts).then("time").forward_fill().dt.to_string("%H:%M:%S")
    return pl.concat(
        [rows.filter(~by_time), timed.sort(*DAY_KEY, "time").with_columns(occasion=began)]
    )
