"""Every table of the study, from prepared ratings."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.decomposition import PCA

from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.perception import FEWEST_FOODS, Perception
from diet2vec_assets.healthiness.ratings import ARM, Ratings
from diet2vec_assets.healthiness.study import fit, models
from diet2vec_assets.healthiness.vectors.words import Vectors

RATING = "rating"
COMMON_WORDS = 5000
WORDS_AT_EACH_END = 50
RATER_FITS = pl.Schema(
    dict.fromkeys([*ARM, "rater", "foods", "model", "method"], pl.String)
    | {"n": pl.UInt32, "r2": pl.Float64}
)


def analyse(
    ratings: Ratings, vectors: Vectors, starter: Perception | None
) -> dict[str, pl.DataFrame]:
    scores = starter.predict(ratings.vectors) if starter else None
    foods = models.Sample(ratings.foods, ratings.vectors, scores, np.zeros(len(ratings.foods)))
    predictions = pl.concat(_predictions(ratings, foods))
    return {
        "fits": fit.fits(predictions),
        "tests": fit.paired_tests(predictions),
        "predictions": predictions,
        "categories": fit.by_category(predictions),
        "raters": ratings.raters,
        "rater_fits": pl.concat([RATER_FITS.to_frame(), *_rater_fits(ratings, foods)]),
        "map": _map(ratings),
        "associations": pl.concat(_associations(ratings, vectors)),
    }


def _labelled(rows: pl.DataFrame, **labels: str) -> pl.DataFrame:
    return rows.select(*(pl.lit(value).alias(name) for name, value in labels.items()), pl.all())


def _can_be_modelled(rated: pl.DataFrame) -> bool:
    return len(rated) >= FEWEST_FOODS and rated["rating"].n_unique() > 1


def _predictions(ratings: Ratings, foods: models.Sample) -> Iterator[pl.DataFrame]:
    controls: dict[str, pl.DataFrame] = {}
    for (group, condition), means in ratings.arms().items():
        sample = foods.rated(means)
        for run in (models.three_models, models.extended_nutrient_models, models.other_regressions):
            for rows in run(sample):
                yield _labelled(rows, group=group, condition=condition, outcome=RATING)
        control = controls.setdefault(group, means)
        shifts = means.join(control, on="food", maintain_order="left").select(
            "food", rating=pl.col("rating") - pl.col("rating_right")
        )
        if _can_be_modelled(shifts):  # the control's own shifts are all zero
            outcome = f"difference from {control['condition'][0]}"
            for rows in models.three_models(foods.rated(shifts)):
                yield _labelled(rows, group=group, condition=condition, outcome=outcome)


def _rater_fits(ratings: Ratings, foods: models.Sample) -> Iterator[pl.DataFrame]:
    answers = ratings.answers.drop_nulls("rater")
    for (group, condition, rater), own in answers.group_by(*ARM, "rater", maintain_order=True):
        rated = own.group_by("food", maintain_order=True).agg(pl.col("rating").mean())
        if _can_be_modelled(rated):
            rows = pl.concat(models.three_models(foods.rated(rated)))
            scores = rows.group_by("foods", "model", "method", maintain_order=True).agg(
                pl.len().alias("n"), fit.R2
            )
            yield _labelled(scores, group=group, condition=condition, rater=rater)


def _map(ratings: Ratings) -> pl.DataFrame:
    """The first two principal components of the names, with the first arm's ratings."""
    places = PCA(2, svd_solver="full").fit_transform(ratings.vectors)
    means = next(iter(ratings.arms().values())).select("food", perceived="rating")
    return (
        ratings.foods.select("food", "food_name", "category")
        .hstack(pl.from_numpy(places, ["component_1", "component_2"], orient="row"))
        .join(means, on="food", how="left", maintain_order="left")
        .drop("food")
    )


def _associations(ratings: Ratings, vectors: Vectors) -> Iterator[pl.DataFrame]:
    """Common words other than foods, through the paper's ridge, which knows only these ratings."""
    words = [word for word in vectors.common_words(COMMON_WORDS) if word not in ratings.food_words]
    embedded = vectors.embed(words, ratings.food_words)
    listed = pl.DataFrame({"word": pl.Series(words, dtype=pl.String)})
    for (group, condition), means in ratings.arms().items():
        rated = ratings.vectors[means["food"]]
        found = ridge.fit([rated @ rated.T], means["rating"].to_numpy())
        scores = listed.with_columns(perceived=embedded @ (found.weights @ rated) + found.intercept)
        scores = scores.filter(np.asarray(embedded.any(axis=1))).sort("perceived", "word")
        count = min(WORDS_AT_EACH_END, len(scores) // 2)
        for end, rows in {"healthy": scores.reverse(), "unhealthy": scores}.items():
            yield _labelled(rows.head(count), group=group, condition=condition, tied_to=end)
