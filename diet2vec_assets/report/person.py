"""A printable page about one person. It is never stored in the home, and it has no script."""

import polars as pl

from diet2vec_assets.advice import Advisor
from diet2vec_assets.diary.diets import diets_with_words
from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.errors import Refusal, unknown_user
from diet2vec_assets.report.pages import render
from diet2vec_assets.report.triangle import EVERYONE_DRAWN, MEMBERS_DRAWN, dots, drawable
from diet2vec_assets.report.usual_meals import usual_meals
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.store.home import Home


def page(home: Home, user: str) -> str:
    builds = {name: build for name, build in home.published().items() if not build.report.skipped}
    if "diet_words" not in builds:
        raise Refusal("This home has no diary, so it has no people.")
    people = diets_with_words(builds)
    # A home of version 0.1 may hold 4 as 4.0.
    found = people.filter(tidy_ids(people["user_id"]) == user)
    if found.is_empty():
        raise unknown_user(user)
    person = found.row(0, named=True)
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
        meals=usual_meals(builds, person["user_id"]).to_dicts(),
        swaps=Advisor(home.path).swap(user=person["user_id"]).to_dicts(),
    )
