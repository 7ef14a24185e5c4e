"""The Python API for advice."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from diet2vec_assets.advice import recommendations, swaps
from diet2vec_assets.advice.goals import FOR, HEALTHIER, Goal, parse_goal
from diet2vec_assets.advice.index import advice_index
from diet2vec_assets.advice.neighbours import SimilarFoods, SimilarMeals, SimilarPeople
from diet2vec_assets.advice.people import People
from diet2vec_assets.advice.shelf import Shelf
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.layout import NUTRIENTS, SLOTS
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.sources.frames import Tables
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.catalogue import integer_keys
from diet2vec_assets.store.home import Home, HomePath

if TYPE_CHECKING:
    from diet2vec_assets.advice.assignment import Assignment
    from diet2vec_assets.healthiness.scorer import Scorer

Key = str | int
PERCEPTION = "healthiness_model"

log = logging.getLogger("diet2vec")


class Advisor:
    """Look-ups on a built home. Open it once and keep it; open it again after a `run`.

    A food is given by its id or by a loose name. `for_food_name` says which one was taken.
    """

    def __init__(self, home: HomePath = None) -> None:
        self._home = Home(home)
        self._builds = ensure(self._home, [advice_index], "advice_index")
        self._shelf = Shelf(self._builds)

    def assign(self, paths: Tables, **reading: Any) -> "Assignment":
        """Words for new files. `reading` takes `columns`, `date_order` and `decimal`."""
        from diet2vec_assets.advice.assignment import assign

        return assign(paths, home=self._home.path, **reading)

    def food(self, food: Key, *, user: Key | None = None) -> pl.DataFrame:
        """The one food that this id or name is taken to mean, with a serving's nutrients."""
        own = None if user is None else self._people.person(user, self._shelf).foods
        found = self._shelf.find(food, own)
        return self._shown(found.select("food_id", "food_name", "word", "serving_g", *NUTRIENTS))

    def similar(self, food: Key, *, count: int = 10) -> pl.DataFrame:
        """The foods nearest in name and in nutrients per calorie."""
        return self._shown(self._similar_foods.to(_worded(self._shelf.find(food)), _checked(count)))

    def similar_meals(self, foods: Sequence[Key], *, count: int = 10) -> pl.DataFrame:
        """The typical meals nearest to a meal of these foods."""
        foods = [foods] if isinstance(foods, str) else foods
        if not foods:
            raise Refusal("Name at least one food of the meal.")
        found = pl.concat(
            _worded(self._shelf.find(food)).select("food_name", "food", "_centroid")
            for food in foods
        )
        return self._shown(self._similar_meals.to(found, _checked(count)), "meal")

    def similar_users(self, user: Key, *, count: int = 10) -> pl.DataFrame:
        """The people whose diet vectors are nearest."""
        return self._shown(self._similar_people.to(self._people.row(user), _checked(count)), "diet")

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
        goals = self._goals([goal] if isinstance(goal, str) else goal)
        rows = self._shown(self._swaps(food, user, goals, _checked(count)))
        return self._with_perception(rows) if perceived else rows

    def recommend(self, user: Key, slot: str | None = None, *, count: int = 4) -> pl.DataFrame:
        """`count` meals for this slot, or for each, half `familiar` and half `new`."""
        person, menu, count = self._people.person(user, self._shelf), self._menu, _checked(count)
        familiar = recommendations.familiar(person, count)
        if slot is not None:
            wanted = pl.col("slot") == _slot(slot)
            familiar, menu = familiar.filter(wanted), menu.filter(wanted)
        new = recommendations.new(self._shelf, menu, person, count)
        return self._shown(recommendations.mixed(familiar, new, count), "meal")

    def _swaps(
        self, food: Key | None, user: Key | None, goals: list[Goal], count: int
    ) -> pl.DataFrame:
        person = None if user is None else self._people.person(user, self._shelf)
        if food is None:
            if person is None:
                raise Refusal("Name a food to swap, or a user whose foods to go through.")
            goals = goals or ([] if self._unknown_nutrients(HEALTHIER) else [HEALTHIER])
            return swaps.for_person(self._shelf, person, goals, count)
        found = _worded(self._shelf.find(food, person.foods if person else None))
        for aim in goals:
            if lacking := [name for name in aim.needs if found[name][0] is None]:
                name = found["food_name"][0]
                raise Refusal(f"Its {lacking[0]} is unknown, so no swap can improve on it.", name)
        if person and len(own := person.foods.filter(pl.col(NUMBER) == found[NUMBER][0])):
            found = own
        return swaps.for_food(self._shelf, found, goals, person, count)

    @cached_property
    def _people(self) -> People:
        return People(self._builds)

    @cached_property
    def _menu(self) -> pl.DataFrame:
        return recommendations.menu(self._shelf)

    @cached_property
    def _similar_foods(self) -> SimilarFoods:
        return SimilarFoods(self._shelf.foods, self._builds["food_centroids"])

    @cached_property
    def _similar_meals(self) -> SimilarMeals:
        return SimilarMeals(self._menu, self._builds)

    @cached_property
    def _similar_people(self) -> SimilarPeople:
        return SimilarPeople(self._builds)

    @cached_property
    def _scorer(self) -> "Scorer | None":
        from diet2vec_assets.healthiness.scorer import Scorer, healthiness_model

        try:
            builds = ensure(self._home, [healthiness_model], PERCEPTION)
            return Scorer.load(builds[PERCEPTION], self._home.path)
        except (Refusal, OSError) as error:
            log.warning("Perceived healthiness is left out. %s", error)
            return None

    def _with_perception(self, rows: pl.DataFrame) -> pl.DataFrame:
        if rows.is_empty() or self._scorer is None:
            unknown = pl.lit(None, pl.Float64)
            source = pl.lit(None, pl.String)
            return rows.with_columns(
                perceived=unknown, for_perceived=unknown, ratings_source=source
            )
        ours, theirs = (self._scorer.score(rows[f"{p}food_name"].to_list()) for p in ("", FOR))
        return rows.with_columns(
            ours["perceived"], theirs["perceived"].alias(f"{FOR}perceived"), ours["ratings_source"]
        )

    def _unknown_nutrients(self, goal: Goal) -> list[str]:
        return [
            name
            for name in goal.needs
            if name not in self._builds["foods"].stored_facts["nutrients"]
        ]

    def _goals(self, names: Sequence[str]) -> list[Goal]:
        goals = list(dict.fromkeys(map(parse_goal, names)))
        for goal in goals:
            if unknown := self._unknown_nutrients(goal):
                raise Refusal(f"No food here has {', '.join(unknown)}, which {goal.name} needs.")
        return goals

    def _shown(self, rows: pl.DataFrame, level: str = "") -> pl.DataFrame:
        """With ids in their input's type, and the name of each `word` of this level."""
        integers = integer_keys(self._builds)
        rows = rows.cast({c: pl.Int64 for c in rows.columns if c.removeprefix(FOR) in integers})
        if "foods" in rows and "food_id" in integers:
            food = pl.element().struct.with_fields(pl.field("food_id").cast(pl.Int64))
            rows = rows.with_columns(pl.col("foods").list.eval(food))
        if not level:
            return rows
        names = self._builds[f"{level}_words"].read(
            f"{level}_word_profiles", columns=["word", "name"]
        )
        named = pl.col("word").replace_strict(*names, return_dtype=pl.String).alias("word_name")
        return rows.insert_column(rows.get_column_index("word") + 1, named)


def _checked(count: int) -> int:
    if count < 1:
        raise Refusal("The count must be at least 1.")
    return count


def _worded(food: pl.DataFrame) -> pl.DataFrame:
    if food["word"][0] is None:
        raise Refusal("This has no food word, so nothing is near it.", food["food_name"][0] or "")
    return food


def _slot(label: str) -> str:
    slot: str | None = slots(pl.Series([label]), pl.Series([None], dtype=pl.Time))[0]
    if slot is None:
        raise Refusal(f"There is no meal slot {label!r}. The slots are: {', '.join(SLOTS)}.")
    return slot
