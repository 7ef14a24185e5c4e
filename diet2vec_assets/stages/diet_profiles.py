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
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.diet_level import meal_word_bags
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.builds import Report

AVERAGED = (*RATIOS, *STORED_NUTRIENTS)


def assign_and_describe(step: Step) -> Report:
    words.assign(step)
    count, diets = len(load_vocabulary(step["diet_centroids"])), step["diets"]
    parts, habits = [], []
    for shard in diets.shards["diets"]:
        rows = diets.read("diets", shard, [*AVERAGED, energy.ENERGY, "_centroids", "_counts"])
        rows = rows.hstack(words.read_shard(step, shard, "_centroid"))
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
    sizes = figures["size"].to_numpy()
    top = top_members(sum(habits), sizes)
    meals = step["meal_words"].read("meal_word_profiles")
    ids, short, full = (meals[column].to_list() for column in ("word", "_short", "name"))
    found = top["members"].to_list()
    choices = [
        diet_name_choices([short[i] for i in row], share_label(deviations))
        for row, deviations in zip(found, share_deviations(figures, people), strict=True)
    ]
    profiles = pl.DataFrame(
        {
            "name": unique_names(choices, sizes),
            "_short": [names[0] for names in choices],
            "top_meal_words": pl.Series(
                [[ids[i] for i in r] for r in found], dtype=pl.List(pl.Int32)
            ),
            "top_meals": pl.Series([[full[i] for i in r] for r in found], dtype=pl.List(pl.String)),
            "top_shares": top["shares"],
        }
    )
    return words.conclude(step, profiles.hstack(figures), "top_meals")
