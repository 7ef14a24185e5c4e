"""The plain layout: entries, foods, users and weights, told apart by their columns."""

import re
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import MACROS
from diet2vec_assets.sources.columns import (
    FROM_FILE_NAME,
    WHOLE_DAY,
    Column,
    mapped,
    resembled_nutrient,
    simplified,
    words,
)
from diet2vec_assets.sources.dates import A_DATE
from diet2vec_assets.sources.exports import person
from diet2vec_assets.sources.formats.plain_columns import (
    AMOUNT,
    MEAL,
    settle_amounts,
    settle_dates,
    settle_meal_ids,
    settle_names,
    settle_servings,
    with_units_row,
)
from diet2vec_assets.sources.mapping import NUTRIENT_COLUMNS, flag, readable
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import DAY, FOOD, Given, Source, Table, Unusable
from diet2vec_assets.sources.spellings import ABOUT_A_DAY, ABOUT_A_PERSON, ABOUT_EXERCISE, BODY

WHEN = DAY | MEAL
VAGUE_NAMES = ("name", "description")  # a table of people may well have one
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
    found = settle_names(sheet, settings.columns)
    table = _table(sheet, found, given)
    found = settle_dates(sheet, found)
    constants = {}
    if settings.columns.get("user_id") == FROM_FILE_NAME and "user_id" not in found:
        constants = {"user_id": person(sheet.file)} if table in ("entries", "weights") else {}
    if table == "entries":
        found = settle_meal_ids(sheet, settle_amounts(sheet, found))
        if settings.columns.get("meal") == WHOLE_DAY and not found.keys() & MEAL:
            constants["meal"] = "whole day"
    elif table == "foods":
        found = with_units_row(sheet, found, mapped(sheet.header, settings.columns).keys())
        found = settle_servings(sheet, found)
    elif table == "weights" and sheet.has("weight") and settings.weight_unit != "auto":
        found.setdefault("weight_kg", Column(sheet.find("weight"), BODY[settings.weight_unit]))
    if table == "entries" and _has_only_totals(sheet, found):
        raise Unusable("This table has totals, but names no foods. Use one with a row a food.")
    for names in REQUIRED[table]:
        if not any(name in found or name in constants for name in names):
            raise _lacking(sheet, table, names)
    if table == "entries" and "grams" not in found and any(c.per_100g for c in found.values()):
        raise Refusal(
            "The nutrients are per 100 g, but the entries have no grams column. If it goes by "
            f"another header, pass `{flag('grams', _likely(sheet, 'servings'))}`."
        )
    return Source("plain", table, sheet, readable(table, found), constants)


def _has_only_totals(sheet: Sheet, found: dict[str, Column]) -> bool:
    """Whether it has nutrients, and no column that could hold a food's name or code."""
    if found.keys() & (FOOD | AMOUNT) or not found.keys() & {*NUTRIENT_COLUMNS}:
        return False
    unread = {*sheet.header} - {column.header for column in found.values()}
    return all(sheet.is_numeric(h) and not sheet.mostly(h, r"^\d{5,}$") for h in unread)


def _likely(sheet: Sheet, name: str) -> str:
    """The one header that sounds like this column, if there is just one."""
    pattern = LIKELY_HEADERS.get(name)
    likely = [header for header in sheet.header if pattern and re.search(pattern, words(header))]
    return likely[0] if len(likely) == 1 else "HEADER"


def _lacking(sheet: Sheet, table: Table, names: tuple[str, ...]) -> Refusal:
    # Any entry could name its food instead, but that is not what the user left out.
    wanted = [name for name in names if name != "food_name" or names[0] == name]
    hint = "" if table == "users" else HINTS.get(wanted[0], "")
    return Refusal(
        f"The {table} table has no {' or '.join(wanted)} column. If it goes by another header, "
        f"pass `{flag(wanted[0], _likely(sheet, wanted[0]))}`.{hint}"
    )


def _table(sheet: Sheet, found: dict[str, Column], given: Given) -> Table:
    names, stem = set(found), Path(sheet.name).stem.lower()
    if _logs_exercise(sheet, found, given, stem):
        raise Unusable("This is a log of exercise, not of food.")
    if "food_name" in names and not _names_foods(sheet, found, given, stem):
        names.remove("food_name")
    nutrients = names & set(NUTRIENT_COLUMNS)
    if not names & (FOOD | {"meal"}) and not stem.startswith("entries"):
        if "user_id" in names and stem.startswith("users"):
            return "users"
        if "date" in names and ("weight_kg" in names or sheet.has("weight")):
            return "weights"
        if "user_id" in names and not (names & WHEN and names & (nutrients | AMOUNT)):
            people = sheet.cells(found["user_id"].header).drop_nulls()
            if names & DAY and people.is_duplicated().any():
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


def _has_vague_name(sheet: Sheet, found: dict[str, Column], given: Given, stem: str) -> bool:
    if "food_name" not in found or stem.startswith(("entries", "foods")):
        return False
    told = "food_name" in mapped(sheet.header, given.settings.columns)
    return not told and simplified(found["food_name"].header) in VAGUE_NAMES


def _logs_exercise(sheet: Sheet, found: dict[str, Column], given: Given, stem: str) -> bool:
    return (
        _has_vague_name(sheet, found, given, stem)
        and bool(found.keys() & DAY and not found.keys() & {"meal", *MACROS})
        and any(re.search(ABOUT_EXERCISE, words(text)) for text in (stem, *sheet.header))
    )


def _names_foods(sheet: Sheet, found: dict[str, Column], given: Given, stem: str) -> bool:
    if not _has_vague_name(sheet, found, given, stem):
        return True
    if stem.startswith("users") or (sheet.find("age", "sex") and not found.keys() & WHEN):
        return False
    if "user_id" not in found:
        has_energy = "calories" in map(resembled_nutrient, sheet.header)
        return has_energy or bool(found.keys() & {*NUTRIENT_COLUMNS, "food_id", "day", *MEAL})
    pairs = sheet.sample.select(found["user_id"].header, found["food_name"].header)
    pairs = pairs.drop_nulls().unique()
    one_name_each = pairs.to_series().is_unique().all()
    as_eaten = found.keys() & DAY and found.keys() & {*NUTRIENT_COLUMNS}
    return bool(not one_name_each or as_eaten or found.keys() & {"food_id", *MEAL})


def _lists_foods(sheet: Sheet, found: dict[str, Column], given: Given, stem: str) -> bool:
    """Whether a table that names foods is a food table, and not a diary that lacks a column."""
    names = found.keys()
    if stem.startswith("foods"):
        return not (names & DAY and (names & MEAL or "user_id" in names))
    has_clock = "time" in found and not sheet.is_numeric(found["time"].header)  # not a recipe's
    if has_clock or names & {"user_id", "occasion", *DAY} or given.has_people_and_days(sheet):
        return False
    # A food table may say when each food is usually eaten, or when it was added.
    if "meal" in names and not names & {*NUTRIENT_COLUMNS}:
        return False
    foods = sheet.cells(found["food_name" if "food_name" in names else "food_id"].header)
    recurring = "meal" in names or foods.n_unique() < len(foods) / 2
    return not (recurring and any(sheet.mostly(header, A_DATE) for header in sheet.header))
