"""Test the perceived healthiness models on people's mean ratings.

    python benchmarks/healthiness.py RATINGS.csv [--vectors-path PATH]

The file has one row a food: food_name, rating, n_raters, and any nutrients per 100 g. A food is
"in the starter set" if its name, singular or plural, is. The figures for the others come first.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import pearsonr

from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.perception import rbf_kernel, starter_ratings, train_starter
from diet2vec_assets.healthiness.ratings import prepare
from diet2vec_assets.healthiness.ratings_file import read_ratings
from diet2vec_assets.healthiness.study import fit, models
from diet2vec_assets.healthiness.vectors import load_vectors
from diet2vec_assets.healthiness.vectors.words import vocabulary_of, words_of
from diet2vec_assets.settings import Settings


def stem(name):
    """The same for a name's singular and plural."""
    return " ".join(re.sub(r"(ies|es|s|y|ie|e)$", "", word) for word in words_of(name))


def is_among(foods, others):
    stems = set(map(stem, others["food_name"]))
    return pl.Series([stem(name) in stems for name in foods["food_name"]])


def print_correlation(label, vectors, starter, foods):
    rows = vectors.embed(foods["food_name"].to_list(), vocabulary_of(starter["food_name"]))
    scores = train_starter(vectors, starter).predict(rows)
    # A name with no known word must not drop out of the test unseen.
    filled = np.nan_to_num(scores, nan=starter["rating"].mean())
    found = pearsonr(filled, foods["rating"].to_numpy())
    low, high = found.confidence_interval()
    counts = f"{len(foods)} foods, {np.isnan(scores).sum()} of them unscored and put at the mean"
    print(f"  {label}: r {found.statistic:.3f} [{low:.2f}, {high:.2f}] ({counts})")


def predictions(vectors, ratings, starter):
    scores = None if starter is None else train_starter(vectors, starter).predict(ratings.vectors)
    foods = models.Sample(ratings.foods, ratings.vectors, scores, np.zeros(len(ratings.foods)))
    return pl.concat(models.three_models(foods.rated(ratings.means)))


def print_fits(label, rows):
    print(f"The three-model study, {label}")
    fits = fit.fits(rows.with_columns(pl.lit("").alias(name) for name in fit.OUTCOME))
    for row in fits.iter_rows(named=True):
        print(
            "  {model:10}{method:19}{n:4}  r2 {r2:.3f} [{r2_low:.2f}, {r2_high:.2f}]".format(**row)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--vectors-path")
    parser.add_argument("--fewest-raters", type=int, default=39)
    options = parser.parse_args()
    vectors = load_vectors(Settings(vectors_path=options.vectors_path))
    ratings = prepare(read_ratings(options.ratings), vectors)
    everything, whole = pl.read_csv(options.ratings), starter_ratings()
    is_familiar = pl.col("n_raters") >= options.fewest_raters
    outside, familiar = (
        everything.filter(~is_among(everything, whole)),
        everything.filter(is_familiar),
    )

    print("The starter model against people's ratings")
    print_correlation("foods outside the starter set", vectors, whole, outside)
    print_correlation("the familiar ones of those", vectors, whole, outside.filter(is_familiar))
    without = whole.filter(~is_among(whole, familiar))
    print_correlation("familiar foods, taken out of the set", vectors, without, familiar)
    print_correlation("familiar foods, left in it", vectors, whole, familiar)

    rows = vectors.embed(whole["food_name"].to_list(), vocabulary_of(whole["food_name"]))
    labels = whole["rating"].to_numpy().astype(float)
    r = np.corrcoef(ridge.leave_one_out([rbf_kernel(rows, rows)], labels), labels)[0, 1]
    print(f"Leave-one-out on the starter set's own labels: r {r:.3f}")

    print_fits("unprimed", predictions(vectors, ratings, None))
    without = whole.filter(~is_among(whole, everything))
    print_fits("primed without any rated name", predictions(vectors, ratings, without))
    primed = predictions(vectors, ratings, whole)
    print_fits("primed, for the foods outside the set", primed.filter(~is_among(primed, whole)))
    print_fits("primed", primed)


if __name__ == "__main__":
    main()
