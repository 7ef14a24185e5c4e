"""The diet encoder and the diet vectors."""

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import Sparse, flatten, offsets
from diet2vec_assets.hierarchy.diets import DietEncoder, Diets
from diet2vec_assets.stages import vectors
from diet2vec_assets.stages.asset import Report, Step, asset
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.diets import AVERAGE_MEAL, FOOD_SHARES
from diet2vec_assets.stages.facts import DietFacts
from diet2vec_assets.stages.shards import sample
from diet2vec_assets.store.builds import Build, digest

MOST_PEOPLE_SAMPLED = 40_000


def meal_word_bags(rows: pl.DataFrame, values: str, diets: Build) -> Sparse:
    """People by meal centroids, holding their `_counts` or `_weights`."""
    data = flatten(rows[values]).to_numpy().astype(np.float32)
    indexes = flatten(rows["_centroids"]).to_numpy().copy()
    shape = (len(rows), DietFacts.of(diets).meal_words)
    return sparse.csr_array((data, indexes, offsets(rows[values])), shape)


def _as_diets(rows: pl.DataFrame, diets: Build) -> Diets:
    return Diets(
        meal_word_bags(rows, "_counts", diets),
        meal_word_bags(rows, "_weights", diets),
        rows[AVERAGE_MEAL].to_numpy(),
        rows[FOOD_SHARES].to_numpy() if FOOD_SHARES in rows else np.zeros((len(rows), 0)),
    )


@asset("diet", inputs=("diets", "meal_centroids"), settings=("diet_size", "seed"), trained=True)
def diet_encoder(step: Step) -> Report:
    """A vector for each meal word, learned by DBOW from the people who eat it."""
    settings, diets = step.settings, step["diets"]
    rows = sample(diets, "diets", MOST_PEOPLE_SAMPLED, settings.seed)
    rows = rows.filter(pl.col("_centroids").list.len() > 0)
    centroids = load_vocabulary(step["meal_centroids"]).centroids
    encoder = DietEncoder.train(
        _as_diets(rows, diets), centroids, settings.diet_size, settings.seed
    )
    step.draft.save_model(vars(encoder))
    seen = flatten(rows["_centroids"]).n_unique() / DietFacts.of(diets).meal_words
    return Report(figures={"people_sampled": len(rows), "share_of_meal_words_seen": seen})


@vectors.vectors_asset("diet", inputs=("diets", "diet_encoder"))
def diet_vectors(step: Step) -> Report:
    """One row a person, with their diet's vector."""
    step.each(_encode_shard, step["diets"].shards["diets"])
    return vectors.conclude(step, "diets")


def _encode_shard(step: Step, shard: str) -> None:
    diets, encoder = step["diets"], step["diet_encoder"]
    made_from = digest(diets.shards["diets"][shard]["digest"], encoder.version)
    if not step.draft.reuse(step.name, shard, made_from):
        rows = diets.read("diets", shard)
        encoded = DietEncoder(**encoder.model()).encode(_as_diets(rows, diets))
        vectors.write(step, rows.select("user_id"), encoded, shard, made_from)
