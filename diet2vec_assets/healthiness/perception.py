"""The model that turns a name's vector into its perceived healthiness."""

from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.vectors.words import Vectors, vocabulary_of
from diet2vec_assets.hierarchy.arrays import Floats

STARTER_SOURCE = "starter set (model-labelled)"
FEWEST_FOODS = 15
ROWS_PER_BLOCK = 2000
RBF_SHARPNESS = 2  # chosen by leave-one-out error on the starter set
# How much the starter model's score counts beside the names' vectors. The ratings choose.
STARTER_WEIGHTS = (0.0, 1.0)


def starter_ratings() -> pl.DataFrame:
    """Foods that a language model rated from 0 to 100, as ordinary people would perceive them."""
    return pl.read_csv((files(__package__) / "starter_ratings.csv").read_bytes())


def rbf_kernel(left: Floats, right: Floats) -> Floats:
    """The vectors must have unit length."""
    kernel: Floats = np.exp(RBF_SHARPNESS * ((left @ right.T).astype(np.float64) - 1))
    return kernel


@dataclass(frozen=True)
class Perception:
    rated: Floats  # the vectors of the rated foods
    weights: Floats
    intercept: float

    def predict(self, vectors: Floats) -> Floats:
        """NaN for a row of zeros."""
        blocks = np.array_split(vectors, 1 + len(vectors) // ROWS_PER_BLOCK)
        scores = np.concatenate([rbf_kernel(block, self.rated) @ self.weights for block in blocks])
        return np.where(vectors.any(axis=1), scores + self.intercept, np.nan)


def train_starter(vectors: Vectors, ratings: pl.DataFrame) -> Perception:
    names = ratings["food_name"].to_list()
    rows = vectors.embed(names, vocabulary_of(names))
    known = rows.any(axis=1)
    if known.sum() < FEWEST_FOODS:
        raise Refusal("These vectors know almost no English food names. Choose others.")
    rows, target = rows[known], ratings["rating"].to_numpy()[known].astype(float)
    found = ridge.fit([rbf_kernel(rows, rows)], target)
    return Perception(rows, found.weights, found.intercept)


def primed_kernels(vectors: Floats, starter_scores: Floats) -> list[Floats]:
    """A few ratings cannot fit hundreds of dimensions, but can rescale and correct a model."""
    of_names, scaled = rbf_kernel(vectors, vectors), ridge.standardised(starter_scores)
    return [of_names + weight * np.outer(scaled, scaled) for weight in STARTER_WEIGHTS]


def train_primed(starter: Perception, vectors: Floats, ratings: Floats) -> Perception:
    """A model of these ratings, on their scale, with the starter model's score as one feature."""
    starter_scores = starter.predict(vectors)
    found = ridge.fit(primed_kernels(vectors, starter_scores), ratings)
    weight = STARTER_WEIGHTS[found.kernel]
    slope = weight * (found.weights @ starter_scores) / max(starter_scores.var(), 1e-9)
    return Perception(
        np.vstack([starter.rated, vectors]),
        np.concatenate([slope * starter.weights, found.weights]),
        found.intercept + float(slope * (starter.intercept - starter_scores.mean())),
    )
