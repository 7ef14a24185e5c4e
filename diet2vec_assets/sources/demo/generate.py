"""Assemble the demo's four tables and write them."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.demo.diary import log
from diet2vec_assets.sources.demo.eating import eat
from diet2vec_assets.sources.demo.menu import SLOTS, read_menu, read_ways
from diet2vec_assets.sources.demo.people import make_people, make_weights, to_date
from diet2vec_assets.sources.demo.variants import make_foods
from diet2vec_assets.store import outputs

# Tastes are a table of people by options; blocks keep it small in a large demo.
PEOPLE_PER_BLOCK = 1000

FILES = ("entries.parquet", "foods.parquet", "users.parquet", "weights.parquet", "README.md")
README = """\
These food diaries are simulated: no real person ate, logged or weighed any of this.
The food catalogue is model-written and approximate, and is not for nutritional advice.
"""


def write_demo(folder: outputs.PathLike, *, people: int = 600, seed: int = 0) -> list[Path]:
    """Write simulated diaries in the plain layout. Equal arguments give equal bytes."""
    if people < 1 or seed < 0:
        raise Refusal("The demo needs at least one person, and a seed of 0 or more.")
    # Beside other tables, the simulated people would be read as part of the same diary.
    if any(path.name not in FILES for path in Path(folder).expanduser().glob("[!.]*")):
        raise Refusal("This folder is not empty.", str(folder))
    outputs.check_folder(folder, outputs.DEMO, FILES)
    return outputs.write_folder(folder, outputs.DEMO, partial(fill, people=people, seed=seed))


def fill(folder: Path, *, people: int = 600, seed: int = 0) -> None:
    """`write_demo` for a new folder of diet2vec's own."""
    tables = simulate(people=people, seed=seed)
    tables["foods"] = tables["foods"].drop("catalogue_name")
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet")
    (folder / "README.md").write_bytes(README.encode())


def simulate(*, people: int = 600, seed: int = 0) -> dict[str, pl.DataFrame]:
    """The tables that `write_demo` writes; `foods` also has each variant's `catalogue_name`."""
    rng = np.random.default_rng(seed)
    menu = read_menu()
    ways = read_ways(menu)
    # Foods are drawn first, so that demos of one seed share them whatever their size.
    foods = make_foods(rng, menu.catalogue)
    users = make_people(rng, ways, people)
    eaten = pl.concat(
        eat(rng, menu, ways, users.slice(start, PEOPLE_PER_BLOCK)).with_columns(
            pl.col("person") + start
        )
        for start in range(0, people, PEOPLE_PER_BLOCK)
    )
    diary = log(rng, eaten, menu.catalogue, foods)
    return {
        "entries": diary.select(
            user_id=users["user_id"].gather(diary["person"]),
            date=to_date(diary["day"]),
            meal=pl.Series(SLOTS).gather(diary["slot"]),
            food_id="food_id",
            servings="servings",
        ),
        "foods": foods.select(
            "food_id", "food_name", "serving_g", "category", *NUTRIENTS, "catalogue_name"
        ).sort("food_id"),
        "users": users.select("user_id", "age", "sex", "height_cm", "simulated_way_of_eating"),
        "weights": make_weights(rng, users),
    }
