"""Cronometer's servings export."""

import polars as pl

from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.formats import apps
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable

MEAL = "\0meal"


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if not sheet.has("day", "foodname", "amount") or sheet.find("meal"):
        if sheet.has("date", "energykcal") and sheet.find("completed", "netcarbsg"):
            _refuse_summary(sheet, given)
        return None
    found, owner = apps.nutrients_and_owner(sheet, given.settings.columns)
    if not owner and not sheet.find("group"):
        return None
    found |= sheet.columns({"date": "day", "food_name": "foodname"})
    # Without diary groups a whole day is "Uncategorized", and its times say more.
    by_time = (sheet.label("group") == "uncategorized") & (sheet.label("time") != "")
    meal = pl.when(~by_time).then(sheet.text("group")).alias(MEAL)
    return [
        Source(
            "cronometer",
            "entries",
            sheet.adding(meal, apps.grams_in(sheet.text("amount"))),
            found | {"meal": Column(MEAL), "grams": Column(apps.GRAMS)},
            owner,
            adjust=apps.without_false_grams,
        )
    ]


def _refuse_summary(sheet: Sheet, given: Given) -> None:
    if not given.names_foods(sheet):
        raise Unusable(
            "This is Cronometer's daily summary, which names no foods. "
            "Export Food & Recipe Entries (servings.csv) instead."
        )
