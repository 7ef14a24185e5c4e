"""Meal words, each with its name, top food words and average nutrients."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import NO_WORD, Sparse, membership
from diet2vec_assets.hierarchy.naming import meal_name_choices, top_members, unique_names
from diet2vec_assets.layout import SLOTS, STORED_NUTRIENTS
from diet2vec_assets.stages import words
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.meal_vectors import food_word_sets
from diet2vec_assets.stages.meals import is_complete
from diet2vec_assets.threads import in_threads


def _named(step: Step, profiles: pl.DataFrame) -> pl.DataFrame:
    short, full = words.names_of(step["food_words"], profiles["top_food_words"])
    choices = [*map(meal_name_choices, short, full, profiles["top_shares"].to_list())]
    return profiles.with_columns(
        name=pl.Series(unique_names(choices, profiles["size"].to_numpy())),
        _short=pl.Series([names[0].split(" + ")[0] for names in choices]),
        top_foods=pl.Series(full, dtype=pl.List(pl.String)),
    )


@words.words_asset("meal", _named, inputs=("meals", "food_words"))
def meal_words(step: Step) -> Report:
    """One row a meal, with its word. `meal_word_profiles` describes each word."""
    words.assign(step)
    counted = step.each(_count_shard, step["meals"].shards["meals"])
    totals = pl.from_numpy(np.sum([sums for _, sums in counted], 0), [*_summed()], orient="row")
    top = top_members(_total([foods for foods, _ in counted]), totals["size"].to_numpy())
    commonest = pl.concat_list(SLOTS).list.arg_max().replace_strict(dict(enumerate(SLOTS)))
    profiles = totals.select(
        size=pl.col("size").cast(pl.Int64),
        slot=pl.when(pl.sum_horizontal(SLOTS) > 0).then(commonest),
        top_food_words=words.ids_of(step["food_words"], top["members"]),
        top_foods=None,  # named below
        top_shares=top["shares"],
        **{
            name: (pl.col(name) / pl.col(f"with_{name}")).fill_nan(None).cast(pl.Float32)
            for name in STORED_NUTRIENTS
        },
    )
    return words.conclude(step, _named(step, profiles))


def _total(counts: list[Sparse]) -> Sparse:
    """In pairs, since adding each to one growing sum would take quadratic time."""
    while len(counts) > 1:
        pairs = [counts[start : start + 2] for start in range(0, len(counts), 2)]
        counts = [*in_threads(lambda pair: sum(pair[1:], pair[0]), pairs)]
    return counts[0]


def _summed() -> dict[str, pl.Expr]:
    """A nutrient's average is over the meals in which every entry had it."""
    return {
        "size": pl.col("incomplete").is_not_null(),
        **{slot: pl.col("slot").eq_missing(slot) for slot in SLOTS},
        **{name: pl.when(is_complete(name)).then(name).otherwise(0) for name in STORED_NUTRIENTS},
        **{f"with_{name}": is_complete(name) for name in STORED_NUTRIENTS},
    }


def _count_shard(step: Step, shard: str) -> tuple[Sparse, np.ndarray]:
    """For each meal word, how many of its meals hold each food word, and the sums of `_summed`."""
    columns = ["slot", "incomplete", "_foods", *STORED_NUTRIENTS]
    meals = words.with_centroids(step, "meals", shard, columns)
    index = meals["_centroid"].to_numpy()
    count = len(load_vocabulary(step["meal_centroids"]))
    members = membership(index.clip(0), count, (index != NO_WORD).astype(np.float32)).tocsr()
    values, bins = meals.select(**_summed()), index.astype(np.int64) - NO_WORD
    totals = np.transpose(
        [np.bincount(bins, column.to_numpy(), count + 1)[1:] for column in values]
    )
    return members @ food_word_sets(meals["_foods"], step["food_words"]), totals
