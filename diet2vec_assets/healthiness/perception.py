"""The model that turns a name's vector into its perceived healthiness."""

from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.vectors.words import Floats, Vectors, vocabulary_of

STARTER_SOURCE = "starter set (model-labelled)"
FEWEST_FOODS = 15
ROWS_PER_BLOCK = 2000
SHARPNESS = 2  # chosen by leave-one-out error on the starter set
# How much the starter's opinion counts beside the names' likeness. The ratings choose.
TRUST = (0.0, 1.0)


def starter_ratings() -> pl.DataFrame:
    """Foods that a language model rated from 0 to 100, as ordinary people would perceive them."""
    return pl.read_csv((files(__package__) / "starter_ratings.csv").read_bytes())


def likeness(left: Floats, right: Floats) -> Floats:
    """The RBF kernel of unit-length vectors."""
    kernel: Floats = np.exp(SHARPNESS * ((left @ right.T).astype(np.float64) - 1))
    return kernel


@dataclass(frozen=True)
class Perception:
    anchors: Floats  # the vectors of the rated foods
    weights: Floats
    intercept: float

    def predict(self, vectors: Floats) -> Floats:
        """NaN for a row of zeros."""
        blocks = np.array_split(vectors, 1 + len(vectors) // ROWS_PER_BLOCK)
        scores = np.concatenate([likeness(block, self.anchors) @ self.weights for block in blocks])
        return np.where(vectors.any(axis=1), scores + self.intercept, np.nan)


def train_starter(vectors: Vectors, ratings: pl.DataFrame) -> Perception:
    names = ratings["food_name"].to_list()
    rows = vectors.embed(names, vocabulary_of(names))
    known = rows.any(axis=1)
    if known.sum() < FEWEST_FOODS:
        raise Refusal("These vectors know almost no English food names. Choose others.")
    rows, target = rows[known], ratings["rating"].to_numpy()[known].astype(float)
    found = ridge.fit([likeness(rows, rows)], target)
    return Perception(rows, found.weights, found.intercept)


def primed_kernels(vectors: Floats, opinion: Floats) -> list[Floats]:
    """Few ratings cannot place hundreds of dimensions, but can rescale and correct a model."""
    alike, scaled = likeness(vectors, vectors), ridge.standardised(opinion)
    return [alike + trust * np.outer(scaled, scaled) for trust in TRUST]


def train_primed(starter: Perception, vectors: Floats, ratings: Floats) -> Perception:
    """A model of these ratings, on their scale, with the starter's opinion as one feature."""
    opinion = starter.predict(vectors)
    found = ridge.fit(primed_kernels(vectors, opinion), ratings)
    slope = TRUST[found.kernel] * (found.weights @ opinion) / max(opinion.var(), 1e-9)
    return Perception(
        np.vstack([starter.anchors, vectors]),
        np.concatenate([slope * starter.weights, found.weights]),
        found.intercept + float(slope * (starter.intercept - opinion.mean())),
    )
