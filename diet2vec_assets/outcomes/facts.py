"""What can be said of each person's diary."""

from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from diet2vec_assets.foods.terms import QUICK_ADD
from diet2vec_assets.outcomes import timeline
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.shards import bucket_of
from diet2vec_assets.store.builds import Build, Report

LEAST_KCAL_OF_A_FAVOURITE = 20  # or it would be water for almost everyone
LEAST_TIMES_FOR_A_FAVOURITE = 2
AVERAGES = ("calories", "protein_g", "fiber_g")


@asset("outcomes", inputs=("foods", "meals", "meal_words", "diets", "diet_words"), shows_names=True)
def diary_facts(step: Step) -> Report:
    """One row a person, with what a support message may say of their diary."""
    span = timeline.span(step["meals"].scan("days"))
    buckets = sorted({*map(bucket_of, step["meals"].shards["meals"])})
    diaries = pl.concat(step.each(_bucket, [(bucket, span and span[1]) for bucket in buckets]))
    food_names = (
        step["foods"]
        .scan("foods")
        .filter(pl.col(NUMBER).is_in(diaries[NUMBER].drop_nulls().implode()))
        .select(NUMBER, favourite_food="food_name")
    )
    meal_names = (
        step["meal_words"]
        .scan("meal_word_profiles")
        .select(meal_word="word", favourite_meal="name")
    )
    diet_words = (
        step["diet_words"]
        .scan("diet_word_profiles")
        .select(
            diet_word="word",
            diet_name="name",
            diet_people="size",
            diet_meal=pl.col("top_meals").list.first(),
        )
    )
    facts = (
        step["diet_words"]
        .scan("diet_words")
        .select("user_id", diet_word="word")
        .join(diet_words, on="diet_word", how="left")
        .join(diaries.lazy(), on="user_id", how="left")
        .join(food_names, on=NUMBER, how="left")
        .join(meal_names, on="meal_word", how="left")
        .join(step["diets"].scan("diets").select("user_id", *AVERAGES), on="user_id", how="left")
        .drop(NUMBER, "meal_word")
        .sort("user_id")
        .collect()
    )
    step.draft.write("diary_facts", facts)
    return Report(figures={"rows": len(facts)})


def _nameable(foods: Build) -> NDArray[np.bool_]:
    """By food number. Staff read messages too, so even a person's own private names stay out."""
    numbers = foods.scan("foods").filter(
        "public",
        ~pl.col("food_name").str.contains(QUICK_ADD),
        (pl.col("calories") >= LEAST_KCAL_OF_A_FAVOURITE).fill_null(True),
    )
    nameable = np.zeros(foods.stored_facts["numbers"] + 1, np.bool_)
    nameable[numbers.select(NUMBER).collect()[NUMBER].to_numpy()] = True
    return nameable


def _bucket(step: Step, task: tuple[str, date | None]) -> pl.DataFrame:
    (bucket, today), meals = task, step["meals"]
    shards = [shard for shard in meals.shards["meals"] if bucket_of(shard) == bucket]
    days = pl.concat(meals.read("days", shard, ["user_id", "date"]) for shard in shards)
    foods = pl.concat(_food_counts(step, shard) for shard in shards)
    words = pl.concat(
        step["meal_words"].read("meal_words", shard, ["user_id", "word"]) for shard in shards
    )
    words = words.drop_nulls().select("user_id", meal_word="word", times=pl.lit(1))
    parts = (
        longest_streaks(days),
        _favourites(foods, NUMBER).rename({"times": "favourite_food_times"}),
        _favourites(words, "meal_word").drop("times"),
    )
    facts = timeline.habits(days.lazy(), today).drop("share_of_days_logged")
    for part in parts:
        facts = facts.join(part, on="user_id", how="left")
    return facts


def _food_counts(step: Step, shard: str) -> pl.DataFrame:
    logged = step["meals"].read("meals", shard, ["user_id", "_foods"]).rename({"_foods": NUMBER})
    logged = logged.explode(NUMBER, empty_as_null=False)
    nameable = shared.once(_nameable, step["foods"])[logged[NUMBER].to_numpy()]
    return logged.filter(nameable).group_by("user_id", NUMBER).len("times")


def _favourites(counts: pl.DataFrame, item: str) -> pl.DataFrame:
    return (
        counts.group_by("user_id", item)
        .agg(pl.col("times").sum().cast(pl.Int32))
        .filter(pl.col("times") >= LEAST_TIMES_FOR_A_FAVOURITE)
        .sort("times", item)
        .unique("user_id", keep="last")
    )


def longest_streaks(days: pl.DataFrame) -> pl.DataFrame:
    """Along a streak, the date and the row's position rise together."""
    run = pl.col("date").cast(pl.Int32) - pl.int_range(pl.len())
    dated = days.drop_nulls().unique().sort("user_id", "date")
    runs = dated.group_by("user_id", run.alias("run")).len()
    return runs.group_by("user_id").agg(longest_streak=pl.col("len").max().cast(pl.Int32))
