"""What every kind of vectors offers, and the kind that has one vector a word."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np

from diet2vec_assets.hierarchy.arrays import Floats, unit

LONGEST_NAME = 300  # characters; the rest is not read
FILLERS = frozenset({"a", "an", "and", "the", "of", "or", "in", "on", "to", "as", "for", "with"})


class Vectors(Protocol):
    def embed(self, names: Sequence[str], food_words: Collection[str]) -> Floats:
        """A unit-length row for each name, or zeros if it has no known word.

        `food_words` are the words of the rated foods.
        """

    def common_words(self, count: int) -> list[str]: ...


def words_of(name: str) -> list[str]:
    """In lower case, without accents, numbers or single letters."""
    letters = unicodedata.normalize("NFKD", name[:LONGEST_NAME].casefold())
    return re.findall(r"[^\W\d_]{2,}", "".join(c for c in letters if not unicodedata.combining(c)))


def vocabulary_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset(word for name in names for word in words_of(name))


def is_ordinary(word: str) -> bool:
    return re.fullmatch("[a-z]{3,}", word) is not None


@dataclass(frozen=True)
class WordVectors:
    """A name takes its phrase's vector where there is one, and otherwise the mean of its words'."""

    find: Callable[[str], Floats | None]
    size: int
    by_frequency: Callable[[], Iterable[str]]

    def embed(self, names: Sequence[str], food_words: Collection[str]) -> Floats:
        rows = np.zeros((len(names), self.size), np.float32)
        for row, name in zip(rows, names, strict=True):
            words = words_of(name)
            phrase = self._in_any_case("_".join(words)) if len(words) > 1 else None
            parts = (self._in_any_case(word) for word in words if word not in FILLERS)
            for vector in parts if phrase is None else [phrase]:
                if vector is not None:
                    row += unit(vector[None])[0]
        return unit(rows)

    def _in_any_case(self, word: str) -> Floats | None:
        vector = self.find(word)
        return self.find(word.title()) if vector is None else vector

    def common_words(self, count: int) -> list[str]:
        return list(islice(filter(is_ordinary, self.by_frequency()), count))
