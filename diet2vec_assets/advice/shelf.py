"""The stored index, loaded. The shelf is the most eaten foods, from which all advice is drawn."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.advice import abstinence
from diet2vec_assets.advice.catalogue import Catalogue
from diet2vec_assets.advice.names import CLOSE_SCORE, ENOUGH_COVER, Finder, with_terms
from diet2vec_assets.advice.portions import is_alcoholic
from diet2vec_assets.advice.roles import Roles
from diet2vec_assets.advice.tastes import Tastes
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import NO_WORD, Ints
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build

SHELF, DISHES = "_shelf", "_dishes"
NAMES_SUGGESTED = 5
SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def flags() -> list[pl.Expr]:
    return [is_alcoholic().alias("is_alcoholic"), *abstinence.kinds()]


def _places(numbers: Ints, shelf: pl.DataFrame) -> Ints:
    """The row of each food on the shelf, or -1."""
    rows = np.zeros(max(numbers.max(initial=0), shelf[NUMBER].to_numpy().max()) + 1, np.int32)
    rows[shelf[NUMBER].to_numpy()] = np.arange(1, len(shelf) + 1)
    return np.asarray(rows[numbers] - 1)


def placed(rows: pl.DataFrame, shelf: pl.DataFrame, words: Ints) -> pl.DataFrame:
    """With each row's place as `food`: on the shelf, or else that of the rest of its word."""
    places = _places(rows[NUMBER].to_numpy(), shelf)
    food = pl.Series("food", np.where(places < 0, len(shelf) + words, places), pl.Int64)
    return rows.with_columns(food.scatter(np.flatnonzero(words == NO_WORD), None))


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
        index = builds["advice_index"]
        if index.report.skipped:
            raise Refusal(index.report.skipped)
        arrays = index.model()
        self.foods = index.read(SHELF).rechunk()
        self.dishes = index.read(DISHES)
        self.roles = Roles(*(_restored(arrays, field.name) for field in fields(Roles)))
        self.tastes = Tastes(*(_restored(arrays, field.name) for field in fields(Tastes)))
        self.words = words_of_places(self.foods, builds["food_words"].stored_facts["words"])
        self.catalogue = Catalogue(builds)
        is_original = self.foods["original"].to_numpy() == np.arange(len(self.foods))
        self.is_offered = is_original & self.foods["is_sound"].to_numpy()
        eaters = self.foods["people"].to_numpy()
        self.is_common = eaters >= np.median(eaters[is_original])
        people = pl.col("people") * is_original
        self._finder = Finder(self.foods.select(NUMBER, "food_name", "terms", "head", people))

    @cached_property
    def _lower_names(self) -> pl.Series:
        return self.foods["food_name"].str.to_lowercase()

    def take(self, numbers: Ints) -> pl.DataFrame:
        """Any foods, with their place, in the order of their numbers."""
        numbers = np.unique(numbers)
        places = _places(numbers, self.foods)
        if (places >= 0).all():
            rows = self.foods[places]
        else:
            rows = self.catalogue.take(numbers).with_columns(*flags())
            # What only the shelf knows is null for the others.
            index = pl.Series(places).replace(-1, None)
            rows = rows.hstack(self.foods.drop(rows.columns).select(pl.all().gather(index)))
        return placed(rows, self.foods, rows["_centroid"].to_numpy())

    def find(self, food: str | int, own: pl.DataFrame | None = None) -> pl.DataFrame:
        """One food by its id or name. One person's `own` foods, however private, come first."""
        text = " ".join(str(food).split())
        number = None if own is None else _among_own(text, own)
        if number is None:
            number = self._exactly(text)
        if number is None and (not isinstance(food, str) or text.isdecimal()):
            raise Refusal(f"There is no food with the id {text}. A name will do as well.")
        return self.take(np.array([self._loosely(text) if number is None else number]))

    def _exactly(self, text: str) -> int | None:
        found = self.foods[NUMBER].filter(self.foods["food_id"] == text)
        if found.is_empty():
            found = self.foods[NUMBER].filter(self._lower_names == text.lower())
        if found.is_empty() and self.catalogue.size > len(self.foods):
            found = self.catalogue.exactly(text)
        return None if found.is_empty() else int(found[0])

    def _loosely(self, text: str) -> int:
        is_whole = self.catalogue.size == len(self.foods)
        ranked = self._finder.ranked(text, None if is_whole else self.catalogue.holding)
        if len(matches := ranked.filter(pl.col("cover") >= ENOUGH_COVER)):
            return int(matches[NUMBER][0])
        names = [*ranked["food_name"].head(3), *self._finder.nearest_names(text, NAMES_SUGGESTED)]
        nearest = "; ".join(list(dict.fromkeys(names))[:NAMES_SUGGESTED])
        raise Refusal(f"There is no food like {text!r}. The nearest names are: {nearest}.")


def _among_own(text: str, own: pl.DataFrame) -> int | None:
    named = own.drop_nulls("food_name")
    exact = named.filter(
        (pl.col("food_id") == text) | (pl.col("food_name").str.to_lowercase() == text.lower())
    )
    if len(exact):
        return int(exact[NUMBER][0])
    foods = with_terms(named.select(NUMBER, "food_name", people="times"))
    ranked = Finder(foods).ranked(text)
    close = ranked.filter(pl.col("score") > CLOSE_SCORE)
    return int(close[NUMBER][0]) if len(close) else None
