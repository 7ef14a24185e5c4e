"""Out-of-sample predictions of the paper's models and of ours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from diet2vec_assets.foods.nutrient_score import AMBER, GREEN, RED, traffic_lights
from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.perception import FEWEST_FOODS, primed_kernels, rbf_kernel
from diet2vec_assets.healthiness.ratings_file import OTHER_NUTRIENT
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.layout import NUTRIENTS

ON_THE_LABEL = ("calories", "fat_g", "saturated_fat_g", "sugar_g", "sodium_mg", "protein_g")
PAPER, OURS, UNPRIMED = "paper", "diet2vec", "diet2vec, unprimed"
IS_OURS = pl.col("method").is_in([OURS, UNPRIMED])
ALL_FOODS, WITH_NUTRIENTS = "all", "with nutrients"
FEWEST_FOR_NUTRIENTS = 2 * FEWEST_FOODS  # least squares has eleven coefficients to find
WELL_KNOWN = 0.8  # an extended model takes the nutrients that this share of the foods have
RBF_WIDTHS = (0.1, 0.4)
NUTRIENT_SHARES = (0.3, 1.5)


@dataclass(frozen=True)
class Sample:
    """Rated foods, row for row."""

    foods: pl.DataFrame
    vectors: Floats
    starter_scores: Floats | None  # None in an unprimed study
    target: Floats

    @property
    def ours(self) -> str:
        """The name of our method."""
        return UNPRIMED if self.starter_scores is None else OURS

    def name_kernels(self) -> list[Floats]:
        if self.starter_scores is None:
            return [rbf_kernel(self.vectors, self.vectors)]
        return primed_kernels(self.vectors, self.starter_scores)

    def take(self, rows: Ints, target: Floats) -> "Sample":
        scores = None if self.starter_scores is None else self.starter_scores[rows]
        return Sample(self.foods[rows], self.vectors[rows], scores, target)

    def rated(self, means: pl.DataFrame) -> "Sample":
        """The rows in `food`, with `rating` as their target."""
        return self.take(means["food"].to_numpy(), means["rating"].to_numpy())

    def where(self, condition: pl.Expr) -> "Sample":
        rows = self.foods.select(pl.arg_where(condition)).to_series().to_numpy()
        return self.take(rows, self.target[rows])

    def having(self, *nutrients: str) -> "Sample":
        return self.where(pl.all_horizontal(pl.col(nutrients).is_not_null()))

    def predictions(self, foods: str, model: str, method: str, values: Floats) -> pl.DataFrame:
        return self.foods.select(
            foods=pl.lit(foods),
            model=pl.lit(model),
            method=pl.lit(method),
            food_name="food_name",
            category="category",
            perceived=pl.Series(self.target, dtype=pl.Float64),
            predicted=pl.Series(values, dtype=pl.Float64),
        )


def _lights(foods: pl.DataFrame) -> Floats:
    lights = foods.with_columns(serving_g=100).select(traffic_lights(pl.col("drink")))
    return lights.select(pl.all().replace_strict({GREEN: 0.0, AMBER: 1.0, RED: 2.0})).to_numpy()


def label_features(foods: pl.DataFrame) -> Floats:
    return np.column_stack([foods.select(ON_THE_LABEL).to_numpy(), _lights(foods)])


def _nutrient_kernels(foods: pl.DataFrame) -> list[Floats]:
    """People notice the first grams of a nutrient most, so amounts go on a log scale.

    An unknown amount of fibre takes the average place on that scale, not that of zero.
    """
    logs = pl.col(*ON_THE_LABEL, "fiber_g").log1p()
    scaled = foods.select(((logs - logs.mean()) / logs.std()).fill_nan(0).fill_null(0)).to_numpy()
    return [pairwise.rbf_kernel(scaled, gamma=width / scaled.shape[1]) for width in RBF_WIDTHS]


def _ridges(
    sample: Sample, foods: str, model: str, paper: Floats, ours: list[Floats]
) -> Iterator[pl.DataFrame]:
    """The paper's ridge on these features, and ours on the best of these kernels."""
    for method, kernels in ((PAPER, [np.inner(paper, paper)]), (sample.ours, ours)):
        yield sample.predictions(foods, model, method, ridge.leave_one_out(kernels, sample.target))


def three_models(sample: Sample) -> Iterator[pl.DataFrame]:
    """Vectors on all foods; then nutrients, vectors and both on the foods that have nutrients."""
    yield from _ridges(sample, ALL_FOODS, "vectors", sample.vectors, sample.name_kernels())
    sample = sample.having(*ON_THE_LABEL)
    if len(sample.target) < FEWEST_FOR_NUTRIENTS:
        return
    label, of_nutrients = label_features(sample.foods), _nutrient_kernels(sample.foods)
    predicted = ridge.least_squares_leave_one_out(label, sample.target)
    yield sample.predictions(WITH_NUTRIENTS, "nutrients", PAPER, predicted)
    predicted = ridge.leave_one_out(of_nutrients, sample.target)
    yield sample.predictions(WITH_NUTRIENTS, "nutrients", sample.ours, predicted)
    of_names = sample.name_kernels()
    yield from _ridges(sample, WITH_NUTRIENTS, "vectors", sample.vectors, of_names)
    # Each block of the concatenation has unit length on average.
    both = np.hstack([sample.vectors, ridge.standardised(label) / np.sqrt(label.shape[1])])
    sums = [kernel + share * of_nutrients[0] for kernel in of_names for share in NUTRIENT_SHARES]
    yield from _ridges(sample, WITH_NUTRIENTS, "combined", both, sums)


def extended_nutrient_models(sample: Sample) -> Iterator[pl.DataFrame]:
    """Least squares on every nutrient given, on amounts per 100 kcal, and on both at once."""
    sample = sample.having(*ON_THE_LABEL)
    every = [
        column.name
        for column in sample.foods
        if (column.name in NUTRIENTS or column.name.startswith(OTHER_NUTRIENT))
        and column.count() >= WELL_KNOWN * len(column)
    ]
    variants = [
        ("every nutrient", every, False),
        ("per 100 kcal", list(ON_THE_LABEL), True),
        ("every nutrient per 100 kcal", every, True),
    ]
    for model, nutrients, per_energy in variants:
        part = sample.having(*nutrients)
        part = part.where(pl.col("calories") > 0) if per_energy else part
        if len(part.target) >= max(FEWEST_FOR_NUTRIENTS, 2 * len(nutrients)):
            divisor = pl.col("calories") / 100 if per_energy else 1
            amounts = part.foods.select(
                "calories", *(pl.col(name) / divisor for name in nutrients if name != "calories")
            )
            features = np.column_stack([amounts.to_numpy(), _lights(part.foods)])
            predicted = ridge.least_squares_leave_one_out(features, part.target)
            yield part.predictions(WITH_NUTRIENTS, model, "extended", predicted)


def other_regressions(sample: Sample) -> Iterator[pl.DataFrame]:
    """These have no closed form, so they, and ridge beside them, take ten folds."""
    inner, outer = (KFold(folds, shuffle=True, random_state=0) for folds in (3, 10))
    tuned = {"cv": inner, "scoring": "neg_mean_squared_error"}
    regressors = {
        "ridge": RidgeCV(ridge.PENALTIES),
        "lasso": LassoCV(alphas=np.logspace(-3, -1.5, 6), cv=inner, tol=0.01, max_iter=5000),
        "support vector": GridSearchCV(SVR(), {"C": [1, 10]}, **tuned),
        "nearest neighbours": GridSearchCV(
            KNeighborsRegressor(weights="distance"), {"n_neighbors": [3, 5, 8]}, **tuned
        ),
    }
    for model, regressor in regressors.items():
        scaled = TransformedTargetRegressor(regressor, transformer=StandardScaler())
        predicted = cross_val_predict(scaled, sample.vectors.astype(float), sample.target, cv=outer)
        yield sample.predictions(ALL_FOODS, model, "ten-fold check", predicted)
