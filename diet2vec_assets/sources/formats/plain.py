"""The plain layout: entries, foods, users and weights, told apart by their columns."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.amounts import ANY_OTHER, UNKNOWN, measured
from diet2vec_assets.sources.columns import (
    FROM_FILE_NAME,
    WHOLE_DAY,
    Column,
    mapped,
    plain_name,
    recognise,
    simplified,
    words,
)
from diet2vec_assets.sources.dates import A_DATE
from diet2vec_assets.sources.exports import person
from diet2vec_assets.sources.mapping import NUTRIENT_COLUMNS, all_per_100g, flag, readable
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import DAY, FOOD, Given, Source, Table, Unusable
from diet2vec_assets.sources.spellings import (
    ABOUT_A_DAY,
    ABOUT_A_PERSON,
    BODY,
    PORTION,
    SERVINGS,
)

MEAL = {"meal", "time", "occasion"}
WHEN = DAY | MEAL
AMOUNT = {"servings", "grams"}
VAGUE_NAMES = ("name", "description")  # a table of people may well have one
LEAST_SERVING_G = 5  # a column of smaller serving sizes counts cups or pieces
# What each table must have: one of each group.
REQUIRED: dict[Table, list[tuple[str, ...]]] = {
    "entries": [
        ("food_name", "food_id"),
        ("user_id",),
        ("date", "day"),
        ("meal", "time", "occasion"),
        ("servings", "grams", "food_name"),
    ],
    "foods": [("food_name",)],
    "users": [("user_id",)],
    "weights": [("user_id",), ("date",), ("weight_kg",)],
}
LIKELY_HEADERS = {"user_id": ABOUT_A_PERSON, "date": ABOUT_A_DAY, "servings": "quantity|amount|qty"}
HINTS = {
    "user_id": f" If each file is one person's, pass `--column user_id={FROM_FILE_NAME}`.",
    "meal": f" To take each day for one meal, pass `--column meal={WHOLE_DAY}`.",
    "servings": " If that is a weight, write `grams=` in place of `servings=`.",
    "weight_kg": " If its header gives no unit, pass `--weight-unit kg` or `--weight-unit lb`.",
}
UNRECOGNISED = (
    "These are not the columns of a diary (user_id, date, meal, food_name) or of a food "
    "table (food_id, food_name). Name yours with `--column food_name=HEADER` and so on."
)


def describe(sheet: Sheet, given: Given) -> Source:
    if not sheet.header:
        raise Unusable("The file is empty.")
    settings = given.settings
    found = recognise(sheet.header, settings.columns)
    table = _table(sheet, found, given)
    found = _settle_dates(sheet, found)
    constants = {}
    if settings.columns.get("user_id") == FROM_FILE_NAME and "user_id" not in found:
        constants = {"user_id": person(sheet.file)} if table in ("entries", "weights") else {}
    if table == "entries":
        found = _settle_amounts(sheet, found)
        if settings.columns.get("meal") == WHOLE_DAY and not found.keys() & MEAL:
            constants["meal"] = "whole day"
    elif table == "foods":
        found = _settle_servings(sheet, found)
    elif table == "weights" and sheet.has("weight") and settings.weight_unit != "auto":
        found.setdefault("weight_kg", Column(sheet.find("weight"), BODY[settings.weight_unit]))
    for names in REQUIRED[table]:
        if not any(name in found or name in constants for name in names):
            raise _lacking(sheet, table, names)
    if table == "entries" and "grams" not in found and any(c.per_100g for c in found.values()):
        raise Refusal(
            "The nutrients are per 100 g, but the entries have no grams column. If it goes by "
            f"another header, pass `{flag('grams', _likely(sheet, 'servings'))}`."
        )
    return Source("plain", table, sheet, readable(table, found), constants)


def _likely(sheet: Sheet, name: str) -> str:
    """The one header that sounds like this column, if there is just one."""
    pattern = LIKELY_HEADERS.get(name)
    likely = [header for header in sheet.header if pattern and re.search(pattern, words(header))]
    return likely[0] if len(likely) == 1 else "HEADER"


def _lacking(sheet: Sheet, table: Table, names: tuple[str, ...]) -> Refusal:
    # Any entry could name its food instead, but that is not what the user left out.
    wanted = [name for name in names if name != "food_name" or names[0] == name]
    return Refusal(
        f"The {table} table has no {' or '.join(wanted)} column. If it goes by another header, "
        f"pass `{flag(wanted[0], _likely(sheet, wanted[0]))}`.{HINTS.get(wanted[0], '')}"
    )


def _table(sheet: Sheet, found: dict[str, Column], given: Given) -> Table:
    names, stem = set(found), Path(sheet.name).stem.lower()
    if "food_name" in names and not _names_foods(sheet, found, given, stem):
        names.remove("food_name")
    nutrients = names & set(NUTRIENT_COLUMNS)
    if not names & (FOOD | {"meal"}) and not stem.startswith("entries"):
        if "user_id" in names and stem.startswith("users"):
            return "users"
        if "date" in names and ("weight_kg" in names or sheet.has("weight")):
            return "weights"
        if "user_id" in names and not (names & WHEN and names & (nutrients | AMOUNT)):
            if (
                names & DAY
                and not sheet.cells(found["user_id"].header).drop_nulls().is_unique().all()
            ):
                raise Unusable(_lacking(sheet, "entries", ("food_name",)).cause)
            return "users"
    if names & FOOD and not stem.startswith("entries") and _lists_foods(sheet, found, given, stem):
        if "food_name" in names or nutrients:
            return "foods"
    elif names & FOOD or (names & WHEN and names & (nutrients | {"user_id"})):
        return "entries"
    for table in REQUIRED:
        if stem.startswith(table):
            return table
    raise Unusable(UNRECOGNISED)


def _names_foods(sheet: Sheet, found: dict[str, Column], given: Given, stem: str) -> bool:
    header = found["food_name"].header
    told = "food_name" in mapped(sheet.header, given.settings.columns)
    if told or simplified(header) not in VAGUE_NAMES or stem.startswith(("entries", "foods")):
        return True
    if "user_id" not in found:
        return bool(found.keys() & {*NUTRIENT_COLUMNS, "food_id", "day", *MEAL})
    if stem.startswith("users"):
        return False
    pairs = sheet.sample.select(found["user_id"].header, header).drop_nulls().unique()
    one_name_each = pairs.to_series().is_unique().all()
    as_eaten = found.keys() & DAY and found.keys() & {*NUTRIENT_COLUMNS}
    return bool(not one_name_each or as_eaten or found.keys() & {"food_id", *MEAL})


def _lists_foods(sheet: Sheet, found: dict[str, Column], given: Given, stem: str) -> bool:
    """Whether a table that names foods is a food table, and not a diary that lacks a column."""
    names = found.keys()
    if stem.startswith("foods"):
        return not (names & DAY and (names & MEAL or "user_id" in names))
    if names & {"user_id", "time", "occasion", *DAY} or given.has_people_and_days(sheet):
        return False
    # A food table may say when each food is usually eaten, or when it was added.
    if "meal" in names and not names & {*NUTRIENT_COLUMNS}:
        return False
    foods = sheet.cells(found["food_name" if "food_name" in names else "food_id"].header)
    recurring = "meal" in names or foods.n_unique() < len(foods) / 2
    return not (recurring and any(sheet.mostly(header, A_DATE) for header in sheet.header))


def _settle_amounts(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
    """A quantity is a weight or a number of servings, as its own unit says."""
    unit = found["unit"].header if "unit" in found else ""
    for name in AMOUNT & found.keys():
        header = found[name].header
        if unit and plain_name(header) == "quantity":  # so the user has mapped it
            counted = {**dict.fromkeys(PORTION, UNKNOWN), ANY_OTHER: 1.0}
            servings = replace(measured(header, unit), units=counted if name == "servings" else {})
            both = {"grams": measured(header, unit), "servings": servings}
            return both | found | {name: replace(both[name], factor=found[name].factor)}
    if "quantity" not in found or found.keys() & AMOUNT:
        return found
    amount = measured(found["quantity"].header, unit)
    if not unit and not sheet.cells(amount.header).str.contains(r"\d\s*\p{L}").any():
        return found
    return found | {"grams": amount, "servings": replace(amount, units=SERVINGS)}


def _settle_servings(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
    """What weight a food table's nutrients are for."""
    per_100g = any(column.per_100g for column in found.values())
    unit = next((found[name].header for name in ("serving_unit", "unit") if name in found), "")
    serving = found.get("serving_g") or found.get("grams")
    if not serving and "serving_size" in found:
        serving = measured(found["serving_size"].header, unit)
        sizes = sheet.cells(serving.header).str.extract(r"^\s*(\d+)[\d.,]*\s*$").cast(pl.Float64)
        if not unit and (sizes >= LEAST_SERVING_G).sum() > sizes.count() / 2:
            serving = replace(serving, factor=1)
    if not serving and "quantity" in found and not per_100g:
        serving = measured(found["quantity"].header, unit)
    title = simplified(sheet.name.removeprefix(sheet.file.name))
    # One header that says "per 100 g" speaks for the rest, where there is no other weight.
    if (per_100g and not serving) or "100g" in title:
        found = all_per_100g(found)
    return found | ({"serving_g": serving} if serving else {})


def _settle_dates(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
    """Headers are loose about time: a "day" may be a date, and a "date" may hold the time."""

    def looks_like(name: str, pattern: str) -> bool:
        return bool(sheet.cells(found[name].header).str.contains(pattern).any())

    found = dict(found)
    for name in ("day", "time"):
        if "date" not in found and name in found and looks_like(name, r"\d[-/.]\w+[-/.]\d"):
            found["date"] = found[name]
    if "date" in found:
        if "day" in found and (found["day"] == found["date"] or looks_like("day", r"^\D+$")):
            del found["day"]
        clock = r"[T ]\d?([1-9]\d?:\d|\d:[1-9]|\d:0[1-9])"
        if not found.keys() & MEAL and looks_like("date", clock):
            found["time"] = found["date"]
    return found
