"""The meals on a person's page."""

import polars as pl

from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.diary.lookup import FoodTable, word_name
from diet2vec_assets.diary.meals import People
from diet2vec_assets.layout import SLOTS
from diet2vec_assets.store.builds import Builds

MEALS_SHOWN = 6
FOODS_A_MEAL = 4


def usual_meals(builds: Builds, user: str | int) -> pl.DataFrame:
    """The commonest words of a person's recent meals, with the foods that they log in each."""
    own = People(builds).recent(user)
    meals = own.meals.rename({"meal_word": "word"}).with_row_index("meal").drop_nulls("word")
    usual = (
        meals.group_by("word")
        .agg(
            times=pl.len(),
            slot=pl.col("slot").drop_nulls().mode().sort().first(),
            calories=pl.col("calories").filter("has_all_calories").mean(),
        )
        .sort("times", "calories", "word", descending=[True, True, False], nulls_last=True)
        .head(MEALS_SHOWN)
    )
    foods = FoodTable(builds).by_number(own.items[NUMBER].to_numpy(), own)
    own_foods = (
        own.items.join(meals, on="meal")
        .join(foods.select(NUMBER, "food_name").drop_nulls(), on=NUMBER)
        .group_by("word", "food_name")
        .len()
        .sort("len", "food_name", descending=[True, False])
        .group_by("word")
        .agg(foods=pl.col("food_name").head(FOODS_A_MEAL))
    )
    in_the_day = pl.col("slot").cast(pl.String).cast(pl.Enum(SLOTS))
    return (
        usual.with_columns(name=word_name(builds, "meal"))
        .join(own_foods, on="word", how="left", maintain_order="left")
        .with_columns(pl.col("foods").fill_null([]))
        .sort(in_the_day, nulls_last=True, maintain_order=True)
    )
