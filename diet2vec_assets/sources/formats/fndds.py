"""USDA's FNDDS "At A Glance" workbooks: nutrients per 100 g, and the weights of portions."""

import polars as pl

from diet2vec_assets.sources.columns import Column, names_among
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source

SERVING = "\0serving"
HEADERS = {
    "food_id": "foodcode",
    "food_name": "mainfooddescription",
    "category": "wweiacategorydescription",
}


def _lists_foods(sheet: Sheet) -> bool:
    """Someone's own table may borrow the two headers, and give nutrients for a serving."""
    own = names_among(sheet.header, {}) & {"grams", "serving_g", "serving_size", "quantity"}
    return sheet.has("foodcode", "mainfooddescription") and not own


def _has_nutrients(sheet: Sheet) -> bool:
    return _lists_foods(sheet) and "calories" in names_among(sheet.header, {})


def _has_portions(sheet: Sheet) -> bool:
    return sheet.has("foodcode", "portiondescription", "portionweightg")


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if not _lists_foods(sheet):
        if sheet.looks_plain() or sheet.file.suffix != ".xlsx":
            return None
        workbook = (other for other in given.beside(sheet) if other.file == sheet.file)
        return [] if any(map(_lists_foods, workbook)) else None
    if not _has_nutrients(sheet):
        if any(map(_has_nutrients, given.sheets)):
            return []
        # Portions and ingredients have several rows a food.
        foods = sheet.whole().filter(sheet.text("foodcode").is_first_distinct())
        sheet = Sheet.of(foods, sheet.file, sheet.name)
    # Portions from another edition fill in only where those beside the nutrients have none.
    portions = filter(_has_portions, [*given.sheets, *given.beside(sheet)])
    weights = {code: grams for table in portions for code, grams in _usual_portions(table)}
    serving = sheet.code("foodcode").replace_strict(weights, default=None, return_dtype=pl.String)
    found = sheet.columns(HEADERS) | {"serving_g": Column(SERVING)}
    rows = sheet.adding(serving.alias(SERVING))
    return [Source("fndds", "foods", rows, found, decimal="point", per_100g=True)]


def _usual_portions(sheet: Sheet) -> list[tuple[int, str]]:
    """What the survey assumes when no amount is given, or else the first portion."""
    grams = sheet.text("portionweightg")
    is_specified = sheet.label("portiondescription") != "quantity not specified"
    weighed = sheet.whole().filter(grams.str.contains("^[^-]*[1-9]"))
    portions = weighed.sort(is_specified, sheet.code("seqnum"), grams)
    portions = portions.select(code=sheet.code("foodcode"), grams=grams)
    return portions.unique("code", keep="first").rows()
