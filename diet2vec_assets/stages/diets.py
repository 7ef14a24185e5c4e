"""Each person's diet: how often and how much they eat of each meal word, and their average day."""

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.foods import energy
from diet2vec_assets.hierarchy.arrays import (
    NO_WORD,
    Floats,
    Ints,
    flatten,
    membership,
    offsets,
    to_lists,
)
from diet2vec_assets.hierarchy.bags import word_sets
from diet2vec_assets.hierarchy.diets import meal_weights, soft_memberships
from diet2vec_assets.layout import RATIOS, STORED_NUTRIENTS
from diet2vec_assets.stages import aligned, shared
from diet2vec_assets.stages.asset import Check, Report, Step, asset
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.facts import CentroidFacts, DietFacts, WordFacts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.meals import is_complete
from diet2vec_assets.stages.shards import bucket_of
from diet2vec_assets.stages.vectors import matrix, with_gaps
from diet2vec_assets.store.builds import Build, digest

AVERAGE_MEAL, FOOD_SHARES = "_average_meal", "_food_shares"
# Foods times food words. Past this the words are fine enough to do without soft membership.
MOST_MEMBERSHIPS = 30_000_000


@asset(
    "diet",
    inputs=("meals", "meal_vectors", "meal_words", "food_vectors", "food_centroids"),
    checks={"most_have_meals": "Over half of the people have a meal with a word."},
    revision=2,
)
def diets(step: Step) -> Report:
    """One row a person: their meal words, and their average day."""
    step.each(_summarise_bucket, sorted({*map(bucket_of, step["meals"].shards["meals"])}))
    step.draft.set_facts(DietFacts(meal_words=WordFacts.of(step["meal_words"]).words))
    rows = step.draft.scan("diets")
    medians = rows.select(pl.col("days", "meals", "calories", *RATIOS).median()).collect()
    share = rows.select((pl.col("_centroids").list.len() > 0).mean()).collect().item()
    return Report(
        figures={"rows": step.draft.total("diets"), "share_with_meal_words": share},
        preview=[
            {"per person": name, "median": round(value, 2)}
            for name, value in medians.row(0, named=True).items()
            if value is not None
        ],
        checks={"most_have_meals": Check(share > 0.5, f"{share:.1%} of people have a meal word.")},
    )


def _summarise_bucket(step: Step, bucket: str) -> None:
    records = step["meal_words"].shards["meal_words"]
    shards = [shard for shard in records if bucket_of(shard) == bucket]
    centroids = step["food_centroids"]
    memberships = CentroidFacts.of(centroids).items * len(load_vocabulary(centroids))
    is_small = memberships <= MOST_MEMBERSHIPS
    foods = step["food_vectors"].version if is_small else ""
    made_from = digest([records[shard]["digest"] for shard in shards], foods)
    if step.draft.reuse("diets", bucket, made_from):
        return
    diets = _average_days(pl.concat(step["meals"].read("days", shard) for shard in shards))
    people = diets["user_id"]
    bags = _bags(step, shards, people)
    parts = pl.concat(step["meal_vectors"].read("_sums", shard) for shard in shards)
    sums = membership(_person(people, parts), len(people)) @ matrix(parts).astype(np.float64)
    total = bags["_weights"].list.sum().clip(1e-9).to_numpy()
    average = pl.Series(AVERAGE_MEAL, (sums / total[:, None]).astype(np.float32))
    diets = diets.with_columns(*bags, average)
    if is_small:
        diets = diets.with_columns(pl.Series(FOOD_SHARES, _food_shares(step, shards, diets)))
    step.draft.write("diets", diets, bucket, made_from)


def _food_shares(step: Step, shards: list[str], diets: pl.DataFrame) -> Floats:
    """People by food words. A meal's weight is split evenly among its foods."""
    foods = shared.once(_food_vectors, step["food_vectors"])
    eaten = sparse.csr_array((len(diets), len(foods)), dtype=np.float64)
    for shard in shards:
        meals = step["meals"].read("meals", shard, ["user_id", "calories", "_foods"])
        sets = word_sets(offsets(meals["_foods"]), flatten(meals["_foods"]).to_numpy(), len(foods))
        weights = meal_weights(meals["calories"].to_numpy()) / np.diff(sets.indptr).clip(1)
        eaten += membership(_person(diets["user_id"], meals), len(diets), weights) @ sets
    used = np.unique(eaten.indices)
    centroids = step["food_centroids"]
    vocabulary = load_vocabulary(centroids)
    shares: Floats = eaten[:, used] @ soft_memberships(
        foods[used] * vocabulary.weights, vocabulary.centroids, CentroidFacts.of(centroids).variance
    )
    return np.asarray(shares / shares.sum(axis=1, keepdims=True).clip(1e-9), np.float32)


def _food_vectors(build: Build) -> Floats:
    """By food number."""
    rows = build.scan("food_vectors").collect()
    numbers, vectors = rows[NUMBER].to_numpy(), with_gaps(rows)
    table = np.full((numbers.max() + 1, vectors.shape[1]), np.nan, np.float32)
    table[numbers] = vectors
    return table


def _person(people: pl.Series, rows: pl.DataFrame) -> Ints:
    """Each row's place among the sorted people."""
    runs = rows["user_id"].rle().struct.unnest()
    return people.search_sorted(runs["value"]).to_numpy().repeat(runs["len"].to_numpy())


def _bags(step: Step, shards: list[str], people: pl.Series) -> pl.DataFrame:
    """Each person's meal centroids, with the count and weight of each."""
    words = WordFacts.of(step["meal_words"]).words
    cells, weights = [], []
    for shard in shards:
        meals = aligned.read(
            step.inputs, shard, meals=["user_id", "calories"], meal_words=["_centroid"]
        )
        word, calories = meals["_centroid"].to_numpy(), meals["calories"].to_numpy()
        cells.append((_person(people, meals).astype(np.int64) * words + word)[word != NO_WORD])
        weights.append(meal_weights(calories)[word != NO_WORD])
    cell, order = np.unique(np.concatenate(cells), return_inverse=True)
    starts = np.searchsorted(cell, np.arange(len(people) + 1) * words)
    columns = {
        "_centroids": (cell % words).astype(np.int32),
        "_counts": np.bincount(order).astype(np.uint32),
        "_weights": np.bincount(order, np.concatenate(weights)).astype(np.float32),
    }
    return pl.DataFrame(to_lists(name, values, starts) for name, values in columns.items())


def _average_days(days: pl.DataFrame) -> pl.DataFrame:
    """A nutrient's average is over the days on which every entry had it."""
    complete = [pl.when(is_complete(name)).then(name).alias(name) for name in STORED_NUTRIENTS]
    return (
        days.with_columns(complete)
        .group_by("user_id")
        .agg(
            pl.len().cast(pl.Int32).alias("days"),
            pl.col("implausible").sum().cast(pl.Int32).alias("implausible_days"),
            pl.col("meals").sum(),
            pl.col("date").min().alias("first_date"),
            pl.col("date").max().alias("last_date"),
            pl.col(STORED_NUTRIENTS).cast(pl.Float64).mean().cast(pl.Float32),
            *(figure.cast(pl.Float32) for figure in energy.pooled()),
        )
        .sort("user_id")
    )
