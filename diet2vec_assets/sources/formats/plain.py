"""The plain layout: entries, foods, users and weights, told apart by their columns."""

from pathlib import Path

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources import columns
from diet2vec_assets.sources.audit import REPAIRED, Notes
from diet2vec_assets.sources.columns import BODY, HELPERS, Column, simplified
from diet2vec_assets.sources.exports import person
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import SCHEMAS, Given, Source, Table

FROM_FILE_NAME = "@file"
WHEN = {"date", "day", "time", "meal", "occasion"}
FOOD = {"food_id", "food_name"}
AMOUNT = {"servings", "grams"}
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
HINTS = {
    "user_id": f" If each file is one person's, pass `--column user_id={FROM_FILE_NAME}`.",
    "weight_kg": " If its header gives no unit, pass `--weight-unit kg` or `--weight-unit lb`.",
}


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    settings = given.settings
    found = columns.recognise(sheet.header, settings.columns)
    table = _table(sheet, found)
    if table is None:
        return None
    found = _settle_dates(sheet, found)
    owner = {}
    if settings.columns.get("user_id") == FROM_FILE_NAME and "user_id" not in found:
        owner = {"user_id": person(sheet.file)} if table in ("entries", "weights") else {}
    if table == "weights" and sheet.has("weight") and settings.weight_unit != "auto":
        found.setdefault("weight_kg", Column(sheet.find("weight"), BODY[settings.weight_unit]))
    if table == "foods" and "grams" in found:
        found.setdefault("serving_g", found["grams"])
    for names in REQUIRED[table]:
        if not any(name in found or name in owner for name in names):
            # Any entry could name its food instead, but that is not what the user left out.
            wanted = [name for name in names if name != "food_name" or names[0] == name]
            raise Refusal(
                f"The {table} table has no {' or '.join(wanted)} column. If it goes by another "
                f"header, pass `--column {wanted[0]}=HEADER`.{HINTS.get(wanted[0], '')}"
            )
    if table == "entries" and "grams" not in found and any(c.per_100g for c in found.values()):
        raise Refusal("The nutrients are per 100 g, but the entries have no grams column.")
    helpers = HELPERS if table in ("entries", "foods") else ()
    used = {name: found[name] for name in (*SCHEMAS[table], *helpers) if name in found}
    if "available_carbs_g" in used and "carbs_g" not in used:
        used["carbs_g"] = used["available_carbs_g"]
        return [Source("plain", table, sheet, used, owner, adjust=_with_fibre)]
    return [Source("plain", table, sheet, used, owner)]


def _with_fibre(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """The plain layout's carbohydrate includes fibre, and "available" carbohydrate does not."""
    if "fiber_g" not in values:
        return values
    added = (values["fiber_g"] > 0) & values["carbs_g"].is_not_null()
    notes.add(REPAIRED, "fibre added to available carbohydrate", added)
    return values.with_columns(pl.col("carbs_g") + pl.col("fiber_g").fill_null(0))


def _table(sheet: Sheet, found: dict[str, Column]) -> Table | None:
    names, stem = set(found), Path(sheet.name).stem.lower()
    nutrients = names & set(NUTRIENTS)
    # A table of people may well have a "name".
    if "food_name" in names and not simplified(found["food_name"].header).startswith("food"):
        vague_name = not (nutrients or "food_id" in names or names & (WHEN - {"date"}))
        if vague_name and not stem.startswith(("entries", "foods")):
            names.remove("food_name")
    if not names & (FOOD | {"meal"}) and not stem.startswith("entries"):
        weighed = "weight_kg" in names or "weight" in map(simplified, sheet.header)
        if "date" in names and weighed and not stem.startswith("users"):
            return "weights"
        if "user_id" in names and not (names & WHEN and names & (nutrients | AMOUNT)):
            return "users"
    if names & WHEN and names & (FOOD | nutrients | {"user_id"}):
        return "foods" if stem.startswith("foods") and "meal" not in names else "entries"
    if "user_id" in names and names & FOOD:
        return "foods" if stem.startswith("foods") else "entries"
    if "food_name" in names or ("food_id" in names and nutrients):
        return "foods"
    return next((table for table in REQUIRED if stem.startswith(table) and sheet.header), None)


def _settle_dates(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
    """Headers are loose about time: a "day" may be a date, and a "date" may hold the time."""

    def looks_like(name: str, pattern: str) -> bool:
        cells = sheet.sample[found[name].header]
        return not cells.dtype.is_nested() and bool(
            cells.cast(pl.String).str.contains(pattern).any()
        )

    found = dict(found)
    for name in ("day", "time"):
        if "date" not in found and name in found and looks_like(name, r"\d[-/.]\w+[-/.]\d"):
            found["date"] = found[name]
    if "date" in found:
        if "day" in found and (found["day"] == found["date"] or looks_like("day", r"^\D+$")):
            del found["day"]
        clock = r"[T ]\d?([1-9]\d?:\d|\d:[1-9]|\d:0[1-9])"
        if not found.keys() & {"meal", "time", "occasion"} and looks_like("date", clock):
            found["time"] = found["date"]
    return found
