"""The meals on a person's page."""

from collections.abc import Mapping

import polars as pl

from diet2vec_assets.layout import SLOTS
from diet2vec_assets.stages.entries import buckets
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.meals import is_complete
from diet2vec_assets.stages.shards import bucket_of
from diet2vec_assets.store.builds import Build

MEALS_SHOWN = 6
FOODS_A_MEAL = 4


def _own_meals(builds: Mapping[str, Build], user: str) -> pl.DataFrame:
    """A meal and its word share a row number, and one bucket of shards holds all of a diary."""
    bucket = str(buckets(pl.Series([user])).item())
    shards = [shard for shard in builds["meals"].shards["meals"] if bucket_of(shard) == bucket]
    columns = ["user_id", "slot", "calories", "incomplete", "_foods"]
    return pl.concat(
        builds["meals"]
        .read("meals", shard, columns)
        .hstack(builds["meal_words"].read("meal_words", shard, ["word"]))
        .filter(user_id=user)
        for shard in shards
    )


def usual_meals(builds: Mapping[str, Build], user: str) -> pl.DataFrame:
    """A person's commonest meal words, with the foods that they themselves log in each."""
    meals = _own_meals(builds, user).drop_nulls("word")
    usual = (
        meals.group_by("word")
        .agg(
            times=pl.len(),
            slot=pl.col("slot").drop_nulls().mode().sort().first(),
            calories=pl.col("calories").filter(is_complete("calories")).mean(),
        )
        .sort("times", "calories", "word", descending=[True, True, False], nulls_last=True)
        .head(MEALS_SHOWN)
    )
    eaten = meals.select("word", pl.col("_foods").list.unique().alias(NUMBER))
    eaten = eaten.explode(NUMBER, empty_as_null=False)
    foods = builds["foods"].scan("foods").select(NUMBER, "food_name")
    own_foods = (
        foods.filter(pl.col(NUMBER).is_in(eaten[NUMBER].unique().implode()))
        .drop_nulls()
        .collect()
        .join(eaten, on=NUMBER)
        .group_by("word", "food_name")
        .len()
        .sort("len", "food_name", descending=[True, False])
        .group_by("word")
        .agg(foods=pl.col("food_name").head(FOODS_A_MEAL))
    )
    names = builds["meal_words"].read("meal_word_profiles").select("word", "name")
    in_the_day = pl.col("slot").cast(pl.String).cast(pl.Enum(SLOTS))
    return (
        usual.join(names, on="word", maintain_order="left")
        .join(own_foods, on="word", how="left", maintain_order="left")
        .with_columns(pl.col("foods").fill_null([]))
        .sort(in_the_day, nulls_last=True, maintain_order=True)
    )
