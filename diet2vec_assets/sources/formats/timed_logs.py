"""Free-text logs with a time and no meal, as myCircadianClock and the TREETS package have them."""

from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source

HEADERS = {
    "user_id": "uniquecode pid",
    "food_name": "desctext",
    "date": "originallogtime",
    "time": "originallogtime",
}


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    found = sheet.columns(HEADERS)
    return [Source("timed_logs", "entries", sheet, found)] if len(found) == len(HEADERS) else None
