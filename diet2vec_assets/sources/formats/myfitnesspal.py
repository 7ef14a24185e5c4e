"""The public MyFitnessPal research set, `mfp-diaries.tsv`: one line a day, with meals as JSON."""

import csv
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.terms import QUICK_ADD
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.amounts import measured
from diet2vec_assets.sources.audit import NOTHING_LOGGED, Notes
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.delimited import MAX_ROW_BYTES, MIXED_ENCODINGS, ROW_TOO_LONG
from diet2vec_assets.sources.sheet import FAULT, FIRST_BATCH_ROWS, LINE, TEXT, Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable

DAY_LINE = re.compile(r'^[^\t;,\n]+([\t;,])[^\t;\n]{6,30}?\1"?\[\s*[\[{]', re.MULTILINE)
MAX_JSON_DEPTH = 32  # real lines have 6
# A person picks a few of these to track, and the rest are unknown.
LABELS = {
    "Calories": "calories",
    "Fat": "fat_g",
    "Carbs": "carbs_g",
    "Protein": "protein_g",
    "Sat Fat": "saturated_fat_g",
    "Chol": "cholesterol_mg",
    "Sodium": "sodium_mg",
    "Fiber": "fiber_g",
    "Sugar": "sugar_g",
}
HEADER = ("user_id", "date", "meal", "dish", *LABELS.values())
SCHEMA = {LINE: pl.Int64, **dict.fromkeys((TEXT, FAULT, *HEADER), pl.String)}
Row = tuple[Any, ...]


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    premium = sheet.has("date", "meal", "calories") and sheet.find("polyunsaturatedfat", "transfat")
    if premium and not given.names_foods(sheet):
        raise Unusable(
            "This is MyFitnessPal's premium export, which has totals for each meal but names no "
            "foods. diet2vec needs an export with one row a food, such as mfp-diaries.tsv, "
            "Lose It!'s food log or Cronometer's servings."
        )
    if sheet.looks_plain() or not (first := DAY_LINE.search(sheet.opening)):
        return None
    days = partial(_batches, sheet, first[1], sheet.opening.count("\n", 0, first.start()))
    # The serving follows the last comma, unless that comma is inside a number.
    parts = pl.col("dish").str.extract_groups(r"(?s)^(.*), (.*)$").struct
    dishes = Sheet(sheet.file, sheet.name, HEADER, days, first[1]).adding(
        pl.coalesce(parts[0], "dish").alias("food_name"), parts[1].alias("serving")
    )
    found = {name: Column(name) for name in ("user_id", "date", "meal", "food_name", *NUTRIENTS)}
    found["grams"] = measured("serving")
    return [Source("myfitnesspal", "entries", dishes, found, decimal="point", adjust=_adjust)]


def _adjust(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """The app shows a zero for each nutrient of quick-add calories, but nobody knows them."""
    quick = pl.col("food_name").str.contains(QUICK_ADD).fill_null(False)
    others = pl.col(name for name in NUTRIENTS if name != "calories")
    return values.with_columns(pl.when(~quick | (others != 0)).then(others))


def _batches(sheet: Sheet, separator: str, title_lines: int) -> Iterator[pl.DataFrame]:
    rows: list[Row] = []
    with sheet.file.open() as stream:
        text = io.TextIOWrapper(stream, sheet.encoding.replace("utf_8", "utf_8_sig"))
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW_BYTES), ""), 1):
                if len(line) == MAX_ROW_BYTES:
                    raise Refusal(ROW_TOO_LONG, f"line {number}")
                if line.strip(f"{separator} \n") and number > title_lines:
                    rows += _day(number, line.rstrip("\n"), separator)
                if len(rows) >= FIRST_BATCH_ROWS:
                    yield pl.DataFrame(rows, SCHEMA, orient="row", strict=False)
                    rows = []
        except UnicodeError:
            raise Refusal(MIXED_ENCODINGS) from None
    yield pl.DataFrame(rows, SCHEMA, orient="row", strict=False)


def _day(number: int, line: str, separator: str) -> list[Row]:
    """One row a dish, or one row that says why there are none."""
    cells = line.split(separator)
    try:
        if any(cell.startswith('"') for cell in cells[:3]):  # a spreadsheet has quoted the JSON
            cells = next(csv.reader([line], delimiter=separator))
        rows = [
            (number, None, None, *cells[:2], *_texts(meal["meal"], dish["name"]), *_values(dish))
            for meal in json.loads(cells[2])
            for dish in meal["dishes"]
        ]
        fault = NOTHING_LOGGED
    except (ValueError, LookupError, TypeError, RecursionError, csv.Error):
        if _depth(line) > MAX_JSON_DEPTH:
            cause = f"The JSON is nested deeper than the limit of {MAX_JSON_DEPTH}."
            raise Refusal(cause, f"line {number}") from None
        rows, fault = [], "unreadable JSON"
    return rows or [(number, line, fault, cells[0], *[None] * (len(HEADER) - 1))]


def _texts(*values: Any) -> list[str | None]:
    if any(isinstance(value, list | dict) for value in values):
        raise TypeError
    return [None if value is None else str(value) for value in values]


def _values(dish: Any) -> list[str | None]:
    stated = {nutrient["name"]: nutrient["value"] for nutrient in dish["nutritions"]}
    values = [stated.get(label) for label in LABELS]
    return values if {*map(type, values)} <= {str, type(None)} else _texts(*values)


def _depth(line: str) -> int:
    brackets = re.findall(r"[][{}]", line)
    return max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0)
