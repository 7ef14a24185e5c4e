"""ASA24's Items file, of recalls or of food records."""

from dataclasses import replace

from diet2vec_assets.sources.audit import FLAGGED
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable

# These codes are not NHANES's.
MEALS = ("breakfast", "brunch", "lunch", "dinner", "supper", "snack", "drink", "supplement")
BROKEN_OFF = 5
MEAL, DAY = "\0meal", "\0day"
HEADERS = {
    "user_id": "username",
    "date": "intakestartdatetime intakedate",
    "time": "occtime",
    "occasion": "occno",
    "food_id": "foodcode",
    "food_name": "fooddescription",
    "grams": "foodamt",
}
DERIVED = {
    "day": "recallno recordno recorddayno",
    "meal": "occname",
    "filter": "recallstatus recordstatus",
}


def _is_items(sheet: Sheet) -> bool:
    return sheet.has("username", "occno", "foodcode")


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if not sheet.has("username") or not sheet.find("recallno", "recordno", "recorddayno"):
        return None
    if not _is_items(sheet):
        if any(map(_is_items, given.beside(sheet))):
            return []
        if given.names_foods(sheet):
            return None
        raise Unusable("This ASA24 file does not list the foods. Use the study's Items file.")
    found = sheet.columns(HEADERS) | {"meal": Column(MEAL), "day": Column(DAY)}
    day = sheet.code("recallno", "recorddayno", "recordno")
    if sheet.has("recordno", "recorddayno"):
        day += 100 * (sheet.code("recordno") - 1)
    meal = sheet.code("occname").replace_strict(dict(enumerate(MEALS, 1)), default=None)
    sheet = sheet.adding(day.alias(DAY), meal.fill_null(sheet.text("occname")).alias(MEAL))
    unfinished = sheet.code("recallstatus", "recordstatus") == BROKEN_OFF
    marks = [(FLAGGED, "the recall was broken off", unfinished)]
    source = Source("asa24", "entries", sheet, found, {"_coded": True}, "month-first", "point")
    return [replace(source, marks=marks, derived=DERIVED)]
