"""Diary entries with their food's number, their nutrients as eaten, and their meal."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Ints
from diet2vec_assets.layout import DAY_KEY, MEAL_KEY, NUTRIENTS
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build

NO_FOOD = -1
SERVING = (*NUTRIENTS, "serving_g")


class Pantry:
    """Finds foods by id, and holds one serving of each that a food table lists."""

    def __init__(self, foods: Build) -> None:
        self.servings = np.full((foods.facts["numbers"] + 1, len(SERVING)), np.nan, np.float32)
        keys, numbers = [], []
        for shard in foods.shards["foods"]:
            rows = foods.read("foods", shard, ["food_id", NUMBER, "listed", *SERVING])
            keys.append(rows["food_id"].hash().to_numpy())
            numbers.append(rows[NUMBER].to_numpy())
            listed = rows.filter("listed")
            self.servings[listed[NUMBER].to_numpy()] = listed.select(SERVING).to_numpy()
        order = np.argsort(np.concatenate(keys))
        self.keys, self.numbers = np.concatenate(keys)[order], np.concatenate(numbers)[order]

    def find(self, food_ids: pl.Series) -> Ints:
        keys = food_ids.hash().to_numpy()
        order = np.argsort(keys)  # searching in order stays in the cache
        wanted = keys[order]
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        numbers = np.empty(len(keys), np.int32)
        numbers[order] = np.where(self.keys[places] == wanted, self.numbers[places], NO_FOOD)
        return numbers


def eaten(entries: Build, foods: Build, shard: str, gap_minutes: int) -> pl.DataFrame:
    """One shard's entries. Those of one meal agree in MEAL_KEY, and unknown values are null."""
    filled = entries.shards["entries"][shard]["filled"]
    rows = entries.read("entries", shard, filled)
    absent = pl.scan_parquet(entries.path("entries", shard), glob=False).collect_schema()
    blank = {
        name: pl.lit(None, absent[name])
        for name in (*MEAL_KEY, "time", "food_id", "servings", "grams")
        if name not in filled
    }
    rows = rows.with_columns(**blank)
    pantry = shared.once(Pantry, foods)
    numbers = pantry.find(rows["food_id"])
    serving = pl.from_numpy(pantry.servings.take(numbers, axis=0), SERVING).fill_nan(None)
    grams = pl.lit(serving["serving_g"])
    servings = pl.coalesce("servings", pl.when(grams > 0).then(pl.col("grams") / grams))
    rows = rows.with_columns(pl.Series(NUMBER, numbers), servings=servings)
    amounts = {name: pl.col("servings") * serving[name] for name in NUTRIENTS}
    rows = rows.with_columns(
        # Nutrients on an entry are already for the amount eaten.
        **{
            name: pl.coalesce(name, amount) if name in filled else amount
            for name, amount in amounts.items()
        },
        grams=pl.coalesce("grams", pl.col("servings") * grams),
    )
    return _with_occasions(_with_one_spelling(rows), gap_minutes)


def _with_one_spelling(rows: pl.DataFrame) -> pl.DataFrame:
    """On one person's day, "Lunch" and "lunch" are one meal."""
    labels = rows["meal"].unique()
    if labels.str.to_lowercase().n_unique() == len(labels):
        return rows
    return rows.with_columns(pl.col("meal").min().over(*DAY_KEY, pl.col("meal").str.to_lowercase()))


def _with_occasions(rows: pl.DataFrame, gap_minutes: int) -> pl.DataFrame:
    """Entries with only a time form a meal until a gap; its occasion is the time it began."""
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
