"""Go through every meal or entry of a home, in bounded memory. A food goes by its NUMBER."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import polars as pl

from diet2vec_assets.stages import aligned
from diet2vec_assets.stages.asset import Step
from diet2vec_assets.stages.eaten import eaten
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.meals import PLAUSIBLE_KCAL as PLAUSIBLE_KCAL
from diet2vec_assets.stages.shards import bucket_of

Result = TypeVar("Result")


@dataclass(frozen=True)
class DiaryPart:
    """The whole diaries of some of the people. Their meals and entries come in batches."""

    _step: Step
    _shards: list[str]
    _foods: pl.DataFrame  # by food number. The last row is for entries without a food

    def days(self) -> pl.LazyFrame:
        return self._step["meals"].scan("days", self._shards)

    def meals(self, *summaries: pl.Expr) -> Iterator[pl.DataFrame]:
        """One row a meal: `user_id`, `word`, and these aggregates of its foods' columns."""
        tables = {"meal_words": ["user_id", "word"]} | ({"meals": ["_foods"]} if summaries else {})
        for shard in self._shards:
            meals = aligned.read(self._step.inputs, shard, **tables)
            if summaries:
                foods = self._one_row_a_food(meals.select("_foods").with_row_index("meal"))
                by_meal = foods.group_by("meal", maintain_order=True).agg(summaries)
                meals = meals.drop("_foods").hstack(by_meal.drop("meal"))
            yield meals

    def entries(self, *nutrients: str) -> Iterator[pl.DataFrame]:
        """One row an entry: `user_id`, these nutrients as eaten, and its food's columns."""
        step = self._step
        for shard in self._shards:
            if nutrients:
                rows = eaten(step["entries"], step["foods"], shard, step.settings.meal_gap_minutes)
                yield rows.select("user_id", *nutrients).hstack(self._foods[rows[NUMBER]])
            else:  # the meals list their foods, which is quicker
                meals = step["meals"].read("meals", shard, ["user_id", "_foods"])
                yield self._one_row_a_food(meals)

    def _one_row_a_food(self, meals: pl.DataFrame) -> pl.DataFrame:
        rows = meals.explode("_foods", empty_as_null=False)
        return rows.drop("_foods").hstack(self._foods[rows["_foods"]])


def over_diaries(
    step: Step, work: Callable[[DiaryPart], Result], foods: pl.DataFrame
) -> list[Result]:
    """Do `work` on everyone's diaries, a part of the people at a time.

    `foods` has NUMBER, and the columns that `work` needs of a food. They are null for other foods.
    """
    numbers = pl.int_range(FoodFacts.of(step["foods"]).numbers + 1, dtype=pl.Int32, eager=True)
    by_number = numbers.to_frame(NUMBER).join(foods, on=NUMBER, how="left", maintain_order="left")
    buckets = sorted({*map(bucket_of, step["meals"].shards["meals"])})
    return step.each(partial(_on_bucket, work, by_number.drop(NUMBER)), buckets)


def _on_bucket(
    work: Callable[[DiaryPart], Result], foods: pl.DataFrame, step: Step, bucket: str
) -> Result:
    shards = [shard for shard in step["meals"].shards["meals"] if bucket_of(shard) == bucket]
    return work(DiaryPart(step, shards, foods))
