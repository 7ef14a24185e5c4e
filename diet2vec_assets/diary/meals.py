"""The parts of the diary that features read: a bounded sample, or one person's recent meals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from diet2vec_assets.errors import unknown_user
from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.layout import DAY_KEY, MEAL_KEY, STORED_NUTRIENTS
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.stages import aligned, shared
from diet2vec_assets.stages.eaten import eaten
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.meals import is_complete
from diet2vec_assets.stages.shards import bucket_of, month_of
from diet2vec_assets.store.builds import Builds

MOST_ENTRIES = 600_000
LEAST_SHARDS = 8  # so that no one month speaks for the year
RECENT_MONTHS = 4


@dataclass(frozen=True, eq=False)
class Diaries:
    """Whole months of some people's diaries. Foods go by their NUMBER, never by name or id."""

    builds: Builds
    shards: list[str]  # none if the home has no diary
    whose: pl.Expr
    is_one_person: bool = False  # who may see their own private names

    @cached_property
    def meals(self) -> pl.DataFrame:
        """One row a meal, with its `meal_word`. `has_all_calories` if no entry lacks them."""
        if not self.shards:
            none = pl.DataFrame(schema=SCHEMAS["entries"])
            meals = none.select(*DAY_KEY, "calories", slot="meal", meal_word="day")
            return meals.with_columns(_foods=pl.lit([], pl.List(pl.Int32)))
        complete = is_complete("calories").alias("has_all_calories")
        columns = [*DAY_KEY, "slot", "calories", complete, "_foods"]
        words = [pl.col("word").alias("meal_word")]
        return aligned.rows(self.builds, self.shards, self.whose, meals=columns, meal_words=words)

    @cached_property
    def items(self) -> pl.DataFrame:
        """One row for each distinct food of each `meal`, which is a row of `meals`.

        `person` counts from 0, and `dated` is the day as a number.
        """
        return (
            self.meals.with_row_index("meal")
            .with_columns(
                person=pl.col("user_id").rank("dense") - 1,
                dated=pl.coalesce(pl.col("date").cast(pl.Int32), "day", 0),
            )
            .select("meal", "person", "dated", "slot", pl.col("_foods").alias(NUMBER))
            .explode(NUMBER, empty_as_null=False, keep_nulls=False)
            .filter(pl.col(NUMBER) >= 0)
            .filter((pl.col("meal").cast(pl.Int64) * 2**31 + pl.col(NUMBER)).is_first_distinct())
        )

    def servings(self, foods: pl.DataFrame) -> pl.DataFrame:
        """One row for each entry of these foods, with its day and its number of `servings`."""

        def ratio(amount: str, serving: str) -> pl.Expr:
            known = pl.when(pl.col(amount) > 0, pl.col(serving) > 0)
            return known.then(pl.col(amount) / pl.col(serving))

        entries = pl.LazyFrame(schema=SCHEMAS["entries"])
        if self.shards:
            entries = self.builds["entries"].scan("entries", self.shards).filter(self.whose)
        serving = foods.lazy().select("food_id", NUMBER, "serving_g", serving_kcal="calories")
        servings = pl.coalesce(
            ratio("calories", "serving_kcal"), "servings", ratio("grams", "serving_g"), 1
        )
        rows = entries.join(serving, on="food_id").select(*DAY_KEY, NUMBER, servings=servings)
        return rows.filter(pl.col("servings") > 0).collect()

    def entries(self) -> pl.DataFrame:
        """One row an entry, with its nutrients as eaten, its `slot` and a code for its `meal`.

        This loads every food's serving, so it is slower than the others in a large home.
        """
        entries, foods = self.builds["entries"], self.builds["foods"]
        gap = self.builds["meals"].made_with.settings["meal_gap_minutes"]
        amounts = pl.col("servings", "grams", *STORED_NUTRIENTS).cast(pl.Float64)
        try:
            parts = (eaten(entries, foods, shard, gap).filter(self.whose) for shard in self.shards)
            rows = pl.concat(part.select(*MEAL_KEY, "time", NUMBER, amounts) for part in parts)
        finally:
            shared.release()
        meal = pl.struct(MEAL_KEY).hash()
        slot = slots(rows["meal"], rows.select(pl.col("time").min().over(meal)).to_series())
        return rows.select("user_id", NUMBER, amounts, meal=meal, slot=slot)


def sample(builds: Builds, seed: int = 0) -> Diaries:
    """About MOST_ENTRIES entries, or the whole diary if it has fewer."""
    if "meal_words" not in builds:
        return Diaries(builds, [], pl.lit(False))
    records = builds["entries"].shards["entries"]
    shards = [str(shard) for shard in np.random.default_rng(seed).permutation(list(records))]
    ends = np.cumsum([records[shard]["rows"] for shard in shards])
    shards = sorted(shards[: max(LEAST_SHARDS, int(ends.searchsorted(MOST_ENTRIES)) + 1)])
    share = MOST_ENTRIES / ends[len(shards) - 1]
    return Diaries(builds, shards, pl.col("user_id").hash(seed) % 1000 < 1000 * share)


class People:
    """Finds a person by their id. 4, "4" and "4.0" are the same person."""

    def __init__(self, builds: Builds) -> None:
        self._builds, diets = builds, builds["diets"].required("This home has no people.")
        self._rows = pl.concat(
            diets.scan("diets", [bucket]).select("user_id", "last_date", bucket=pl.lit(bucket))
            for bucket in diets.shards["diets"]
        ).collect()
        self._ids = tidy_ids(self._rows["user_id"])  # version 0.1 may have stored 4 as 4.0

    def recent(self, user: str | int) -> Diaries:
        """Their last RECENT_MONTHS calendar months, and any of their days without a date."""
        if (row := self._ids.index_of(tidy_ids(pl.Series([user])).item())) is None:
            raise unknown_user(user)
        stored, last, bucket = self._rows.row(row)
        month = np.datetime64(last or "NaT", "M")
        months = {"", *(str(month - np.timedelta64(back, "M")) for back in range(RECENT_MONTHS))}
        shards = self._builds["meals"].shards["meals"]
        theirs = [s for s in shards if bucket_of(s) == bucket and month_of(s) in months]
        return Diaries(self._builds, theirs, pl.col("user_id") == stored, is_one_person=True)
