"""The stored index, loaded. The shelf is the most eaten foods, from which all advice is drawn."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.advice.catalogue import Catalogue
from diet2vec_assets.advice.names import ENOUGH_COVER, MOST_CANDIDATES, Finder, with_terms
from diet2vec_assets.advice.roles import Roles
from diet2vec_assets.advice.stages import INDEX
from diet2vec_assets.advice.tastes import Tastes
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import NO_WORD, Ints
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build

SHELF, DISHES = "_shelf", "_dishes"
NAMES_SUGGESTED = 5
SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def placed(rows: pl.DataFrame, shelf: pl.DataFrame, words: Ints) -> pl.DataFrame:
    """With each row's place as `food`: on the shelf, or else that of the rest of its word."""
    on_shelf = pl.col(NUMBER).replace_strict(shelf[NUMBER], np.arange(len(shelf)), default=None)
    word = pl.lit(pl.Series(words, dtype=pl.Int64))
    rest = pl.when(word != NO_WORD).then(word + len(shelf))
    return rows.with_columns(food=pl.coalesce(on_shelf, rest).cast(pl.Int64))


def words_of_places(shelf: pl.DataFrame, words: int) -> Ints:
    return np.concatenate([shelf["_centroid"].to_numpy(), np.arange(words)])


def to_arrays(model: Roles | Tastes) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name, value in vars(model).items():
        if sparse.issparse(value):
            arrays |= {f"{name}.{part}": getattr(value.tocsr(), part) for part in SPARSE_PARTS}
        else:
            arrays[name] = value
    return arrays


def _restored(arrays: Mapping[str, Any], name: str) -> Any:
    if name in arrays:
        return arrays[name]
    *parts, shape = (arrays[f"{name}.{part}"] for part in SPARSE_PARTS)
    return sparse.csr_array(tuple(parts), tuple(shape))


class Shelf:
    def __init__(self, builds: Mapping[str, Build]) -> None:
        index = builds[INDEX]
        if index.report.skipped:
            raise Refusal(index.report.skipped)
        arrays = index.model()
        self.foods = index.read(SHELF).rechunk()
        self.dishes = index.read(DISHES)
        self.roles = Roles(*(_restored(arrays, field.name) for field in fields(Roles)))
        self.tastes = Tastes(*(_restored(arrays, field.name) for field in fields(Tastes)))
        self.words = words_of_places(self.foods, builds["food_words"].facts["words"])
        self.catalogue = Catalogue(builds)
        self.is_original = self.foods["original"].to_numpy() == np.arange(len(self.foods))
        people = pl.col("people") * self.is_original
        self._finder = Finder(self.foods.select(NUMBER, "food_name", "terms", "head", people))

    @cached_property
    def _lower_names(self) -> pl.Series:
        return self.foods["food_name"].str.to_lowercase()

    def take(self, numbers: Ints) -> pl.DataFrame:
        """Any foods with their usual `servings` and their place, in the order of their numbers."""
        wanted = pl.Series(numbers, dtype=pl.Int32).unique()
        rows = self.foods.filter(pl.col(NUMBER).is_in(wanted.implode()))
        if len(rows) < len(wanted):
            rest = wanted.filter(~wanted.is_in(rows[NUMBER].implode())).to_numpy()
            others = with_terms(self.catalogue.take(rest)).with_columns(servings=1.0)
            rows = pl.concat([rows, others], how="diagonal")
        return placed(rows, self.foods, rows["_centroid"].to_numpy()).sort(NUMBER)

    def find(self, food: str | int, own: pl.DataFrame | None = None) -> pl.DataFrame:
        """One food by its id or name. One person's `own` foods, however private, come first."""
        text = " ".join(str(food).split())
        number = None if own is None else _among_own(text, own)
        if number is None:
            number = self._exactly(text, by_name=isinstance(food, str))
        if number is None:
            number = self._loosely(text)
        return self.take(np.array([number]))

    def _exactly(self, text: str, *, by_name: bool) -> int | None:
        found = self.foods[NUMBER].filter(self.foods["food_id"] == text)
        if found.is_empty() and by_name:
            found = self.foods[NUMBER].filter(self._lower_names == text.lower())
        if found.is_empty() and self.catalogue.size > len(self.foods):
            found = self.catalogue.with_id(text)
        return None if found.is_empty() else int(found[0])

    def _loosely(self, text: str) -> int:
        ranked = self._finder.ranked(text, self._holding)
        exact = ranked.filter(pl.col("food_name").str.to_lowercase() == text.lower())
        matches = pl.concat([exact, ranked.filter(pl.col("cover") >= ENOUGH_COVER)])
        if len(matches):
            return int(matches[NUMBER][0])
        names = [*ranked["food_name"].head(3), *self._finder.nearest_names(text, NAMES_SUGGESTED)]
        nearest = "; ".join(list(dict.fromkeys(names))[:NAMES_SUGGESTED])
        raise Refusal(f"There is no food like {text!r}. The nearest names are: {nearest}.")

    def _holding(self, spellings: list[list[str]]) -> pl.DataFrame:
        if self.catalogue.size == len(self.foods) or not spellings:
            return self.foods.select(NUMBER, "food_name").clear()
        return self.catalogue.holding(spellings, MOST_CANDIDATES)


def _among_own(text: str, own: pl.DataFrame) -> int | None:
    named = own.drop_nulls("food_name")
    exact = named.filter(
        (pl.col("food_id") == text) | (pl.col("food_name").str.to_lowercase() == text.lower())
    )
    if len(exact):
        return int(exact[NUMBER][0])
    foods = named.select(NUMBER, "food_name", "terms", "head", people="times")
    ranked = Finder(foods).ranked(text, lambda _: foods.clear())
    close = ranked.filter(pl.col("cover") > 0.8, pl.col("score") > 4.8)
    return int(close[NUMBER][0]) if len(close) else None
