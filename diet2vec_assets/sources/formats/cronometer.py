"""Cronometer's exports of servings and of biometrics."""

import polars as pl

from diet2vec_assets.sources.amounts import NO_FACTOR, measured
from diet2vec_assets.sources.audit import NOT_A_WEIGH_IN
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.exports import ids_or_owner
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable

FORMAT = "cronometer"
MEAL = "\0meal"


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if sheet.has("metric", "unit", "amount") and sheet.find("day", "date"):
        return [_weights(sheet, given)]
    if not sheet.has("day", "foodname", "amount") or sheet.find("meal"):
        is_summary = sheet.has("date", "energykcal") and sheet.find("completed", "netcarbsg")
        if is_summary and not given.names_foods(sheet):
            raise Unusable(
                "This is Cronometer's daily summary, which names no foods. "
                "Export Food & Recipe Entries (servings.csv) instead."
            )
        return None
    found, owner = ids_or_owner(sheet, given)
    if not owner and not sheet.find("group"):
        return None
    found |= sheet.columns({"date": "day", "food_name": "foodname"})
    # Without diary groups a whole day is "Uncategorized", and its times say more.
    by_time = (sheet.label("group") == "uncategorized") & (sheet.label("time") != "")
    meal = pl.when(~by_time).then(sheet.text("group")).alias(MEAL)
    found |= {"meal": Column(MEAL), "grams": measured(sheet.find("amount"))}
    return [Source(FORMAT, "entries", sheet.adding(meal), found, owner, derived={"meal": "group"})]


def _weights(sheet: Sheet, given: Given) -> Source:
    found, owner = ids_or_owner(sheet, given)
    found |= sheet.columns({"date": "day date"})
    found["weight_kg"] = Column(sheet.find("amount"), NO_FACTOR, unit_header=sheet.find("unit"))
    # A connected scale adds its name: "Weight (Withings)".
    other = ~sheet.label("metric").str.contains(r"^weight( \(.*\))?$")
    rows = sheet.setting_aside(NOT_A_WEIGH_IN, other)
    return Source(FORMAT, "weights", rows, found, owner, derived={"filter": "metric"})
