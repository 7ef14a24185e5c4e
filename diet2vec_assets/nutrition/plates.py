"""Candidate meals composed from the nutrient groups, for a home that has no diary."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.foods.contents import Diet, is_for_everyone
from diet2vec_assets.layout import MACRO_RATIOS, STORED_NUTRIENTS
from diet2vec_assets.nutrition.grouping import GROUP
from diet2vec_assets.nutrition.groups import ASSET, first_suitable, locate, members, ranked
from diet2vec_assets.store.builds import Build, Builds

MOST_PARTS = 2  # of a large food table, which are a random sample of it
FOODS_A_ROLE = 40
MEALS_A_PLATE = 600
FEW = 5  # foods of a role, with which it also looks beyond its group


def composed_items(
    builds: Builds,
    needed: Sequence[str],
    diet: Diet | None,
    avoid: Sequence[str],
    seed: int,
) -> pl.DataFrame:
    """Items with the columns that `pool.usable_items` gives."""
    recipes = tomllib.loads((files(__package__) / "plates.toml").read_text("utf-8"))
    foods = pl.concat(islice(members(builds), MOST_PARTS)).drop_nulls(needed)
    foods = foods.filter(pl.col("calories") > 0)
    any_role = " ".join(role["names"] for role in recipes["roles"].values())
    plain = foods.filter(_says(any_role)).filter(~_says(recipes["words"]["not_plain"]))
    # Where no name is known, as in another language, composition alone has to choose.
    by_name = not plain.is_empty()
    foods = (plain if by_name else foods).filter(is_for_everyone("serving_g"))
    portions = {
        name: _portions(_foods_for(role, foods, builds[ASSET], diet, avoid, by_name), role)
        for name, role in recipes["roles"].items()
    }
    rng = np.random.default_rng(seed)
    plates = [
        (slot, roles)
        for slot, choices in recipes["plates"].items()
        for roles in choices
        if all(len(portions[role]) for role in roles)
    ]
    items = [
        portions[role][rng.integers(len(portions[role]), size=MEALS_A_PLATE)].with_columns(
            meal=pl.int_range(MEALS_A_PLATE, dtype=pl.UInt64) + number * MEALS_A_PLATE,
            slot=pl.lit(slot),
        )
        for number, (slot, roles) in enumerate(plates)
        for role in roles
    ]
    if not items:
        return pl.DataFrame()
    return pl.concat(items).filter(~pl.struct("meal", "food").is_duplicated().any().over("meal"))


def _says(words: str) -> pl.Expr:
    return pl.col("food_name").str.contains(rf"(?i)\b({'|'.join(words.split())})\b")


def _foods_for(
    role: dict[str, Any],
    foods: pl.DataFrame,
    groups: Build,
    diet: Diet | None,
    avoid: Sequence[str],
    by_name: bool,
) -> pl.DataFrame:
    target = {name: share / 100 for name, share in zip(MACRO_RATIOS, role["shares"], strict=True)}
    group, distance = locate(groups, target)
    density = 100 * pl.col("calories") / pl.col("serving_g")
    foods = foods.filter(density.is_between(*role["kcal_per_100g"]).fill_null(True))
    kind = pl.col("food_id")
    if by_name:
        foods = foods.filter(_says(role["names"]) & ~_says(role["not"]))
        kind = pl.col("food_name").str.to_lowercase()
        kind = kind.str.extract(rf"\b({'|'.join(role['names'].split())})\b").str.head(4)
    # A short name is a plain food. Taking each kind in turn gives more than chicken.
    oddness = distance + pl.col("food_name").str.len_chars() / 60
    if "rather_not" in role:
        oddness += 3 * _says(role["rather_not"])
    best = ranked(foods.with_columns(kind=kind, oddness=oddness), "oddness")
    outside = pl.col(GROUP) != group
    best = best.sort(outside, pl.int_range(pl.len()).over("kind"), maintain_order=True)
    found = first_suitable(best, FOODS_A_ROLE, diet, avoid)
    return found.filter(~outside | (pl.int_range(pl.len()) < FEW))


def _portions(foods: pl.DataFrame, role: dict[str, Any]) -> pl.DataFrame:
    """One row for each portion of each food."""
    weights = pl.DataFrame({"weight": role["grams"]}, schema={"weight": pl.Float64})
    rows = foods.join(weights, how="cross", maintain_order="left_right")
    by_energy = role["kcal"] * pl.col("weight") / pl.col("weight").mean() / pl.col("calories")
    servings = pl.coalesce(
        pl.col("weight") / pl.col("serving_g"), ((2 * by_energy).round() / 2).clip(0.5, 4)
    )
    return rows.with_columns(servings=servings).select(
        "food_id",
        "food_name",
        "servings",
        pl.col(STORED_NUTRIENTS).cast(pl.Float64) * pl.col("servings"),
        grams=pl.col("servings") * pl.col("serving_g"),
        food=pl.col("food_id").hash(),
        word=pl.col("kind").hash(),
        rarity=pl.col("oddness").clip(0, 4) / 4,
        usual=pl.col("servings").median().over("food_id"),
        slot_fit=1.0,
        at_table=1.0,
        novelty=0.0,
        own=False,
        resized=False,
    )
