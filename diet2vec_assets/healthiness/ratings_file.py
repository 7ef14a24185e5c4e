"""Read a table of ratings: one row a rating, or one a food."""

import re
from pathlib import Path

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.amounts import read_amounts
from diet2vec_assets.sources.columns import Column, recognise, simplified
from diet2vec_assets.sources.files import open_sheets
from diet2vec_assets.sources.numbers import NumberReader
from diet2vec_assets.sources.sheet import FAULT, LINE, Sheet
from diet2vec_assets.sources.text import tidy

SPELLINGS = {
    "rating": ("rating", "meanrating", "healthiness", "healthinessrating", "score"),
    "rater": ("rater", "raterid", "respondent", "respondentid"),
    "group": ("group", "ratergroup"),
    "condition": ("condition",),
}
LABELS = ("food_name", "category", "rater", "group", "condition")
DONT_KNOW = r"(?i)^\W*((i )?(do ?n.?t|do not)[ _]know|dontknow|i?dk|not sure|unsure)\W*$"
HAS_A_UNIT = re.compile(r"(?i)[\W_](g|mg|mcg|ug|µg|iu)\W*((per)?[\W_]*100 ?g\W*)?$")
OTHER_NUTRIENT = "other: "  # starts the name of a nutrient that the plain layout lacks


def read_ratings(path: Path, decimal: str = "auto") -> pl.DataFrame:
    """`LABELS`, `rating` (null for "don't know"), and every nutrient given, per 100 g."""
    if not path.is_file():
        raise Refusal("There is no such file of ratings.", str(path))
    familiar = {name: name for names in SPELLINGS.values() for name in names}
    sheets = [(sheet, _columns(sheet)) for sheet in open_sheets(path, familiar)]
    tables = [
        _parse(sheet, columns, decimal)
        for sheet, columns in sheets
        if {"food_name", "rating"} <= columns.keys()
    ]
    if not tables:
        raise Refusal("A ratings file needs the columns food_name and rating.", str(path))
    return pl.concat(tables, how="diagonal")


def _columns(sheet: Sheet) -> dict[str, Column]:
    plain = recognise(sheet.header, {})
    wanted = ("food_name", "category", "serving_g", *NUTRIENTS)
    columns = {name: plain[name] for name in wanted if name in plain}
    if "user_id" in plain:
        columns["rater"] = plain["user_id"]
    for name, spellings in SPELLINGS.items():
        headers = [h for spelling in spellings for h in sheet.header if simplified(h) == spelling]
        if len({simplified(header) for header in headers}) < len(headers):
            raise Refusal(f"Two columns hold {name}. Remove or rename one of them.", sheet.name)
        if headers:
            columns[name] = Column(headers[0])
    for header in sheet.header:
        if HAS_A_UNIT.search(header) and not recognise([header], {}):
            columns[OTHER_NUTRIENT + header] = Column(header, per_100g="100" in header)
    return columns


def _parse(sheet: Sheet, columns: dict[str, Column], decimal: str) -> pl.DataFrame:
    batches = list(sheet.batches())
    if not sum(map(len, batches)):
        raise Refusal("The ratings file has no rows.", sheet.name)
    rows = pl.concat(batches, how="diagonal_relaxed")

    def refuse(faulty: pl.Series, cause: str) -> None:
        if faulty.any():
            raise Refusal(cause, f"{sheet.name}, line {rows[LINE].filter(faulty)[0]}")

    if FAULT in rows:
        refuse(rows[FAULT].is_not_null(), "A row has more cells than the header.")
    numeric = {name: column for name, column in columns.items() if name not in LABELS}
    if (rating := rows[columns["rating"].header]).dtype == pl.String:
        rows = rows.with_columns(rating.str.replace(DONT_KNOW, ""))
    cells = [rows[column.header] for column in numeric.values()]
    reader = NumberReader(lambda: iter([cells]), decimal, sheet.separator)
    blank = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    table = {
        name: tidy(rows[columns[name].header]) if name in columns else blank for name in LABELS
    }
    for name, column in numeric.items():
        try:
            table[name], unreadable = read_amounts(name, column, rows, reader)
        except Refusal as refusal:
            cause = refusal.cause.replace("--decimal", "--ratings-decimal")
            raise Refusal(cause, refusal.place) from None
        refuse(unreadable, f"The {column.header} is not a number.")
        if name != "rating":
            refuse(table[name] < 0, f"The {column.header} is negative.")
    refuse(table["food_name"].is_null() & table["rating"].is_not_null(), "A rating has no food.")
    grams = pl.when(pl.col("serving_g") > 0).then("serving_g") if "serving_g" in table else 100
    per_serving = {name for name, column in numeric.items() if not column.per_100g}
    return (
        pl.DataFrame(table)
        .with_columns(
            pl.col(name) * (100 / grams) for name in per_serving - {"rating", "serving_g"}
        )
        .with_columns(pl.lit(None, pl.Float64).alias(n) for n in NUTRIENTS if n not in table)
        .drop("serving_g", strict=False)
        .drop_nulls("food_name")
    )
