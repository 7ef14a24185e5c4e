"""What can be said of each person's diary."""

from collections.abc import Iterable
from datetime import date
from functools import partial

import polars as pl

from diet2vec_assets.diary.foods import NUMBER, public
from diet2vec_assets.diary.people import diet_words
from diet2vec_assets.diary.totals import DiaryPart, over_diaries
from diet2vec_assets.diary.words import described
from diet2vec_assets.foods.terms import QUICK_ADD
from diet2vec_assets.outcomes import timeline
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.store.builds import Build, Report

LEAST_KCAL_OF_A_FAVOURITE = 20  # or it would be water for almost everyone
LEAST_TIMES_FOR_A_FAVOURITE = 2
AVERAGES = ("calories", "protein_g", "fiber_g")


def _with_names(step: Step, facts: pl.DataFrame) -> pl.DataFrame:
    of_diet_word = partial(described, step.inputs, "diet", "diet_word")
    return facts.with_columns(
        diet_name=of_diet_word("name"),
        diet_people=of_diet_word("size"),
        diet_meal=of_diet_word(pl.col("top_meals").list.first()),
        favourite_meal=described(step.inputs, "meal", "_meal_word"),
    )


def _relabel(step: Step, previous: Build) -> Report:
    step.draft.write("diary_facts", _with_names(step, previous.read("diary_facts")))
    return previous.report


@asset(
    "outcomes",
    inputs=("foods", "meals", "meal_words", "diets", "diet_words"),
    revision=2,
    shows_names=True,
    relabel=_relabel,
)
def diary_facts(step: Step) -> Report:
    """One row a person, with what a support message may say of their diary."""
    # Staff read messages too, so even a person's own private names stay out.
    nameable = public(step.inputs).filter(
        ~pl.col("food_name").str.contains(QUICK_ADD),
        (pl.col("calories") >= LEAST_KCAL_OF_A_FAVOURITE).fill_null(True),
    )
    span = timeline.span(step["meals"].scan("days"))
    foods = nameable.select(NUMBER, food=NUMBER).collect()
    diaries = pl.concat(over_diaries(step, partial(_summarise, span and span[1]), foods))
    favourites = nameable.filter(pl.col(NUMBER).is_in(diaries["food"].drop_nulls().implode()))
    names = favourites.select(food=NUMBER, favourite_food="food_name").collect()
    facts = diet_words(step.inputs).rename({"word": "diet_word"})
    facts = facts.join(diaries, on="user_id", how="left").join(names, on="food", how="left")
    facts = _with_names(step, facts).select(
        "user_id", "^diet_.*$", pl.exclude("user_id", "^diet_.*$", "food")
    )
    averages = step["diets"].scan("diets").select("user_id", *AVERAGES).collect()
    step.draft.write("diary_facts", facts.join(averages, on="user_id", how="left").sort("user_id"))
    return Report(figures={"rows": len(facts)})


def _summarise(today: date | None, diaries: DiaryPart) -> pl.DataFrame:
    days = diaries.days().select("user_id", "date").collect()
    facts = timeline.habits(days.lazy(), today).drop("share_of_days_logged")
    for part in (
        longest_streaks(days),
        _favourites(diaries.entries(), "food").rename({"times": "favourite_food_times"}),
        _favourites(diaries.meals(), "word").select("user_id", _meal_word="word"),
    ):
        facts = facts.join(part, on="user_id", how="left")
    return facts


def _favourites(batches: Iterable[pl.DataFrame], item: str) -> pl.DataFrame:
    return (
        pl.concat(rows.drop_nulls().group_by("user_id", item).len("times") for rows in batches)
        .group_by("user_id", item)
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
