"""Read the ways of eating, and work out what each makes of the menu."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.sources.demo.menu import Menu, read_toml
from diet2vec_assets.sources.demo.sampling import Floats


@dataclass(frozen=True)
class Ways:
    """Every array has one row for each way of eating."""

    names: list[str]
    share: Floats
    dropout_hazard_per_day: Floats
    weight_kg_per_week: Floats
    energy: Floats
    kind_liking: Floats
    part_chance: Floats
    option_liking: Floats


def read_ways(menu: Menu) -> Ways:
    document = read_toml("ways_of_eating.toml")
    ways = list(document["ways"].values())

    def column(key: str) -> Floats:
        return np.array([way[key] for way in ways], dtype=float)

    appeal = np.array([_appeal(menu.catalogue, way) for way in ways])[:, menu.option_food]
    best_appeal = np.maximum.reduceat(appeal, menu.option_bounds[:-1], axis=1)
    essential = menu.part_chance == 1
    ruled_out = np.logical_or.reduceat(
        essential & (best_appeal == 0), menu.part_bounds[:-1], axis=1
    )
    liking = [[way["meals"].get(kind, way["other_meals"]) for kind in menu.kinds] for way in ways]
    hazard = document["base_dropout_hazard_per_day"] * column("dropout_hazard_ratio")
    return Ways(
        names=list(document["ways"]),
        share=column("share") / column("share").sum(),
        dropout_hazard_per_day=hazard,
        weight_kg_per_week=column("weight_kg_per_week"),
        energy=column("energy"),
        kind_liking=np.where(ruled_out, 0.0, liking),
        # An optional part with nothing appealing is left off: the low-carb burger has no bun.
        part_chance=np.where(essential, 1.0, menu.part_chance * best_appeal),
        option_liking=appeal * menu.option_popularity,
    )


def _appeal(catalogue: pl.DataFrame, way: dict[str, Any]) -> Floats:
    """How acceptable each food is, from 0 (never eaten) to 1."""
    foods = catalogue.with_columns(net_carbs_g=pl.col("carbs_g") - pl.col("fiber_g"))
    dislike = np.zeros(len(foods))
    for nutrient, per_gram in way.get("dislikes", {}).items():
        dislike += per_gram * foods[nutrient].to_numpy()
    never = np.isin(foods["origin"].to_list(), way.get("never", []))
    # Squaring spares a little of the nutrient (broccoli) and shuns a lot of it (rice). The floor
    # keeps "disliked" apart from "never".
    return np.where(never, 0.0, np.maximum(np.exp(-(dislike**2) / 2), 0.01))
