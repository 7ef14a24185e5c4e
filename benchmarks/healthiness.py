"""Test the perceived healthiness models on people's mean ratings.

    python benchmarks/healthiness.py RATINGS.csv [--vectors-path PATH]

The file has one row a food: food_name, rating, n_raters, and any nutrients per 100 g.
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np
import polars as pl

from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.perception import likeness, starter_ratings, train_starter
from diet2vec_assets.healthiness.ratings import prepare
from diet2vec_assets.healthiness.ratings_file import read_ratings
from diet2vec_assets.healthiness.study import analyses, fit, models
from diet2vec_assets.healthiness.vectors import load_vectors
from diet2vec_assets.healthiness.vectors.words import vocabulary_of, words_of
from diet2vec_assets.settings import Settings


def stem(name):
    """The same for a name's singular and plural."""
    return " ".join(re.sub(r"(ies|es|s|y|ie|e)$", "", word) for word in words_of(name))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--vectors-path")
    parser.add_argument("--fewest-raters", type=int, default=39)
    options = parser.parse_args()
    vectors = load_vectors(Settings(vectors_path=options.vectors_path))
    ratings = prepare(read_ratings(options.ratings), vectors)
    everything = pl.read_csv(options.ratings)
    familiar = everything.filter(pl.col("n_raters") >= options.fewest_raters)
    whole = starter_ratings()

    def without(foods):
        stems = set(map(stem, foods["food_name"]))
        return whole.filter(pl.Series([stem(name) not in stems for name in whole["food_name"]]))

    print("The starter model against people's ratings of the familiar foods")
    for label, rated in {"whole": whole, "without their names": without(familiar)}.items():
        starter = train_starter(vectors, rated)
        rows = vectors.embed(familiar["food_name"].to_list(), vocabulary_of(rated["food_name"]))
        scores = starter.predict(rows)
        known = ~np.isnan(scores)
        r = np.corrcoef(scores[known], familiar["rating"].to_numpy()[known])[0, 1]
        # A name that lost its only known word must not drop out of the test unseen.
        filled = np.where(known, scores, rated["rating"].mean())
        r_of_all = np.corrcoef(filled, familiar["rating"])[0, 1]
        print(f"  {label} ({len(rated)} foods): r {r:.3f} on the {known.sum()} that it scores,")
        print(f"    {r_of_all:.3f} on all {len(known)} with the mean for the rest")

    rows = vectors.embed(whole["food_name"].to_list(), vocabulary_of(whole["food_name"]))
    labels = whole["rating"].to_numpy().astype(float)
    r = np.corrcoef(ridge.leave_one_out([likeness(rows, rows)], labels), labels)[0, 1]
    print(f"Leave-one-out on the starter set's own labels: r {r:.3f}")

    for label, rated in {"whole": whole, "without any rated name": without(everything)}.items():
        opinion = train_starter(vectors, rated).predict(ratings.vectors)
        started, cpu = time.perf_counter(), time.process_time()
        sample = analyses.sample_of(ratings, opinion, ratings.means)
        rows = pl.concat(models.three_models(sample))
        fits = fit.fits(rows.with_columns(pl.lit("").alias(name) for name in fit.OUTCOME))
        seconds = f"{time.perf_counter() - started:.2f} s, {time.process_time() - cpu:.2f} s of CPU"
        print(f"The three-model study ({seconds}); starter set {label}")
        for row in fits.iter_rows(named=True):
            line = "  {model:10}{method:9}{n:4}  r2 {r2:.3f} [{r2_low:.2f}, {r2_high:.2f}]"
            print(line.format(**row))


if __name__ == "__main__":
    main()
