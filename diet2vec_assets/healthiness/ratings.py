"""From answers to the mean rating of each food, in each group and condition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.drinks import is_drink
from diet2vec_assets.healthiness.perception import FEWEST_FOODS
from diet2vec_assets.healthiness.vectors.words import Vectors, vocabulary_of
from diet2vec_assets.hierarchy.arrays import Floats

ARM = ("group", "condition")  # an arm of the survey, which gets its own model
EVERYONE, NO_LABEL = "all", "control"  # stand in for a blank group and a blank condition
CONTROLS = (NO_LABEL, "none", "no label", "name only", "baseline", "unlabelled", "unlabeled")
LEAST_AGREEMENT = 0.4
FEWEST_TO_CORRELATE = 3
MOST_FOODS = 3000  # the models' time grows with the cube of this

# Surveys write numbers for "no answer" too, such as 999 and -9, which lie off their scale.
# From the narrowest on. A scale of 1 to 7 lies within the one from 0.
USUAL_SCALES = (
    *((-3, 3), (0, 5), (-5, 5), (0, 7), (0, 10), (-10, 10), (0, 20)),
    *((0, 100), (-100, 100), (0, 200), (0, 1000), (-1000, 1000)),
)
# Such as -1, -9, -98, 77, 99, 997 and 9999. A -2 shows that the scale runs below zero.
CODE = r"^(-[1789]|-?(9+[5-9]|66+|77+|88+))\.0$"
# On a scale of 1 to 10, a short file may well have a 9 and no 8 or 10.
SHORT_CODES, FEWEST_FOR_SHORT_CODES = (8.0, 9.0), 100
# A rare number at many times the scale's top is a slip, or a code of the survey's own.
FAR, RARE = 5, 0.05


@dataclass(frozen=True)
class Ratings:
    """`food` is a row number in `foods` and `vectors`."""

    foods: pl.DataFrame  # food, food_name, category, drink and nutrients per 100 g
    vectors: Floats
    answers: pl.DataFrame  # group, condition, rater, food, rating
    raters: pl.DataFrame  # group, condition, rater, foods, agreement, kept
    means: pl.DataFrame  # group, condition, food, rating, ratings
    food_words: frozenset[str]
    off_scale: list[float]  # the distinct numbers that were set aside
    counts: dict[str, int]

    def arms(self) -> dict[tuple[str, str], pl.DataFrame]:
        """The means of each arm, from the largest group on, and each group's control first."""
        group_size = pl.col("ratings").sum().over("group").cast(pl.Int64)
        is_control = pl.col("condition").is_in(CONTROLS)
        ordered = self.means.sort(-group_size, "group", ~is_control, "condition", "food")
        parts = ordered.partition_by(ARM)
        return {(part["group"][0], part["condition"][0]): part for part in parts}


def prepare(
    rows: pl.DataFrame,
    vectors: Vectors,
    scale: Sequence[float] = (),
    other_foods: Iterable[str] = (),
) -> Ratings:
    """Drop "don't know", numbers off the scale, noisy raters, unknown names and small arms.

    The words of `other_foods` join those of the rated ones, by which misspellings are corrected.
    """
    numbers = rows.drop_nulls("rating")
    off_scale = is_off_scale(numbers["rating"], scale)
    answered = numbers.filter(~off_scale).with_columns(
        pl.col("group").str.to_lowercase().fill_null(EVERYONE),
        pl.col("condition").str.to_lowercase().fill_null(NO_LABEL),
        pl.col("food_name").min().over(pl.col("food_name").str.to_lowercase()),
    )
    answered = answered.sort(*ARM, "food_name", "rater", "rating")
    raters = _agreement(answered)
    kept = answered.join(
        raters.filter(~pl.col("kept")), on=[*ARM, "rater"], how="anti", maintain_order="left"
    )
    foods = (
        kept.drop(*ARM, "rater", "rating")
        .group_by("food_name")
        .agg(pl.col("category").min(), pl.col(pl.Float64).median())
        .sort("food_name")
    )
    if len(foods) > MOST_FOODS:
        raise Refusal(f"The ratings cover {len(foods):,} foods. The most is {MOST_FOODS:,}.")
    food_words = vocabulary_of([*foods["food_name"], *other_foods])
    embedded = vectors.embed(foods["food_name"].to_list(), food_words)
    known = np.asarray(embedded.any(axis=1))
    foods = foods.filter(known).with_row_index("food")
    foods = foods.hstack(foods.with_columns(serving_g=100).select(is_drink()))
    answers = kept.select(*ARM, "rater", "food_name", "rating").join(
        foods.select("food", "food_name"), on="food_name", maintain_order="left"
    )
    means = answers.group_by(*ARM, "food", maintain_order=True).agg(
        pl.col("rating").mean(), ratings=pl.len()
    )
    usable = means.filter(((pl.len() >= FEWEST_FOODS) & (pl.col("rating").std() > 0)).over(ARM))
    if usable.is_empty():
        raise Refusal(
            f"A model needs at least {FEWEST_FOODS} foods with known names and varied ratings, in "
            f"one group and condition. These ratings have {len(foods)} such names in all"
            + (f", and {off_scale.sum():,} ratings off their scale." if off_scale.any() else ".")
        )
    counts = {
        "foods": len(foods),
        "ratings": int(usable["ratings"].sum()),
        "ratings_off_the_scale": int(off_scale.sum()),
        "dont_know_answers": len(rows) - len(numbers),
        "raters_dropped": int((~raters["kept"]).sum()),
        "unknown_names": int((~known).sum()),
        "panels_too_small": means.n_unique(ARM) - usable.n_unique(ARM),
    }
    codes = numbers["rating"].filter(off_scale).unique().sort().to_list()
    return Ratings(foods, embedded[known], answers, raters, usable, food_words, codes, counts)


def _agreement(answers: pl.DataFrame) -> pl.DataFrame:
    """Each rater's correlation with their arm's means. One who never varies has none."""
    is_short = pl.col("foods") < FEWEST_TO_CORRELATE
    agreement = pl.corr("rating", "mean").fill_nan(None)
    return (
        answers.with_columns(mean=pl.col("rating").mean().over(*ARM, "food_name"))
        .drop_nulls("rater")
        .group_by(*ARM, "rater", maintain_order=True)
        .agg(foods=pl.col("food_name").n_unique(), agreement=agreement)
        .with_columns(kept=is_short | (pl.col("agreement").fill_null(0) >= LEAST_AGREEMENT))
    )


def is_off_scale(ratings: pl.Series, stated: Sequence[float] = ()) -> pl.Series:
    """Outside the stated scale, or else the narrowest usual one that leaves out only codes.

    So 99 is a rating among others from 0 to 100, and a code among others from 1 to 7.
    """
    if stated:
        return ~ratings.is_between(stated[0], stated[1])
    is_code = ratings.cast(pl.String).str.contains(CODE)
    is_short_code = ratings.is_in(SHORT_CODES) & (len(ratings) >= FEWEST_FOR_SHORT_CODES)
    for low, high in USUAL_SCALES:
        outside = ~ratings.is_between(low, high)
        others = ratings.filter(outside & ~is_code & ~(is_short_code & (ratings > high + 1)))
        are_slips = (others.abs() > FAR * high).all() and len(others) <= RARE * len(ratings)
        if are_slips and ratings.filter(~outside).n_unique() > 1:
            return outside
    return pl.repeat(False, len(ratings), eager=True)
