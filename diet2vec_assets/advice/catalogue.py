"""Any food of a home, with its nutrients, word and vector."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Ints
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build

MOST_FOODS_HELD = 1_000_000  # a larger table is scanned for the few rows that are wanted


class Catalogue:
    def __init__(self, builds: Mapping[str, Build]) -> None:
        self._builds = builds
        self.size: int = builds["foods"].total("foods")

    def _scans(self) -> list[pl.LazyFrame]:
        return [
            self._builds["foods"].scan("foods").drop("category", "listed"),
            self._builds["food_words"].scan("food_words").select(NUMBER, "word", "_centroid"),
            self._builds["food_vectors"].scan("food_vectors").drop("food_id"),
        ]

    @cached_property
    def _held(self) -> pl.DataFrame:
        return _side_by_side(self._scans())

    @cached_property
    def _names(self) -> pl.LazyFrame:
        """The foods whose names anyone may see."""
        shown = self._builds["foods"].scan("foods").filter("public")
        shown = shown.select(NUMBER, "food_id", "food_name")
        return shown if self.size > MOST_FOODS_HELD else shown.collect().lazy()

    def exactly(self, text: str) -> pl.Series:
        """The numbers of the food with this id, and then of those with this name."""
        name = pl.col("food_name")
        as_long = self._names.filter(name.str.len_bytes() == len(text.encode()))
        by_id, as_long_names = pl.collect_all(
            [
                self._names.filter(pl.col("food_id") == text).select(NUMBER),
                as_long.select(NUMBER, "food_name"),
            ]
        )
        named = as_long_names.filter(name.str.to_lowercase() == text.lower())
        return by_id[NUMBER].append(named[NUMBER])

    def holding(self, spellings: list[list[str]], count: int) -> pl.DataFrame:
        """The shortest names that hold a spelling of each stem, or of as many as any does."""
        found = self._names.select(NUMBER, "food_name")
        for near in sorted(spellings, key=lambda near: -max(map(len, near))):
            begins = (re.escape(stem.removesuffix("y")) for stem in near)  # "berry" in "berries"
            holds = pl.col("food_name").str.contains(f"(?i){'|'.join(begins)}")
            if len(narrower := found.filter(holds).collect()):
                found = narrower.lazy()
        length = pl.col("food_name").str.len_bytes()
        shortest = found.drop_nulls().bottom_k(count, by=[length, NUMBER])
        return shortest.collect().sort(length, NUMBER)

    def read(self, numbers: Ints) -> pl.DataFrame:
        """These foods from the disk, in the order of their numbers."""
        wanted = pl.col(NUMBER).is_in(pl.Series(numbers, dtype=pl.Int32).implode())
        return _side_by_side([scan.filter(wanted) for scan in self._scans()])

    def take(self, numbers: Ints) -> pl.DataFrame:
        """Like `read`, but quicker from the second time on."""
        if self.size > MOST_FOODS_HELD:
            return self.read(numbers)
        return self._held[np.searchsorted(self._held[NUMBER].to_numpy(), np.unique(numbers))]


def _side_by_side(scans: list[pl.LazyFrame]) -> pl.DataFrame:
    """Every table of foods has its rows in the same order."""
    first, *others = pl.collect_all(scans)
    return first.hstack([column for frame in others for column in frame.drop(NUMBER)]).rechunk()
