"""What one person has eaten lately, and what that says of their tastes and of what they avoid."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.advice.index import Index
from diet2vec_assets.advice.tastes import daily_rates
from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.foods.contents import animal_contents
from diet2vec_assets.hierarchy.arrays import Floats

LIKING = (-4, 1)  # the range of its log: a dislike weighs heavily, but a liking only nudges
RARE = 2e-3  # a daily rate under which a ratio of rates is noise
LEAST_DAYS, LEAST_ENTRIES = 7, 50  # of a diary that shows what a person avoids
STRAY_SHARE = 0.004  # of entries, for the odd mistake in logging
LEAST_KNOWN_MEATLESS = 0.1  # of the index; with fewer, its names are not English
KINDS = {
    "meat": pl.col("has_meat"),
    "fish": pl.col("has_fish"),
    "cholesterol": pl.col("cholesterol_mg").fill_null(0) > 0,
}


@dataclass(frozen=True)
class Eater:
    meals: pl.DataFrame
    items: pl.DataFrame  # each food of each meal
    entries: pl.DataFrame  # each entry's `servings`
    foods: pl.DataFrame  # the most eaten first, with their `times` and their usual `servings`
    days: int
    expected: Floats  # by position: the share of days on which they will eat the food
    liking: Floats  # by position: the log of how much more than others they will eat of its word


def read_eater(index: Index, user: str | int) -> Eater:
    own = index.people.recent(user)
    foods = index.take(own.items[NUMBER].to_numpy(), own)
    items = own.items.join(foods.select(NUMBER, "food"), on=NUMBER, maintain_order="left")
    entries = own.servings(foods)
    usual = entries.group_by(NUMBER).agg(pl.col("servings").quantile(0.5, "lower"), times=pl.len())
    foods = foods.drop("servings").join(usual, on=NUMBER).sort("times", NUMBER, descending=True)
    expected = index.tastes.predict(daily_rates(items, "person", (1, len(index.words))))[0]
    theirs, everyone = (np.bincount(index.words, r) for r in (expected, index.tastes.average))
    liking = np.log((theirs.clip(0) + RARE) / (everyone + RARE)).clip(*LIKING)[index.words]
    days = own.meals.select("date", "day").n_unique()
    if days >= LEAST_DAYS and foods["times"].sum() >= LEAST_ENTRIES:
        liking[_avoided(foods, index.foods)] = -np.inf
    return Eater(own.meals, items, entries, foods, days, expected.clip(0), liking)


def _never_eaten(foods: pl.DataFrame) -> list[str]:
    share = pl.col("times") / pl.col("times").sum()
    shares = foods.select(share.filter(is_it).sum().alias(kind) for kind, is_it in KINDS.items())
    return [kind for kind in KINDS if shares[kind].item() <= STRAY_SHARE]


def _avoided(eaten: pl.DataFrame, offered: pl.DataFrame) -> pl.Series:
    """The rows of `offered` with meat, fish or cholesterol, if the person eats none of it."""
    avoided = _never_eaten(eaten)
    # Reading names is slow, so foods outside the index are judged only if they could matter.
    if avoided and eaten.drop_nulls("word")["original"].null_count():
        avoided = _never_eaten(eaten.with_columns(animal_contents(eaten)))
    # Whoever eats no meat is offered only what is known to be safe, as in a diet chart.
    is_english = offered["has_meat"].eq(False).sum() >= LEAST_KNOWN_MEATLESS * len(offered)
    excluded = (KINDS[kind].fill_null(is_english and "meat" in avoided) for kind in avoided)
    return offered.select(pl.any_horizontal(False, *excluded)).to_series().arg_true()
