"""Read the catalogue of foods and the kinds of meal into flat arrays."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.sources.demo.sampling import Bools, Floats, Ints, expand

SLOTS = ("breakfast", "lunch", "dinner", "snacks")


@dataclass(frozen=True)
class Menu:
    """Kinds of meal own runs of parts, and parts own runs of options (substitute foods)."""

    catalogue: pl.DataFrame
    kinds: list[str]
    kind_in_slot: Bools  # slots x kinds
    part_bounds: Ints  # kind k owns parts part_bounds[k] to part_bounds[k + 1]
    part_chance: Floats
    part_servings: Floats
    part_leader: Ints  # the part that a companion goes with; any other part leads itself
    option_bounds: Ints  # part p owns options option_bounds[p] to option_bounds[p + 1]
    option_food: Ints  # a row of the catalogue
    option_popularity: Floats


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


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
