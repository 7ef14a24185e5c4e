"""NHANES from 2001 on: each recall day's foods, with the list that names their codes."""

import re
from functools import partial

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.audit import REPAIRED, UNRELIABLE
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.formats import nhanes_people
from diet2vec_assets.sources.formats.nhanes_people import FORMAT, recall_day
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable
from diet2vec_assets.sources.transport import narrowed

_OCCASIONS = (
    "breakfast, lunch, dinner, supper, brunch, snack, drink, infant feeding, extended consumption, "
    "desayuno, almuerzo, comida, merienda, cena, entre comida, botana, bocadillo, tentempie, bebida"
)
# 2001-2002 has the same numbers, but counts supper as dinner and a drink as a snack.
MEALS = dict(enumerate(_OCCASIONS.split(", "), 1)) | {91: "other", 99: "unknown"}
AMOUNTS = {
    "grams": "grms",
    "calories": "kcal",
    "fat_g": "tfat",
    "carbs_g": "carb",
    "protein_g": "prot",
    "saturated_fat_g": "sfat",
    "cholesterol_mg": "chol",
    "sodium_mg": "sodi",
    "fiber_g": "fibe",
    "sugar_g": "sugr",
    "alcohol_g": "alco",
}
# The first digit of a USDA food code.
_GROUPS = "Milk, Meat or fish, Egg, Legume or nut, Grain, Fruit, Vegetable, Fat, Sweet or beverage"
GROUPS = {str(digit): name for digit, name in enumerate(_GROUPS.split(", "), 1)}
PLAIN = ("user_id", "day", "meal", "occasion", "time", "food_id", "food_name")
LISTED = "\0listed"


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if _is_code_list(sheet):
        if any(map(recall_day, given.sheets)):
            return []
        found = {"food_id": Column("food_id"), "food_name": Column("food_name")}
        return [Source(FORMAT, "foods", _code_list(sheet), found)]
    mapped = sheet.find("seqn") in given.settings.columns.values()
    if not sheet.has("seqn") or sheet.looks_plain() or (mapped and not recall_day(sheet)):
        return None
    if sheet.has("drd030", "drdifdcd"):
        raise Refusal("NHANES 1999-2000 codes its meals differently. Use 2001-2002 or later.")
    if day := recall_day(sheet):
        return [_entries(sheet, day, given), *nhanes_people.survey_weights(sheet, given)]
    if people := nhanes_people.described(sheet):
        return people
    raise Unusable(
        "This NHANES file holds no foods, demographics or body measures. "
        "The diaries are in DR1IFF and DR2IFF."
    )


def _is_code_list(sheet: Sheet) -> bool:
    return sheet.has("drxfdcd", "drxfcld") or sheet.has("fmtname", "start", "label")


def _code_list(sheet: Sheet) -> Sheet:
    return sheet.adding(
        sheet.code("drxfdcd", "start").alias("food_id"),
        sheet.text("drxfcld", "label").alias("food_name"),
    )


def _cycle(sheet: Sheet) -> str:
    """What a cycle's file names share: the I of DR1IFF_I, or the P of P_DR1IFF."""
    return re.sub(r"DR[12X](IFF|FCD|FMT)", "", sheet.file.location.stem.upper())


def _names(lists: list[Sheet]) -> dict[int, str]:
    rows = (
        batch.select("food_id", "food_name") for s in lists for batch in _code_list(s).batches()
    )
    return {code: name for batch in rows for code, name in batch.drop_nulls().iter_rows()}


def _with_names(lists: list[Sheet], rows: pl.DataFrame) -> pl.DataFrame:
    code = pl.col("food_id")
    listed = code.replace_strict(_names(lists), default=None, return_dtype=pl.String)
    group = code.cast(pl.String).str.head(1).replace_strict(GROUPS, default="Food")
    return rows.with_columns(
        listed.is_not_null().alias(LISTED),
        food_name=pl.coalesce(listed, pl.format("{}, code {}", group, code)),
    )


def _entries(sheet: Sheet, day: int, given: Given) -> Source:
    def spellings(variable: str) -> list[str]:
        return [f"dr{infix}{variable}" for infix in (day, "x", "d")]

    amounts = sheet.columns({name: " ".join(spellings(f"i{v}")) for name, v in AMOUNTS.items()})
    keys = [["seqn"], *map(spellings, ("020", "030z", "ifdcd", "drstz"))]
    person, seconds, occasion, food, status = (sheet.code(*names) for names in keys)
    used = [sheet.find(*names) for names in keys] + [c.header for c in amounts.values()]
    clock = ((seconds % 86_400) * 10**9).cast(pl.Time)
    # Its own cycle's list comes last, so that its names win.
    lists = sorted(filter(_is_code_list, given.sheets), key=lambda s: _cycle(s) == _cycle(sheet))
    rows = (
        narrowed(sheet, used)
        .setting_aside(UNRELIABLE, status != 1)
        .adding(
            person.alias("user_id"),
            pl.lit(day).alias("day"),
            occasion.replace_strict(MEALS, default="unknown").alias("meal"),
            clock.dt.to_string("%H:%M").alias("occasion"),
            clock.alias("time"),
            food.alias("food_id"),
        )
        .mapped(partial(_with_names, lists))
    )
    return Source(
        FORMAT,
        "entries",
        rows,
        amounts | {name: Column(name) for name in PLAIN},
        {"_coded": True},
        decimal="point",
        marks=[(REPAIRED, "no DRXFCD file names the code, so its group does", ~pl.col(LISTED))],
    )
