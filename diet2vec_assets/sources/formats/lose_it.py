"""Lose It!: the food log in each layout, and the weigh-ins of the full export."""

from dataclasses import replace

import polars as pl

from diet2vec_assets.sources.amounts import measured
from diet2vec_assets.sources.audit import DELETED, EXERCISE, NO_WEIGHT_UNIT
from diet2vec_assets.sources.formats import apps
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source
from diet2vec_assets.sources.spellings import BODY

FORMAT = "lose_it"
# Columns that only the export's other files have.
OTHER_FILES = ("deleted", "lastupdated", "uniqueid", "value", "foodcals", "body")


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
    found, owner = apps.owner(sheet, given)
    found |= sheet.columns({"date": "date", "food_name": "name", "meal": "meal type"})
    found["grams"] = measured(sheet.find("quantity"), sheet.find("units"))
    sheet = _without_deleted(sheet).setting_aside(
        EXERCISE, sheet.label("meal", "type") == "exercise"
    )
    derived = sheet.roles({"filter": "deleted"})
    return Source(FORMAT, "entries", sheet, found, owner, "month-first", "point", derived=derived)


def _weights(sheet: Sheet, given: Given) -> Source:
    unit = _unit_of_profile(sheet, given) or given.settings.weight_unit
    found, owner = apps.owner(sheet, given)
    found |= sheet.columns({"date": "date", "weight_kg": "weight"})
    found["weight_kg"] = replace(found["weight_kg"], factor=BODY.get(unit, 1))
    sheet = _without_deleted(sheet).setting_aside(NO_WEIGHT_UNIT, pl.lit(unit == "auto"))
    derived = sheet.roles({"filter": "deleted"})
    return Source(FORMAT, "weights", sheet, found, owner, "month-first", "point", derived=derived)


def _unit_of_profile(sheet: Sheet, given: Given) -> str | None:
    """The weigh-ins have no unit, but a plan such as "1 lb per week" names it."""
    for profile in given.beside(sheet):
        if profile.has("name", "value"):
            plan = profile.sample.filter(profile.label("name") == "plan")
            units = plan.select(profile.label("value").str.extract(r"\b(kg|lb)s?\b")).to_series()
            if len(units):
                return str(units[0] or "") or None
    return None
