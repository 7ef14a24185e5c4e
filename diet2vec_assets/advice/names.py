"""Find a food by a loose or misspelled name, and tell when two names are of one food."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import permutations

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from diet2vec_assets.foods.terms import BRAND, compound_parts, corrections, is_typo, stemmed

ENOUGH_COVER = 0.5
MISSPELLED, BEGUN = 0.85, 0.7  # what such a term counts for, beside an exact one
# Stems that say little about which food is meant.
FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an and as at for from in of on or the to with some ns nfs type made cooking plain "
        "regular raw cooked fresh generic homemade g oz ml cup glass bowl serving piece slice",
    )
)
FILLER_WEIGHT = 0.1
CLOSE_SCORE = 4.8  # every term is there, though it may be misspelled
MOST_CANDIDATES = 80
MOST_TERMS = 12
# Stems that name one food on the two sides of the Atlantic, or in speech and in a code list.
SYNONYMS = (
    "ketchup catsup, coke cola, donut doughnut, porridge oatmeal, crisp chip, prawn shrimp, "
    "aubergine eggplant, courgette zucchini, rocket arugula, coriander cilantro, mayo mayonnaise"
)
SAME = {a: b for pair in SYNONYMS.split(", ") for a, b in permutations(pair.split())}


def with_terms(foods: pl.DataFrame) -> pl.DataFrame:
    """With the stems of each `food_name`: all its `terms`, and the `head` before any comma."""
    name = pl.col("food_name")
    head = name.str.replace(BRAND, "$1").str.extract(r"^\W*([^,(]*)")
    return foods.with_columns(terms=stemmed(name).list.join(" "), head=stemmed(head).list.join(" "))


def _holds(terms: Sequence[str], wanted: Sequence[str]) -> bool:
    return bool(wanted) and all(
        term in terms or (len(term) > 3 and any(is_typo(term, other) for other in terms))
        for term in wanted
    )


def are_variants(head: str, other: str) -> bool:
    """Whether one head is within the other, as "milk" is in "skim milk"."""
    ours, theirs = head.split(), other.split()
    return _holds(ours, theirs) or _holds(theirs, ours)


def shared_terms(head: str, other: str) -> int:
    return sum(_holds(other.split(), [term]) for term in head.split() if term not in FILLER)


class NameMatcher:
    def __init__(self, foods: pl.DataFrame) -> None:
        """`foods` has `food_name`, `terms`, `head` and `people`, and the most eaten come first."""
        self._foods = foods

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        """The foods that have each term."""
        terms = self._foods.select(term=pl.col("terms").str.split(" ")).with_row_index("row")
        return dict(terms.explode("term", empty_as_null=False).group_by("term").agg("row").rows())

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self._rows)

    def spellings(self, text: str) -> dict[str, dict[str, float]]:
        """For each term of a text, the known terms that it may mean, and what each counts for."""
        terms = pl.select(stemmed(pl.lit(text))).item().to_list()
        found: dict[str, dict[str, float]] = {}
        for term in terms[:MOST_TERMS]:
            near = self._near(term) | ({SAME[term]: MISSPELLED} if term in SAME else {})
            parts = [] if near else compound_parts(term, self._rows.__contains__, shortest=3)
            found |= {part: {part: 1.0} for part in parts} or {term: near | {term: 1.0}}
        return found

    def _near(self, term: str) -> dict[str, float]:
        if len(term) < 3:
            return {}
        typos = dict.fromkeys(corrections(term, self._vocabulary), MISSPELLED)
        if typos or len(term) < 4:
            return typos
        return {other: BEGUN for other in self._vocabulary if other.startswith(term)}

    def ranked(
        self, text: str, others: Callable[[list[list[str]], int], pl.DataFrame] | None = None
    ) -> pl.DataFrame:
        """Foods from the best match on, with the share of the text that each has in `cover`.

        If none has every term, `others` gives more foods, for the spellings of each term.
        """
        spellings = self.spellings(text)
        telling = [list(near) for term, near in spellings.items() if term not in FILLER]
        hits = np.zeros(len(self._foods))
        for term, near in spellings.items():
            rows = [row for other in near for row in self._rows.get(other, [])]
            hits[rows] += FILLER_WEIGHT / MOST_TERMS if term in FILLER else 1
        best = np.flatnonzero(hits)
        foods = self._foods[best[np.argsort(-hits[best], stable=True)[:MOST_CANDIDATES]]]
        if others and hits.max(initial=0) < len(telling):
            further = with_terms(others(telling, MOST_CANDIDATES)).with_columns(people=0)
            foods = pl.concat([foods, further], how="diagonal_relaxed")
        scores = [_match(spellings, *row) for row in foods.select("terms", "head", "people").rows()]
        scored = pl.DataFrame(scores, {"score": pl.Float64, "cover": pl.Float64}, orient="row")
        return foods.hstack(scored).sort("score", descending=True, maintain_order=True)

    def nearest_names(self, text: str, count: int) -> list[str]:
        names = self._foods["food_name"].unique(maintain_order=True).to_list()
        near = process.extract(text, names, scorer=fuzz.QRatio, processor=str.lower, limit=count)
        return [name for name, *_ in near]


def _match(
    spellings: dict[str, dict[str, float]], terms: str, head: str, people: int
) -> tuple[float, float]:
    have, leading = set(terms.split()), set(head.split()) - FILLER
    weights = [FILLER_WEIGHT if term in FILLER else 1 for term in spellings]
    found = [max((near.get(term, 0) for term in have), default=0) for near in spellings.values()]
    cover = sum(map(math.prod, zip(weights, found, strict=True))) / max(sum(weights), 1e-9)
    unasked = have - FILLER - {term for near in spellings.values() for term in near}
    # "Apple, raw" is an apple; "Apple juice" and "Pie, apple" are something else.
    astray = len(leading & unasked) / max(len(leading), 1)
    return 6 * cover - 0.6 * astray - 0.03 * len(unasked) + 0.15 * math.log1p(people), cover
