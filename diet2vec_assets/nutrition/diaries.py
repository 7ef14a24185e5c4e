"""What a chart takes from a home: adults' logged meals, and what is known of one person."""

from dataclasses import replace
from typing import Any

import polars as pl

from diet2vec_assets.diary.foods import NUMBER
from diet2vec_assets.diary.lookup import FoodTable
from diet2vec_assets.diary.meals import Diaries, sample
from diet2vec_assets.nutrition.targets import ADULT_AGE, Person
from diet2vec_assets.store.builds import Builds

AGE = ("age", "age_years")
# The columns of a users table that may describe a person.
COLUMNS = {
    "sex": ("sex", "gender"),
    "age": AGE,
    "height_cm": ("height_cm",),
    "weight_kg": ("weight_kg",),
}
SEXES = {"f": "female", "female": "female", "woman": "female"}
SEXES |= {"m": "male", "male": "male", "man": "male"}


def logged_items(builds: Builds, own: Diaries | None) -> pl.DataFrame | None:
    """One row an entry, of a sample of adults and of one person's `own`.

    None without a diary that tells breakfast from dinner.
    """
    if builds["meals"].report.skipped:
        return None
    items = sample(builds).entries().join(_children(builds), on="user_id", how="anti")
    if own:
        items = pl.concat([items.filter(~own.whose), own.entries()])
    if not items["slot"].count():
        return None
    foods = FoodTable(builds).by_number(items[NUMBER].unique().to_numpy(), own)
    # Ties go by the id, which unlike the number is the same in every home. Private foods have none.
    code = pl.when(pl.col("food_id").is_not_null()).then(pl.col("food_id").hash())
    foods = foods.select(NUMBER, "food_id", "food_name", "word", food=code, serving="calories")
    by_energy = pl.when(pl.col("serving") > 0).then(pl.col("calories") / pl.col("serving"))
    items = items.join(foods, on=NUMBER, how="left").with_columns(
        servings=pl.coalesce("servings", by_energy),
        food=pl.coalesce("food", pl.col(NUMBER).hash()),
        person=pl.col("user_id").hash(),
        own=own.whose if own else False,
    )
    return items.drop("user_id")


def _table(builds: Builds, name: str) -> pl.LazyFrame:
    if builds[name].report.skipped:
        return pl.LazyFrame(schema={"user_id": pl.String})
    return builds[name].scan(name)


def _children(builds: Builds) -> pl.DataFrame:
    users = _table(builds, "users")
    ages = [name for name in users.collect_schema() if name.lower() in AGE]
    young = (pl.col(name).cast(pl.Float64, strict=False) < ADULT_AGE for name in ages)
    return users.filter(pl.any_horizontal(False, *young)).select("user_id").collect()


def described(own: Diaries, given: Person) -> Person:
    """`given`, with its gaps filled from the users table and the latest weigh-in."""
    row: dict[str, Any] = {}
    for table in ("users", "weights"):  # weigh-ins are stored in order of date
        for found in _table(own.builds, table).filter(own.whose).tail(1).collect().to_dicts():
            row |= {name.lower(): value for name, value in found.items() if value is not None}
    known: dict[str, Any] = {}
    for field, names in COLUMNS.items():
        value = next((row[name] for name in names if name in row), None)
        if field == "sex":
            value = SEXES.get(str(value).lower())
        elif not isinstance(value, int | float):
            value = None
        if getattr(given, field) is None:
            known[field] = value
    return replace(given, **known)
