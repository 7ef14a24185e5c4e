"""Diet words, each with its name, top meal words and its members' average day."""

import numpy as np
import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.hierarchy.arrays import NO_WORD, membership
from diet2vec_assets.hierarchy.naming import (
    diet_name_choices,
    share_deviations,
    share_label,
    top_members,
    unique_names,
)
from diet2vec_assets.layout import RATIOS, STORED_NUTRIENTS
from diet2vec_assets.stages import words
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.diet_vectors import meal_word_bags

AVERAGED = (*RATIOS, *STORED_NUTRIENTS)


def _named(step: Step, profiles: pl.DataFrame) -> pl.DataFrame:
    short, full = words.names_of(step["meal_words"], profiles["top_meal_words"])
    choices = [*map(diet_name_choices, short, profiles["_share_label"])]
    return profiles.with_columns(
        name=pl.Series(unique_names(choices, profiles["size"].to_numpy())),
        _short=pl.Series([names[0] for names in choices]),
        top_meals=pl.Series(full, dtype=pl.List(pl.String)),
    )


@words.words_asset("diet", _named, inputs=("diets", "meal_words"))
def diet_words(step: Step) -> Report:
    """One row a person, with their word. `diet_word_profiles` describes each word."""
    words.assign(step)
    count, diets = len(load_vocabulary(step["diet_centroids"])), step["diets"]
    parts, habits = [], []
    for shard in diets.shards["diets"]:
        columns = [*AVERAGED, energy.ENERGY, "_centroids", "_counts"]
        rows = words.with_centroids(step, "diets", shard, columns)
        rows = rows.filter(pl.col("_centroid") != NO_WORD)
        bags = meal_word_bags(rows, "_counts", diets)
        # Each person counts once, however long their diary.
        members = membership(rows["_centroid"].to_numpy(), count, 1 / bags.sum(axis=1))
        habits.append(members @ bags)
        parts.append(rows.select("_centroid", *AVERAGED, energy.ENERGY))
    people = pl.concat(parts)
    figures = people.group_by("_centroid").agg(
        pl.len().cast(pl.Int64).alias("size"),
        pl.col(STORED_NUTRIENTS).cast(pl.Float64).mean(),
        *energy.pooled(),
    )
    figures = (
        pl.DataFrame({"_centroid": np.arange(count, dtype=np.int32)})
        .join(figures, on="_centroid", how="left", maintain_order="left")
        .select(pl.col("size").fill_null(0), pl.col(AVERAGED).cast(pl.Float32))
    )
    top = top_members(sum(habits), figures["size"].to_numpy())
    profiles = top.select(
        top_meal_words=words.ids_of(step["meal_words"], top["members"]),
        top_meals=None,  # named below
        top_shares="shares",
        _share_label=pl.Series([*map(share_label, share_deviations(figures, people))]),
    )
    return words.conclude(step, _named(step, profiles.hstack(figures)))
