"""The people of a home, and what one of them has eaten lately."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.advice import diary
from diet2vec_assets.advice.abstinence import avoided
from diet2vec_assets.advice.shelf import Shelf
from diet2vec_assets.advice.tastes import daily_rates
from diet2vec_assets.errors import Refusal, unknown_user
from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build

LIKING = (-4, 1)  # the range of its log: a dislike weighs heavily, but a liking only nudges
RARE = 2e-3  # a daily rate under which a ratio of rates is noise


@dataclass(frozen=True)
class Person:
    meals: pl.DataFrame
    items: pl.DataFrame  # each food of each meal
    entries: pl.DataFrame  # each entry's `servings`
    foods: pl.DataFrame  # the most eaten first, with their `times` and their usual `servings`
    days: int
    expected: Floats  # by place on the shelf: the share of days on which they will eat it
    liking: Floats  # by place: the log of how much more than others they will eat of its word


class People:
    def __init__(self, builds: Mapping[str, Build]) -> None:
        self._builds, diets = builds, builds["diets"]
        if diets.report.skipped:
            raise Refusal(f"This home has no people. {diets.report.skipped}")
        self._all = pl.concat(
            diets.read("diets", bucket, ["user_id", "last_date"]).with_columns(
                bucket=pl.lit(bucket)
            )
            for bucket in diets.shards["diets"]
        )

    def row(self, user: str | int) -> int:
        """A person's row in every table of diets."""
        if (row := self._all["user_id"].index_of(str(user))) is not None:
            return row
        raise unknown_user(user)

    def person(self, user: str | int, shelf: Shelf) -> Person:
        user, last, bucket = self._all.row(self.row(user))
        meals, amounts = diary.of_person(self._builds, str(user), bucket, last)
        items = diary.items_of(meals)
        foods = shelf.take(items[NUMBER].to_numpy())
        entries = diary.in_servings(amounts, foods)
        habits = entries.group_by(NUMBER).agg(
            pl.col("servings").quantile(0.5, "lower"), times=pl.len()
        )
        items = items.join(foods.select(NUMBER, "food"), on=NUMBER, maintain_order="left")
        rates = daily_rates(items, "person", (1, len(shelf.words)))
        expected = shelf.tastes.predict(rates)[0]
        theirs, everyone = (np.bincount(shelf.words, r) for r in (expected, shelf.tastes.average))
        liking = np.log((theirs.clip(0) + RARE) / (everyone + RARE)).clip(*LIKING)
        liking = liking[shelf.words]
        foods = foods.drop("servings").join(habits, on=NUMBER)
        foods = foods.sort("times", NUMBER, descending=True)
        days = meals.select("date", "day").n_unique()
        for kind in avoided(foods, days):
            liking[shelf.foods[kind].arg_true()] = -np.inf
        return Person(meals, items, entries, foods, days, expected.clip(0), liking)
