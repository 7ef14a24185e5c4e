"""The columns of a plain table whose headers leave something open, settled from their cells."""

from collections.abc import Mapping, Set
from dataclasses import replace

import polars as pl

from diet2vec_assets.sources.amounts import ANY_OTHER, NO_FACTOR, measured
from diet2vec_assets.sources.columns import Column, mapped, plain_name, recognise, simplified
from diet2vec_assets.sources.mapping import all_per_100g
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import FOOD
from diet2vec_assets.sources.spellings import PORTION

MEAL = {"meal", "time", "occasion"}
AMOUNT = {"servings", "grams"}
LEAST_SERVING_G = 5  # a column of smaller serving sizes counts cups or pieces


def settle_amounts(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
    """A quantity is a weight or a number of servings, as its own unit says."""
    unit = found["unit"].header if "unit" in found else ""
    # Where a quantity is known to count servings, so does any unit that is no weight.
    counting = {**dict.fromkeys(PORTION, NO_FACTOR), ANY_OTHER: 1.0}
    for name in sorted(AMOUNT & found.keys()):
        header = found[name].header
        is_mapped = plain_name(header) not in AMOUNT
        if unit and is_mapped and not found.keys() & {"serving_size", "serving_g"}:
            both = dict.fromkeys(AMOUNT, measured(header, unit))
            told = replace(both[name], factor=found[name].factor)
            return (
                both | found | {name: replace(told, units=counting) if name == "servings" else told}
            )
    if "quantity" not in found or found.keys() & AMOUNT:
        return found
    amount = measured(found["quantity"].header, unit)
    if any(column.per_serving for column in found.values()):
        return found | {"grams": amount, "servings": replace(amount, factor=1, units=counting)}
    if not unit and not sheet.cells(amount.header).str.contains(r"\d\s*\p{L}").any():
        return found
    return found | dict.fromkeys(AMOUNT, amount)


def settle_meal_ids(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
    """A meal's id is its occasion where it keeps two snacks apart, and is no mere row number."""
    header = sheet.find("mealid", "mealno", "mealnumber")
    day = found.get("date") or found.get("day")
    if not header or not day or "occasion" in found or "meal" not in found:
        return found
    keys = {day.header, *(found[name].header for name in ("user_id", "meal") if name in found)}
    splits = sheet.sample.n_unique([*keys]) < sheet.sample.n_unique([*{*keys, header}])
    groups = sheet.sample.n_unique([*{*keys, header}]) < len(sheet.sample)
    return found | {"occasion": Column(header)} if splits and groups else found


def settle_names(sheet: Sheet, mapping: Mapping[str, str]) -> dict[str, Column]:
    """An "item" may be a number, and the names may stand first, under no header."""
    found = recognise(sheet.header, mapping)
    name, first = found.get("food_name"), sheet.header[0]
    if name and "food_name" not in mapped(sheet.header, mapping) and sheet.is_numeric(name.header):
        return found | recognise((h for h in sheet.header if h != name.header), mapping)
    if not found.keys() & FOOD and not first.strip() and sheet.mostly(first, r"\p{L}{3}"):
        return found | {"food_name": Column(first)} if "calories" in found else found
    return found


def with_units_row(sheet: Sheet, found: dict[str, Column], told: Set[str]) -> dict[str, Column]:
    """Some food tables give the units in a row of their own, under the header."""
    settled = dict(found)
    for name, column in found.items():
        unit = simplified("".join(sheet.cells(column.header).head(1).drop_nulls()))
        if unit in column.units and name not in told:
            settled[name] = replace(column, factor=column.units[unit], unit=unit)
    return settled


def settle_servings(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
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
    # The energy's "per 100 g" speaks for the rest, as does any where there is no other weight.
    by_energy = "calories" in found and found["calories"].per_100g
    if by_energy or (per_100g and not serving) or "100g" in title:
        found = all_per_100g(found)
    return found | ({"serving_g": serving} if serving else {})


def settle_dates(sheet: Sheet, found: dict[str, Column]) -> dict[str, Column]:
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
