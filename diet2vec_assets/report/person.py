"""A printable page about one person. It is never stored in the home, and it has no script."""

import polars as pl

from diet2vec_assets.advice import Advisor
from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.diary.lookup import FoodTable
from diet2vec_assets.diary.meals import Diaries, People
from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.diary.people import diets_with_words
from diet2vec_assets.diary.words import described
from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import SLOTS
from diet2vec_assets.report.pages import render
from diet2vec_assets.report.triangle import EVERYONE_DRAWN, MEMBERS_DRAWN, dots, drawable
from diet2vec_assets.store.home import Home

MEALS_SHOWN = 6
FOODS_A_MEAL = 4


def page(home: Home, user: str) -> str:
    builds = {name: build for name, build in home.published().items() if not build.report.skipped}
    if "diet_words" not in builds:
        raise Refusal("This home has no diary, so it has no people.")
    people = diets_with_words(builds)
    own = People(builds).recent(user)
    person = people.filter(own.whose).row(0, named=True)
    patterns = builds["diet_words"].read("diet_word_profiles")
    their_word = pl.col("word").eq_missing(person["word"])
    return render(
        "person.html",
        simulated=is_simulated(builds),
        person=person,
        pattern=next(patterns.filter(their_word).iter_rows(named=True), None),
        people=patterns["size"].sum(),
        everyone=dots(drawable(people), EVERYONE_DRAWN),
        members=dots(drawable(people).filter(their_word), MEMBERS_DRAWN),
        meals=usual_meals(own).to_dicts(),
        swaps=Advisor(home.path).swap(user=person["user_id"]).to_dicts(),
    )


def usual_meals(own: Diaries) -> pl.DataFrame:
    """The commonest words of a person's recent meals, with the foods that they log in each."""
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
    foods = FoodTable(own.builds).by_number(own.items[NUMBER].to_numpy(), own)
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
        usual.with_columns(name=described(own.builds, "meal"))
        .join(own_foods, on="word", how="left", maintain_order="left")
        .with_columns(pl.col("foods").fill_null([]))
        .sort(in_the_day, nulls_last=True, maintain_order=True)
    )
