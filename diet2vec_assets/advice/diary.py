"""The parts of the diary that advice reads: a bounded sample of it, or one person's."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import polars as pl

from diet2vec_assets.layout import DAY_KEY
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.shards import bucket_of, month_of
from diet2vec_assets.store import older
from diet2vec_assets.store.builds import Build

MOST_ENTRIES = 600_000
LEAST_SHARDS = 8  # so that no one month speaks for the year
AMOUNTS = ("servings", "grams", "calories")
RECENT_MONTHS = 4
MEAL_COLUMNS = (*DAY_KEY, "slot", "calories", "_foods")


def _read(
    builds: Mapping[str, Build], shards: Sequence[str], whose: pl.Expr
) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """Some people's meals, each with its `meal_word`, and the amounts of their entries."""

    def scan(table: str) -> pl.LazyFrame:
        paths = [builds[table].path(table, shard) for shard in shards]
        return older.scan(table, paths).filter(whose)

    meals, words = pl.collect_all(
        [scan("meals").select(MEAL_COLUMNS), scan("meal_words").select(meal_word="word")]
    )
    return meals.hstack(words), scan("entries").select(*DAY_KEY, "food_id", *AMOUNTS)


def _no_diary() -> tuple[pl.DataFrame, pl.LazyFrame]:
    entries = pl.DataFrame(schema=SCHEMAS["entries"])
    meals = entries.select(*DAY_KEY, "calories", slot="meal", meal_word="day")
    return meals.with_columns(_foods=pl.lit([], pl.List(pl.Int32))), entries.lazy()


def sample(builds: Mapping[str, Build], seed: int) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """Whole months of some people's meals, and the amounts of their entries."""
    if "meal_words" not in builds:
        return _no_diary()
    records = builds["entries"].shards["entries"]
    shards = [str(shard) for shard in np.random.default_rng(seed).permutation(list(records))]
    ends = np.cumsum([records[shard]["rows"] for shard in shards])
    shards = sorted(shards[: max(LEAST_SHARDS, int(ends.searchsorted(MOST_ENTRIES)) + 1)])
    share = MOST_ENTRIES / ends[len(shards) - 1]
    return _read(builds, shards, pl.col("user_id").hash(seed) % 1000 < 1000 * share)


def of_person(
    builds: Mapping[str, Build], user: str, bucket: str, last: date | None
) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """One person's meals and amounts, in the months up to their `last` date."""
    back = np.datetime64(last or "NaT", "M") - np.arange(RECENT_MONTHS).astype("timedelta64[M]")
    months = {"", *map(str, back)}
    shards = [
        shard
        for shard in builds["meals"].shards["meals"]
        if bucket_of(shard) == bucket and month_of(shard) in months
    ]
    return _read(builds, shards, pl.col("user_id") == user)


def items_of(meals: pl.DataFrame) -> pl.DataFrame:
    """One row for each distinct food of each meal. `person`, `dated` and `meal` count from 0."""
    return (
        meals.with_row_index("meal")
        .with_columns(
            person=pl.col("user_id").rank("dense") - 1,
            dated=pl.coalesce(pl.col("date").cast(pl.Int32), "day", 0),
        )
        .select("meal", "person", "dated", "slot", pl.col("_foods").alias(NUMBER))
        .explode(NUMBER, empty_as_null=False, keep_nulls=False)
        .filter(pl.col(NUMBER) >= 0)
        .filter((pl.col("meal").cast(pl.Int64) * 2**31 + pl.col(NUMBER)).is_first_distinct())
    )


def in_servings(amounts: pl.LazyFrame, foods: pl.DataFrame) -> pl.DataFrame:
    """The entries of these foods, each as a number of the food's servings."""

    def ratio(eaten: str, serving: str) -> pl.Expr:
        return pl.when(pl.col(eaten) > 0, pl.col(serving) > 0).then(pl.col(eaten) / pl.col(serving))

    serving = foods.lazy().select("food_id", NUMBER, "serving_g", serving_kcal="calories")
    servings = pl.coalesce(
        ratio("calories", "serving_kcal"), "servings", ratio("grams", "serving_g"), 1
    )
    return (
        amounts.join(serving, on="food_id")
        .select(*DAY_KEY, NUMBER, servings=servings)
        .filter(pl.col("servings") > 0)
        .collect()
    )
