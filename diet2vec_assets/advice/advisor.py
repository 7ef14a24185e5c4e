"""The Python API for advice."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from diet2vec_assets.advice import swaps
from diet2vec_assets.advice.eaters import read_eater
from diet2vec_assets.advice.goals import FOR
from diet2vec_assets.advice.index import Index, Key
from diet2vec_assets.advice.indexing import advice_index
from diet2vec_assets.advice.neighbours import FOOD_COLUMNS, Neighbours
from diet2vec_assets.advice.recommendations import recommend
from diet2vec_assets.diary.following import Follower
from diet2vec_assets.diary.words import described
from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.sources.frames import Tables
from diet2vec_assets.store.builds import Builds
from diet2vec_assets.store.catalogue import integer_keys
from diet2vec_assets.store.home import Busy, Home, HomePath

# These are slow to import, and most look-ups need neither.
if TYPE_CHECKING:
    from diet2vec_assets.advice.assignment import Assignment
    from diet2vec_assets.healthiness.assets import Scorer

PERCEPTION = "healthiness_model"


class Advisor:
    """Look-ups on a built home. Keep it open: each answer comes from the newest results.

    A food is given by its id or by a loose name. `for_food_name` says which one was taken.
    """

    def __init__(self, home: HomePath = None) -> None:
        self._follower = Follower(Home(home), _Loaded)

    def assign(self, paths: Tables, **reading: Any) -> "Assignment":
        """Words for files or frames. `reading` takes `columns`, `date_order` and `decimal`."""
        from diet2vec_assets.advice.assignment import assign

        return self._follower.answer(lambda now: assign(paths, home=now.home.path, **reading))

    def food(self, food: Key, *, user: Key | None = None) -> pl.DataFrame:
        """The one food that this id or name is taken to mean, with a serving's nutrients."""

        def find(now: _Loaded) -> pl.DataFrame:
            own = None if user is None else read_eater(now.index, user).foods
            return now.index.find(food, own).select(FOOD_COLUMNS)

        return self._answer(find)

    def similar(self, food: Key, *, count: int = 10) -> pl.DataFrame:
        """The foods nearest in name and in nutrients per calorie."""
        return self._answer(lambda now: now.neighbours.foods(food, count), count)

    def similar_meals(self, foods: Sequence[Key], *, count: int = 10) -> pl.DataFrame:
        """The typical meals nearest to a meal of these foods."""
        names = [foods] if isinstance(foods, str) else [*foods]
        return self._answer(lambda now: now.neighbours.meals(names, count), count, "meal")

    def similar_users(self, user: Key, *, count: int = 10) -> pl.DataFrame:
        """The people whose diet vectors are nearest."""
        return self._answer(lambda now: now.neighbours.people(user, count), count, "diet")

    def swap(
        self,
        food: Key | None = None,
        *,
        user: Key | None = None,
        goal: str | Sequence[str] = (),
        count: int = 5,
        perceived: bool = False,
    ) -> pl.DataFrame:
        """Substitutes, with the nutrients of their portion and the change in each.

        With a `food`, its best substitutes, suited to the `user` if there is one. With only a
        `user`, one swap for each of the foods that they eat most, from the one that matters most;
        the goal is then "healthier" unless another is given. Every swap meets every goal.

        "Healthier" is by nutrients alone. `perceived` adds how healthy people think both foods
        are, which plays no part in the choice. It downloads a model once, and is null if that
        fails.
        """
        goals = [goal] if isinstance(goal, str) else goal

        def find(now: _Loaded) -> pl.DataFrame:
            rows = swaps.swap(now.index, food, user, goals, count)
            return now.with_perception(rows) if perceived else rows

        return self._answer(find, count)

    def recommend(self, user: Key, slot: str | None = None, *, count: int = 4) -> pl.DataFrame:
        """`count` meals for this slot, or for each, half `familiar` and half `new`."""
        return self._answer(lambda now: recommend(now.index, user, slot, count), count, "meal")

    def _answer(
        self, question: Callable[["_Loaded"], pl.DataFrame], count: int = 1, level: str = ""
    ) -> pl.DataFrame:
        if count < 1:
            raise Refusal("The count must be at least 1.")
        return self._follower.answer(lambda now: now.shown(question(now), level))


class _Loaded:
    """All that look-ups keep in memory of one set of builds."""

    def __init__(self, home: Home) -> None:
        self.home, self.index = home, Index(_with_index(home))
        self.neighbours = Neighbours(self.index)
        self._integers = integer_keys(self.index.builds)

    def shown(self, rows: pl.DataFrame, level: str) -> pl.DataFrame:
        """With ids in their input's type, and the name of each `word` of this level."""
        integers = [name for name in rows.columns if name.removeprefix(FOR) in self._integers]
        rows = rows.cast(dict.fromkeys(integers, pl.Int64))
        if "foods" in rows and "food_id" in self._integers:
            food = pl.element().struct.with_fields(pl.field("food_id").cast(pl.Int64))
            rows = rows.with_columns(pl.col("foods").list.eval(food))
        if level:
            names = described(self.index.builds, level).alias("word_name")
            rows.insert_column(rows.get_column_index("word") + 1, names)
        return rows

    @cached_property
    def _scorer(self) -> "Scorer | None":
        from diet2vec_assets.healthiness.assets import Scorer, healthiness_model

        try:
            builds = ensure(self.home, [healthiness_model], PERCEPTION)
            return Scorer.load(builds[PERCEPTION], self.home.path)
        except (Refusal, OSError) as error:
            log.warning("Perceived healthiness is left out. %s", error)
            return None

    def with_perception(self, rows: pl.DataFrame) -> pl.DataFrame:
        if rows.is_empty() or self._scorer is None:
            unknown, source = pl.lit(None, pl.Float64), pl.lit(None, pl.String)
            return rows.with_columns(
                perceived=unknown, for_perceived=unknown, ratings_source=source
            )
        ours, theirs = (self._scorer.score(rows[f"{p}food_name"].to_list()) for p in ("", FOR))
        return rows.with_columns(
            ours["perceived"], theirs["perceived"].alias(f"{FOR}perceived"), ours["ratings_source"]
        )


def _with_index(home: Home) -> Builds:
    """While another process has the home, it takes the published index, or waits for one."""
    while True:
        try:
            return ensure(home, [advice_index], advice_index.name)
        except Busy:
            index = (builds := home.published()).get(advice_index.name)
            if index and index.made_with.revision == advice_index.revision:
                return builds
