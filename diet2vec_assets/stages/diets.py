"""Each person's diet: how often and how much they eat of each meal word, and their average day."""

import polars as pl

from diet2vec_assets.hierarchy.arrays import NO_WORD
from diet2vec_assets.hierarchy.diets import meal_weights
from diet2vec_assets.layout import MACRO_RATIOS, NUTRIENTS
from diet2vec_assets.stages.meals import is_complete
from diet2vec_assets.stages.shards import bucket_of
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.stages.vectors import DIMENSIONS
from diet2vec_assets.store.builds import VECTOR, Check, Report, digest

AVERAGE_MEAL = "_average_meal"


def summarise(step: Step) -> Report:
    step.each(_summarise_bucket, sorted({*map(bucket_of, step["meals"].shards["meals"])}))
    step.draft.facts["meal_words"] = step["meal_words"].facts["words"]
    diets = step.draft.scan("diets")
    medians = diets.select(pl.col("days", "meals", "calories", *MACRO_RATIOS).median()).collect()
    share = diets.select((pl.col("_centroids").list.len() > 0).mean()).collect().item()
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
    made_from = digest([records[shard]["digest"] for shard in shards])
    if step.draft.reuse("diets", bucket, made_from):
        return
    bags = (
        pl.concat(_word_counts(step, shard) for shard in shards)
        .group_by("user_id", "_centroid")
        .agg(pl.col("count", "weight").sum())
        .sort("_centroid")
        .group_by("user_id")
        .agg(_centroids="_centroid", _counts="count", _weights=pl.col("weight").cast(pl.Float32))
    )
    sums = pl.concat(step["meal_vectors"].read("_sums", shard) for shard in shards)
    sums = sums.group_by("user_id").agg(DIMENSIONS.cast(pl.Float64).sum())
    total = pl.col("_weights").list.sum().clip(1e-9)
    diets = (
        _average_days(pl.concat(step["meals"].read("days", shard) for shard in shards))
        .join(bags, on="user_id", how="left")
        .join(sums, on="user_id", how="left")
        .with_columns(pl.col("_centroids", "_counts", "_weights").fill_null([]))
        .with_columns(pl.concat_arr((DIMENSIONS / total).cast(pl.Float32)).alias(AVERAGE_MEAL))
        .drop(pl.selectors.starts_with(VECTOR))
        .sort("user_id")
    )
    step.draft.write("diets", diets, bucket, made_from)


def _word_counts(step: Step, shard: str) -> pl.DataFrame:
    meals = step["meal_words"].read("meal_words", shard, ["user_id", "_centroid"])
    calories = step["meals"].read("meals", shard, ["calories"])["calories"].to_numpy()
    return (
        meals.with_columns(weight=pl.Series(meal_weights(calories), dtype=pl.Float64))
        .filter(pl.col("_centroid") != NO_WORD)
        .group_by("user_id", "_centroid")
        .agg(pl.col("weight").sum(), count=pl.len())
    )


def _average_days(days: pl.DataFrame) -> pl.DataFrame:
    """A nutrient's average is over the days on which every entry had it."""
    complete = [pl.when(is_complete(name)).then(name).alias(name) for name in NUTRIENTS]
    return (
        days.with_columns(complete)
        .group_by("user_id")
        .agg(
            pl.len().cast(pl.Int32).alias("days"),
            pl.col("implausible").sum().cast(pl.Int32).alias("implausible_days"),
            pl.col("meals").sum(),
            pl.col("date").min().alias("first_date"),
            pl.col("date").max().alias("last_date"),
            pl.col(*NUTRIENTS, *MACRO_RATIOS).cast(pl.Float64).mean().cast(pl.Float32),
        )
    )
