"""The stored `advice_index`, loaded: the most eaten foods, from which all advice is drawn.

The models know a food by its position, which frames hold in the column `food`. An indexed food's
position is its row. The other foods of each word share one position, after those rows.
"""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.advice.dishes import ANY_MEAL, FOOD, served
from diet2vec_assets.advice.names import CLOSE_SCORE, ENOUGH_COVER, NameMatcher, with_terms
from diet2vec_assets.advice.roles import Roles
from diet2vec_assets.advice.tastes import Tastes
from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.diary.lookup import FoodTable, exact_match
from diet2vec_assets.diary.meals import Diaries, People
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.contents import has_alcohol
from diet2vec_assets.hierarchy.arrays import NO_WORD, Ints
from diet2vec_assets.stages.facts import WordFacts
from diet2vec_assets.store.builds import Builds

Key = str | int  # a food's id or name, or a person's id
FOODS, DISHES = "_indexed_foods", "_dishes"
NAMES_SUGGESTED = 5
SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def with_positions(rows: pl.DataFrame, indexed: pl.DataFrame) -> pl.DataFrame:
    """With `food`, from each row's NUMBER and `_centroid`. It is null for a food with no word."""
    row = pl.col(NUMBER).replace_strict(indexed[NUMBER], np.arange(len(indexed)), default=None)
    rest = pl.when(pl.col("_centroid") != NO_WORD).then(len(indexed) + pl.col("_centroid"))
    return rows.with_columns(food=pl.coalesce(row, rest).cast(pl.Int64))


def words_by_position(indexed: pl.DataFrame, builds: Builds) -> Ints:
    """The centroid of the food word at each position."""
    return np.append(indexed["_centroid"], np.arange(WordFacts.of(builds["food_words"]).words))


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


class Index:
    def __init__(self, builds: Builds) -> None:
        self.builds, stored = builds, builds["advice_index"].required()
        arrays = stored.model()
        self.foods = stored.read(FOODS).rechunk()
        self.roles = Roles(*(_restored(arrays, field.name) for field in fields(Roles)))
        self.tastes = Tastes(*(_restored(arrays, field.name) for field in fields(Tastes)))
        self.words = words_by_position(self.foods, builds)
        is_original = self.foods["original"].to_numpy() == np.arange(len(self.foods))
        self.is_offered = is_original & self.foods["is_plausible"].to_numpy()
        eaters = self.foods["people"].to_numpy()
        self.is_common = eaters >= np.median(eaters[is_original])
        people = pl.col("people") * is_original
        self._matcher = NameMatcher(self.foods.select(NUMBER, "food_name", "terms", "head", people))
        self._table = FoodTable(builds, keep=True)
        self._is_whole = self._table.size == len(self.foods)

    @cached_property
    def people(self) -> People:
        return People(self.builds)

    @cached_property
    def menu(self) -> pl.DataFrame:
        """One row for each food of each typical meal."""
        items = self.builds["advice_index"].read(DISHES)
        items = items.with_columns(pl.col("slot").fill_null(ANY_MEAL))
        return served(items.hstack(self.foods.select(FOOD)[items["food"]]))

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {number: row for row, number in enumerate(self.foods[NUMBER].to_list())}

    def take(self, numbers: Ints, own: Diaries | None = None) -> pl.DataFrame:
        """Any foods, in the order of their numbers. Outside the index, its columns are null."""
        rows = pl.Series([*map(self._rows.get, np.unique(numbers).tolist())], dtype=pl.UInt32)
        indexed = self.foods[rows]
        if not rows.null_count():
            return indexed.with_columns(food=rows.cast(pl.Int64))
        foods = self._table.by_number(numbers, own).with_columns(has_alcohol("serving_g"))
        return with_positions(foods.hstack(indexed.drop(foods.columns)), self.foods)

    def find(self, food: Key, own: pl.DataFrame | None = None) -> pl.DataFrame:
        """One food by its id or name. One person's `own` foods, however private, come first."""
        text = " ".join(str(food).split())
        number = None if own is None else _among_own(text, own)
        if number is None:
            number = exact_match(self.foods.lazy(), text)
        if number is None and not self._is_whole:
            number = exact_match(self._table.names, text)
        if number is None and (not isinstance(food, str) or text.isdecimal()):
            raise Refusal(f"There is no food with the id {text}. A name will do as well.")
        if number is None:
            number = self._loose_match(text)
        if own is not None and number in own[NUMBER]:
            return own.filter(pl.col(NUMBER) == number)
        return self.take(np.array([number]))

    def find_with_word(self, food: Key, own: pl.DataFrame | None = None) -> pl.DataFrame:
        found = self.find(food, own)
        if found["word"][0] is None:
            name = found["food_name"][0] or ""
            raise Refusal("This has no food word, so nothing is near it.", name)
        return found

    def _loose_match(self, text: str) -> int:
        ranked = self._matcher.ranked(text, None if self._is_whole else self._table.containing)
        if len(matches := ranked.filter(pl.col("cover") >= ENOUGH_COVER)):
            return int(matches[NUMBER][0])
        names = [*ranked["food_name"].head(3), *self._matcher.nearest_names(text, NAMES_SUGGESTED)]
        nearest = "; ".join(list(dict.fromkeys(names))[:NAMES_SUGGESTED])
        raise Refusal(f"There is no food like {text!r}. The nearest names are: {nearest}.")


def _among_own(text: str, own: pl.DataFrame) -> int | None:
    named = own.drop_nulls("food_name")
    if (number := exact_match(named.lazy(), text)) is not None:
        return number
    ranked = NameMatcher(with_terms(named.select(NUMBER, "food_name", people="times"))).ranked(text)
    return next(iter(ranked.filter(pl.col("score") > CLOSE_SCORE)[NUMBER]), None)
