"""Read the catalogue of foods, the kinds of meal and the ways of eating into flat arrays."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Flags, Floats, Ints
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.sources.demo.sampling import expand

SLOTS = ("breakfast", "lunch", "dinner", "snacks")


@dataclass(frozen=True)
class Menu:
    """Kinds of meal own runs of parts, and parts own runs of options (substitute foods)."""

    catalogue: pl.DataFrame
    kinds: list[str]
    kind_in_slot: Flags  # slots x kinds
    part_bounds: Ints  # kind k owns parts part_bounds[k] to part_bounds[k + 1]
    part_chance: Floats
    part_servings: Floats
    part_leader: Ints  # the part that a companion goes with; any other part leads itself
    option_bounds: Ints  # part p owns options option_bounds[p] to option_bounds[p + 1]
    option_food: Ints  # a row of the catalogue
    option_popularity: Floats


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / name).read_text("utf-8"))


def read_catalogue() -> pl.DataFrame:
    return pl.read_csv(
        files(__package__).joinpath("catalogue.csv").read_bytes(),
        comment_prefix="#",
        schema_overrides=dict.fromkeys(("serving_g", *STORED_NUTRIENTS), pl.Float64),
    )


def read_menu() -> Menu:
    catalogue = read_catalogue()
    document = read_toml("meals.toml")
    meals = list(document["meals"].values())
    parts = [part for meal in meals for part in meal["parts"]]
    options = [_open_groups(part["foods"], document["groups"]) for part in parts]

    row_of = {name: row for row, name in enumerate(catalogue["food_name"])}
    _, rank = expand(np.array([len(names) for names in options]))
    leaders = [0 if part.get("companion") else index for index, part in enumerate(parts)]
    return Menu(
        catalogue=catalogue,
        kinds=list(document["meals"]),
        kind_in_slot=np.array([[slot in meal["slots"] for meal in meals] for slot in SLOTS]),
        part_bounds=np.cumsum([0, *(len(meal["parts"]) for meal in meals)]),
        part_chance=np.array([part.get("chance", 1) for part in parts], dtype=float),
        part_servings=np.array([part.get("servings", 1) for part in parts], dtype=float),
        part_leader=np.maximum.accumulate(leaders),
        option_bounds=np.cumsum([0, *map(len, options)]),
        option_food=np.array([row_of[name] for names in options for name in names]),
        option_popularity=1 / (rank + 1.5),
    )


def _open_groups(names: list[str], groups: dict[str, list[str]]) -> list[str]:
    return [food for name in names for food in (groups[name[1:]] if name[0] == "@" else [name])]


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
