"""Lose It!: the food log in each layout, and the weigh-ins of the full export."""

from functools import partial

import polars as pl

from diet2vec_assets.sources.amounts import measured
from diet2vec_assets.sources.audit import DELETED, EXERCISE, NO_WEIGHT_UNIT
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.exports import ids_or_owner
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source
from diet2vec_assets.sources.spellings import BODY

# Columns that only the export's other files have.
OTHER_FILES = ("deleted", "lastupdated", "uniqueid", "value", "foodcals", "body")
_source = partial(
    Source, "lose_it", date_order="month-first", decimal="point", derived={"filter": "deleted"}
)


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if _is_log(sheet):
        return [_entries(sheet, given)]
    if sheet.has("date", "weight", "lastupdated"):
        return [_weights(sheet, given)]
    spare = sheet.find(*OTHER_FILES) and not sheet.looks_plain()
    spare = spare and not given.names(sheet) & {"user_id", "meal"}
    return [] if spare and any(map(_is_log, given.beside(sheet))) else None


def _is_log(sheet: Sheet) -> bool:
    shared = sheet.has("date", "name", "quantity", "units") and sheet.find("meal", "type")
    # Someone's own table with ids may well have the same few columns, and other dates.
    return bool(shared and (sheet.find("icon", "deleted") or not sheet.find("userid")))


def _without_deleted(sheet: Sheet) -> Sheet:
    return sheet.setting_aside(DELETED, sheet.label("deleted").is_in(["1", "1.0", "true", "yes"]))


def _entries(sheet: Sheet, given: Given) -> Source:
    found, owner = ids_or_owner(sheet, given)
    found |= sheet.columns({"date": "date", "food_name": "name", "meal": "meal type"})
    found["grams"] = measured(sheet.find("quantity"), sheet.find("units"))
    is_exercise = sheet.label("meal", "type") == "exercise"
    rows = _without_deleted(sheet).setting_aside(EXERCISE, is_exercise)
    return _source("entries", rows, found, owner)


def _weights(sheet: Sheet, given: Given) -> Source:
    unit = _unit_of_profile(sheet, given) or given.settings.weight_unit
    found, owner = ids_or_owner(sheet, given)
    found |= sheet.columns({"date": "date"})
    found["weight_kg"] = Column(sheet.find("weight"), BODY.get(unit, 1))
    rows = _without_deleted(sheet).setting_aside(NO_WEIGHT_UNIT, pl.lit(unit == "auto"))
    return _source("weights", rows, found, owner)


def _unit_of_profile(sheet: Sheet, given: Given) -> str | None:
    """The weigh-ins have no unit, but a plan such as "1 lb per week" names it."""
    for profile in given.beside(sheet):
        if profile.has("name", "value"):
            plan = profile.sample.filter(profile.label("name") == "plan")
            units = plan.select(profile.label("value").str.extract(r"\b(kg|lb)s?\b")).to_series()
            if len(units):
                return str(units[0] or "") or None
    return None
