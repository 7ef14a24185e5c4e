"""NHANES from 2001 on: each recall day's foods, with the list that names their codes."""

import re
from dataclasses import replace
from functools import partial

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.audit import REPAIRED, UNRELIABLE, Notes
from diet2vec_assets.sources.columns import Column, mapped
from diet2vec_assets.sources.dates import read_times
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
# Tap and plain bottled water, which the recalls hold only from 2005 on.
PLAIN_WATER = r"^940\d{5}$|^94100100$"
FIRST_PERSON_OF_2005 = 31_127
VARIABLES = {"time": "020", "meal": "030z", "food_id": "ifdcd", "filter": "drstz"}
PLAIN = ("user_id", "day", "meal", "occasion", "time", "food_id", "food_name")
OWN = {name: f"\0{name}" for name in (*PLAIN, "listed")}  # apart from any that a user has added


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if _is_code_list(sheet):
        if any(map(recall_day, given.sheets)):
            return []
        found = {"food_id": Column("food_id"), "food_name": Column("food_name")}
        derived = {"food_id": "drxfdcd start", "food_name": "drxfcld label"}
        return [Source(FORMAT, "foods", _code_list(sheet), found, derived=derived)]
    as_plain = sheet.looks_plain() or sheet.find("seqn") in given.settings.columns.values()
    if not sheet.has("seqn") or sheet.has("userid") or (as_plain and not recall_day(sheet)):
        return None
    if sheet.has("drd030", "drdifdcd"):
        raise Refusal("NHANES 1999-2000 codes its meals differently. Use 2001-2002 or later.")
    if day := recall_day(sheet):
        return [_entries(sheet, day, given), *nhanes_people.survey_weights(sheet, given)]
    if people := nhanes_people.demographics_and_measures(sheet):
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
    tables = (_code_list(sheet).whole().select("food_id", "food_name") for sheet in lists)
    return {code: name for table in tables for code, name in table.drop_nulls().iter_rows()}


def _with_names(lists: list[Sheet], rows: pl.DataFrame) -> pl.DataFrame:
    code = pl.col(OWN["food_id"])
    listed = code.replace_strict(_names(lists), default=None, return_dtype=pl.String)
    name = pl.coalesce(OWN["food_name"], listed)
    group = code.cast(pl.String).str.head(1).replace_strict(GROUPS, default="Food")
    return rows.with_columns(
        name.is_not_null().alias(OWN["listed"]),
        pl.coalesce(name, pl.format("{}, code {}", group, code)).alias(OWN["food_name"]),
    )


def _with_clock(sheet: Sheet, names: list[str], rows: pl.DataFrame) -> pl.DataFrame:
    """CDC gives seconds after midnight, and R writes them out as 08:00:00."""
    cells = rows[header] if (header := sheet.find(*names)) else pl.repeat("", len(rows), eager=True)
    if cells.dtype.is_temporal():
        clock = pl.lit(read_times(cells))
    else:
        seconds = ((sheet.code(*names) % 86_400) * 10**9).cast(pl.Time)
        clock = seconds if cells.dtype.is_numeric() else seconds.fill_null(read_times(cells))
    return rows.with_columns(
        clock.alias(OWN["time"]), clock.dt.to_string("%H:%M").alias(OWN["occasion"])
    )


def _entries(sheet: Sheet, day: int, given: Given) -> Source:
    def spellings(variable: str) -> list[str]:
        return [f"dr{infix}{variable}" for infix in (day, "x", "d")]

    amounts = sheet.columns({name: " ".join(spellings(f"i{v}")) for name, v in AMOUNTS.items()})
    derived = {"user_id": "seqn"} | {name: " ".join(spellings(v)) for name, v in VARIABLES.items()}
    columns = amounts | mapped(sheet.header, given.settings.columns)
    clock, occasion, food, status = map(spellings, VARIABLES.values())
    # R's packages put each code's label in its place.
    meal = sheet.code(*occasion).replace_strict(MEALS, default=None)
    meal = meal.fill_null(sheet.worded(*occasion).str.to_lowercase())
    reliable = (sheet.code(*status) == 1).fill_null(False)
    reliable |= sheet.label(*status).str.contains("^$|^reliable")
    # Its own cycle's list comes last, so that its names win.
    lists = sorted(filter(_is_code_list, given.sheets), key=lambda s: _cycle(s) == _cycle(sheet))
    rows = (
        narrowed(sheet, [*sheet.uses(derived), *(column.header for column in columns.values())])
        .setting_aside(UNRELIABLE, ~reliable)
        .adding(
            sheet.code("seqn").alias(OWN["user_id"]),
            pl.lit(day).alias(OWN["day"]),
            meal.fill_null("unknown").alias(OWN["meal"]),
            sheet.code(*food).alias(OWN["food_id"]),
            sheet.worded(*food).alias(OWN["food_name"]),
        )
        .transformed(partial(_with_clock, sheet, clock))
        .transformed(partial(_with_names, lists))
    )
    found = amounts | {name: Column(OWN[name]) for name in PLAIN}
    marks = [(REPAIRED, "no DRXFCD file names the code, so its group does", ~pl.col(OWN["listed"]))]
    if "food_name" in given.names(sheet):
        del found["food_name"]
        marks = []
    source = Source(FORMAT, "entries", rows, found, {"_coded": True}, decimal="point")
    adjust = _without_water if _is_pooled_across_2005(given) else None
    return replace(source, marks=marks, adjust=adjust, derived=derived)


def _is_before_2005(sheet: Sheet) -> bool:
    if letter := re.fullmatch(r"_([A-Z])|(P)_", _cycle(sheet)):
        return letter[1] in ("B", "C")
    return nhanes_people.first_person(sheet) < FIRST_PERSON_OF_2005


def _is_pooled_across_2005(given: Given) -> bool:
    return len({_is_before_2005(sheet) for sheet in given.sheets if recall_day(sheet)}) == 2


def _without_water(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Like quick-add calories, it then counts in totals but is no food."""
    water = values["food_id"].str.contains(PLAIN_WATER).fill_null(False)
    notes.add(REPAIRED, "plain water, which cycles before 2005 lack, shapes no word", water)
    foods = pl.when(~water).then(pl.col("food_id", "food_name")).name.keep()
    return values.with_columns(foods)
