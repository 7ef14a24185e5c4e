"""Food vectors: a name block from word2vec, and a block of nutrients per calorie."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.foods.terms import split_names, stems
from diet2vec_assets.hierarchy.arrays import Floats, Sparse, unit
from diet2vec_assets.hierarchy.corpus import training_options
from diet2vec_assets.layout import KCAL_PER_GRAM, NUTRIENTS

PER_CALORIE = NUTRIENTS[1:]
WINSOR_LIMIT = 2.5
HEAD_WEIGHT = 3  # "Milk, cow's, fluid" is first of all milk
LEAST_TERM_WEIGHT = 0.05
LEAST_UPDATES = 700_000


def sample_size(foods: int) -> int:
    """Names to train on. A vocabulary grows with about the root of the number of names."""
    return min(foods, round(200 * foods**0.5))


def per_calorie(foods: pl.DataFrame) -> Floats:
    """Each nutrient per calorie, square-rooted to tame its skew. NaN is unknown."""
    from_macros = pl.sum_horizontal(pl.col(name) * kcal for name, kcal in KCAL_PER_GRAM.items())
    stated = pl.col("calories")
    all_macros = pl.all_horizontal(pl.col(list(KCAL_PER_GRAM)).is_not_null())
    # Fibre and sweeteners can halve a food's energy; anything lower is a slip.
    energy = (
        pl.when(stated >= from_macros / 2)
        .then(stated)
        .when(stated.is_not_null() | all_macros)
        .then(from_macros)
    )
    # Water has no calories to divide by, so it counts as having one.
    divisor = pl.when(energy == 0).then(1).otherwise(energy)
    return foods.select((pl.col(PER_CALORIE) / divisor).sqrt().cast(pl.Float32)).to_numpy()


def _median_scaling(values: Floats) -> tuple[Floats, Floats]:
    """Each column's median and median deviation. A column with no values gets NaN."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        centre = np.nanmedian(values, axis=0)
        deviations = np.abs(values - centre)
        median, mean = np.nanmedian(deviations, axis=0), np.nanmean(deviations, axis=0)
    # Where most foods share a value (no cholesterol) the median deviation collapses.
    spread = np.where(median > mean / 10, median, mean)
    return centre, np.where(spread > 1e-6, spread, 1).astype(np.float32)


def _standardize(values: Floats, centre: Floats, spread: Floats) -> Floats:
    scaled: Floats = np.clip((values - centre) / spread, -WINSOR_LIMIT, WINSOR_LIMIT)
    return scaled.astype(np.float32, copy=False)


def _term_weights(names_by_term: Sparse, nutrients: Floats) -> Floats:
    """The share of variance in nutrients that each term explains: little for a brand."""
    scores = np.nan_to_num(_standardize(nutrients, *_median_scaling(nutrients))).astype(np.float64)
    overall = scores.var(axis=0).sum()
    if overall == 0:
        return np.ones(names_by_term.shape[1], np.float32)
    uses = names_by_term.sum(axis=0)
    sums = names_by_term.T @ scores
    scatter = names_by_term.T @ (scores**2).sum(axis=1) - (sums**2).sum(axis=1) / uses
    # Two imaginary average foods keep a rare term from looking decisive.
    within = (scatter + 2 * overall) / (uses + 1)
    return np.asarray(np.clip(1 - within / overall, LEAST_TERM_WEIGHT, 1), np.float32)


def _numbered_terms(terms: pl.DataFrame, vocabulary: pl.Series) -> pl.DataFrame:
    spellings = terms["term"].unique()
    numbers = stems(spellings).replace_strict(vocabulary, range(len(vocabulary)), default=None)
    number = pl.col("term").replace_strict(spellings, numbers, return_dtype=pl.Int32)
    return terms.with_columns(number=number).drop_nulls("number")


def _term_matrix(terms: pl.DataFrame, shape: tuple[int, int], head_weight: float) -> Sparse:
    weights = np.where(terms["head"].to_numpy(), head_weight, 1).astype(np.float32)
    return sparse.csr_array((weights, (terms["row"].to_numpy(), terms["number"].to_numpy())), shape)


def _name_vectors(terms: pl.DataFrame, names: int, table: Floats) -> Floats:
    counts = _term_matrix(terms, (names, len(table)), HEAD_WEIGHT)
    vectors = unit(counts @ table)
    vectors[np.diff(counts.indptr) == 0] = np.nan
    return vectors


def _train_terms(terms: pl.DataFrame, vocabulary: int, size: int, seed: int) -> Floats:
    from gensim.models import Word2Vec

    names = terms.group_by("row", maintain_order=True).agg("number")["number"]
    with training_options(names, LEAST_UPDATES, seed) as options:
        model = Word2Vec(sg=1, vector_size=size, window=8, negative=3, alpha=0.1, **options)
    # Adding the output table draws together terms that share a name, not only a context.
    table: Floats = np.zeros((vocabulary, size), np.float32)
    table[[int(term) for term in model.wv.index_to_key]] = model.wv.vectors + model.syn1neg
    table = unit(table)
    return unit(table - table[terms["number"].to_numpy()].mean(axis=0))


@dataclass(frozen=True)
class FoodEncoder:
    vocabulary: pl.Series
    table: Floats  # a term's direction, as long as its weight
    centre: Floats
    spread: Floats

    @classmethod
    def train(cls, foods: pl.DataFrame, name_size: int, seed: int) -> "FoodEncoder":
        """Learn from a shuffled sample of foods."""
        terms, nutrients = split_names(foods["food_name"]), per_calorie(foods)
        vocabulary = stems(terms["term"].unique()).unique().sort()
        terms = _numbered_terms(terms, vocabulary)
        table: Floats = np.zeros((0, name_size), np.float32)
        if len(vocabulary):
            weights = _term_weights(
                _term_matrix(terms, (len(foods), len(vocabulary)), 1), nutrients
            )
            table = _train_terms(terms, len(vocabulary), name_size, seed) * weights[:, None]
        raw = np.hstack([_name_vectors(terms, len(foods), table), nutrients])
        return cls(vocabulary, table, *_median_scaling(raw[:100_000]))

    def encode(self, foods: pl.DataFrame) -> Floats:
        """Vectors in median deviations, NaN where the name or a nutrient is unknown."""
        terms = _numbered_terms(split_names(foods["food_name"]), self.vocabulary)
        raw = np.hstack([_name_vectors(terms, len(foods), self.table), per_calorie(foods)])
        return _standardize(raw, self.centre, self.spread)

    def to_arrays(self) -> dict[str, Any]:
        words = np.frombuffer(" ".join(self.vocabulary).encode(), np.uint8)
        return {**vars(self), "vocabulary": words}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "FoodEncoder":
        vocabulary = pl.Series(arrays["vocabulary"].tobytes().decode().split(), dtype=pl.String)
        return cls(**{**arrays, "vocabulary": vocabulary})


def block_weights(vectors: Floats, name_weight: float) -> Floats:
    """Factors that give the name and the nutrients their shares of squared distance."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        variance = np.nan_to_num(np.nanvar(vectors, axis=0))
    weights = np.ones(vectors.shape[1], np.float32)
    name, nutrients = slice(-len(PER_CALORIE)), slice(-len(PER_CALORIE), None)
    for block, share in ((name, name_weight), (nutrients, 1 - name_weight)):
        if variance[block].sum() > 1e-9:
            weights[block] = np.sqrt(share / variance[block].sum())
    return weights
