"""The food encoder and the food vectors."""

import numpy as np
import polars as pl

from diet2vec_assets.foods.terms import QUICK_ADD
from diet2vec_assets.hierarchy import foods
from diet2vec_assets.hierarchy.foods import PER_CALORIE, FoodEncoder
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.settings import FOOD_MODEL_SETTINGS
from diet2vec_assets.stages import shared, vectors
from diet2vec_assets.stages.asset import Report, Step, asset
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.shards import sample
from diet2vec_assets.store.builds import Build, digest

FEATURES = ("food_name", *NUTRIENTS)


def load_encoder(build: Build) -> FoodEncoder:
    return FoodEncoder.from_arrays(build.model())


def _is_quick_add(rows: pl.DataFrame) -> pl.Series:
    return rows["food_name"].str.contains(QUICK_ADD).fill_null(False)


@asset("food", inputs=("foods",), settings=("name_size", *FOOD_MODEL_SETTINGS), trained=True)
def food_encoder(step: Step) -> Report:
    """word2vec over food names, and each dimension's median and median deviation."""
    settings, size = step.settings, foods.sample_size(step["foods"].total("foods"))
    rows = sample(step["foods"], "foods", size, settings.seed, FEATURES)
    encoder = FoodEncoder.train(
        rows.filter(~_is_quick_add(rows)), settings.name_size, settings.seed
    )
    step.draft.save_model(encoder.to_arrays())
    scaling = zip(PER_CALORIE, encoder.centre[settings.name_size :], strict=True)
    return Report(
        figures={"foods_sampled": len(rows), "terms": len(encoder.vocabulary)},
        preview=[
            {"nutrient": name, "median per 100 kcal": round(100 * float(centre) ** 2, 2)}
            for name, centre in scaling
            if np.isfinite(centre)
        ],
    )


@vectors.vectors_asset("food", inputs=("foods", "food_encoder"))
def food_vectors(step: Step) -> Report:
    """One row a food, with its vector."""
    step.each(_encode_shard, step["foods"].shards["foods"])
    return vectors.conclude(step, "foods")


def _encode_shard(step: Step, shard: str) -> None:
    made_from = digest(step["foods"].shards["foods"][shard]["digest"], step["food_encoder"].version)
    if not step.draft.reuse(step.name, shard, made_from):
        rows = step["foods"].read("foods", shard, ["food_id", NUMBER, *FEATURES])
        encoded = shared.once(load_encoder, step["food_encoder"]).encode(rows)
        encoded[_is_quick_add(rows).to_numpy()] = np.nan
        vectors.write(step, rows.select("food_id", NUMBER), encoded, shard, made_from)
