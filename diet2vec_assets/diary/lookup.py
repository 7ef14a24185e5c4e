"""Find foods, meals and people, with their words and vectors.

Most look-ups need no stage of the hierarchy, so only the functions that do import one.
"""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl

from diet2vec_assets.diary.foods import NUMBER, public
from diet2vec_assets.diary.meals import Diaries
from diet2vec_assets.hierarchy.arrays import Floats, Ints, flatten, offsets
from diet2vec_assets.stages import aligned, vectors
from diet2vec_assets.stages.facts import WordFacts
from diet2vec_assets.store.builds import Builds

MOST_FOODS_HELD = 1_000_000  # a larger table is scanned for the few rows that are wanted
STORED_VECTOR = pl.selectors.by_name("unknown") | vectors.DIMENSIONS


class FoodTable:
    """A home's foods. With `keep`, they stay in memory, which is quicker from the second use on."""

    def __init__(self, builds: Builds, *, keep: bool = False) -> None:
        self._builds = builds
        self.size: int = builds["foods"].total("foods")
        self._keep = keep and self.size <= MOST_FOODS_HELD

    def by_number(self, numbers: Ints, own: Diaries | None = None) -> pl.DataFrame:
        """These foods in the order of their numbers, each with its `word` and `vector`.

        A private name and id are null, unless the food is in one person's `own` diary.
        """
        if self._keep:
            rows = self._all[np.searchsorted(self._all[NUMBER].to_numpy(), np.unique(numbers))]
        else:
            rows = self._read(pl.col(NUMBER).is_in(pl.Series(numbers, dtype=pl.Int32).implode()))
        shown = pl.col("public")
        if own and own.is_one_person:
            shown |= pl.col(NUMBER).is_in(own.items[NUMBER].implode())
        rows = rows.with_columns(pl.when(shown).then(pl.col("food_id", "food_name")))
        return _with_vector(rows.drop("public"))

    def containing(self, spellings: list[list[str]], count: int) -> pl.DataFrame:
        """The shortest public names with a spelling of each stem, or of as many as any has."""
        found = self.names.select(NUMBER, "food_name")
        for near in sorted(spellings, key=lambda near: -max(map(len, near))):
            begins = (re.escape(stem.removesuffix("y")) for stem in near)  # "berry" in "berries"
            holds = pl.col("food_name").str.contains(f"(?i){'|'.join(begins)}")
            if len(narrower := found.filter(holds).collect()):
                found = narrower.lazy()
        length = pl.col("food_name").str.len_bytes()
        shortest = found.drop_nulls().bottom_k(count, by=[length, NUMBER])
        return shortest.collect().sort(length, NUMBER)

    @cached_property
    def names(self) -> pl.LazyFrame:
        """The number, id and name of each public food."""
        names = public(self._builds).select(NUMBER, "food_id", "food_name")
        return names.collect().lazy() if self._keep else names

    @cached_property
    def _all(self) -> pl.DataFrame:
        return self._read(pl.lit(True))

    def _read(self, which: pl.Expr) -> pl.DataFrame:
        tables: dict[str, aligned.Columns] = {
            "foods": [pl.exclude("category", "listed")],
            "food_words": ["word", "_centroid"],
            "food_vectors": [STORED_VECTOR],
        }
        return aligned.rows(self._builds, None, which, **tables).rechunk()


def exact_match(foods: pl.LazyFrame, text: str) -> int | None:
    """The number of the food with this id, or else of the first with this name in any case."""
    name = pl.col("food_name")
    by_id = foods.filter(pl.col("food_id") == text)
    as_long = foods.filter(name.str.len_bytes() == len(text.encode()))
    by_name = as_long.collect().lazy().filter(name.str.to_lowercase() == text.lower())
    return next(iter(pl.concat([by_id, by_name]).select(NUMBER).collect()[NUMBER]), None)


def centroid_of_food(builds: Builds) -> Ints:
    """By food number, the index of its word's centroid, or NO_WORD."""
    from diet2vec_assets.stages import meal_vectors

    return meal_vectors.centroid_of_food(builds["food_words"])


def meal_encoder(builds: Builds) -> Callable[[pl.Series], Floats]:
    """A function that gives meals their vectors, from the list of each one's food `_centroid`s."""
    from diet2vec_assets.hierarchy.bags import word_sets
    from diet2vec_assets.hierarchy.meals import MealEncoder

    encoder = MealEncoder(**builds["meal_encoder"].required("This home has no meals.").model())
    words = WordFacts.of(builds["food_words"]).words
    return lambda meals: encoder.encode(word_sets(offsets(meals), flatten(meals).to_numpy(), words))


def people_with_vectors(builds: Builds) -> pl.DataFrame:
    """One row a person, with their diet `word` and `vector`."""
    words, everyone = ["user_id", "word"], pl.lit(True)
    rows = aligned.rows(builds, None, everyone, diet_words=words, diet_vectors=[STORED_VECTOR])
    return _with_vector(rows)


def _with_vector(rows: pl.DataFrame) -> pl.DataFrame:
    """One array in place of the stored columns. It has NaN in unknown dimensions."""
    return rows.drop(STORED_VECTOR).with_columns(pl.Series("vector", vectors.with_gaps(rows)))
