"""Read a bounded sample of a home's meals, and what it knows of one person."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.layout import MEAL_KEY, STORED_NUTRIENTS
from diet2vec_assets.nutrition.targets import ADULT_AGE, Person
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.eaten import eaten
from diet2vec_assets.stages.entries import buckets
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.shards import bucket_of, month_of
from diet2vec_assets.store.builds import Build, digest

MOST_ENTRIES = 600_000
OWN_MONTHS = 3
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


def logged_items(builds: Mapping[str, Build], user: str | None) -> pl.DataFrame:
    """One row an entry, with `meal` and `person` as numbers. `own` marks the user's."""
    entries = builds["entries"]
    own_shards = _own_shards(entries, user) if user is not None else []
    sampled, size = [], 0
    for shard in sorted(entries.shards["entries"], key=digest):
        if size < MOST_ENTRIES:
            sampled.append(shard)
            size += entries.shards["entries"][shard]["rows"]
    own = pl.col("user_id").eq_missing(user) & pl.lit(user is not None)
    in_sample = pl.col("user_id").hash() % 1000 < 1000 * MOST_ENTRIES / size
    in_sample &= ~pl.col("user_id").is_in(_children(builds).implode())
    wanted = [
        (shard, (own | in_sample) if shard in sampled else own)
        for shard in sorted({*sampled, *own_shards})
    ]
    try:
        rows: pl.DataFrame = pl.concat(_read(builds, shard, kept) for shard, kept in wanted)
    finally:
        shared.release()
    meal = pl.struct(MEAL_KEY).hash()
    rows = rows.with_columns(pl.col("time").min().over(meal))
    items = rows.select(
        NUMBER,
        pl.col("servings", "grams", *STORED_NUTRIENTS).cast(pl.Float64),
        meal=meal,
        slot=slots(rows["meal"], rows["time"]),
        person=pl.col("user_id").hash(),
        own=own,
    )
    return items.join(_foods(builds, items[NUMBER]), on=NUMBER, how="left").with_columns(
        servings=pl.coalesce(
            "servings", pl.when(pl.col("serving") > 0).then(pl.col("calories") / pl.col("serving"))
        )
    )


def _read(builds: Mapping[str, Build], shard: str, kept: pl.Expr) -> pl.DataFrame:
    gap = builds["meals"].made_with.settings["meal_gap_minutes"]
    rows = eaten(builds["entries"], builds["foods"], shard, gap).filter(kept)
    amounts = pl.col("servings", "grams", *STORED_NUTRIENTS).cast(pl.Float64)
    return rows.select(*MEAL_KEY, "time", NUMBER, amounts)


def _foods(builds: Mapping[str, Build], numbers: pl.Series) -> pl.DataFrame:
    foods = builds["foods"].scan("foods").filter(pl.col(NUMBER).is_in(numbers.unique().implode()))
    named = foods.select(NUMBER, "food_id", "food_name", "public", serving="calories").collect()
    words = builds["food_words"].scan("food_words").select("food_id", "word")
    words = words.filter(pl.col("food_id").is_in(named["food_id"].implode()))
    return named.join(words.collect(), on="food_id", how="left")


def _own_shards(entries: Build, user: str) -> list[str]:
    bucket = str(buckets(pl.Series([user]))[0])
    shards = [shard for shard in entries.shards["entries"] if bucket_of(shard) == bucket]
    latest = (
        shard
        for shard in sorted(shards, key=month_of, reverse=True)
        if (entries.read("entries", shard, ["user_id"])["user_id"] == user).any()
    )
    if found := list(islice(latest, OWN_MONTHS)):
        return found
    raise Refusal("No diary has this user_id.", user)


def _table(builds: Mapping[str, Build], name: str) -> pl.LazyFrame:
    if builds[name].report.skipped:
        return pl.LazyFrame(schema={"user_id": pl.String})
    return builds[name].scan(name)


def _children(builds: Mapping[str, Build]) -> pl.Series:
    users = _table(builds, "users")
    ages = [name for name in users.collect_schema() if name.lower() in AGE]
    young = (pl.col(name).cast(pl.Float64, strict=False) < ADULT_AGE for name in ages)
    return users.filter(pl.any_horizontal(False, *young)).select("user_id").collect().to_series()


def described(builds: Mapping[str, Build], user: str, given: Person) -> Person:
    """`given`, with its gaps filled from the users table and the latest weigh-in."""
    if not builds["entries"].report.skipped:
        _own_shards(builds["entries"], user)
    row: dict[str, Any] = {}
    for table in ("users", "weights"):  # weigh-ins are stored in order of date
        for found in _table(builds, table).filter(user_id=user).tail(1).collect().to_dicts():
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
