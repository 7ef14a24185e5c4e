"""What the diaries of phone apps have in common."""

from collections.abc import Mapping

import polars as pl

from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.sources import columns
from diet2vec_assets.sources.audit import Notes
from diet2vec_assets.sources.columns import PORTION, Column
from diet2vec_assets.sources.exports import person
from diet2vec_assets.sources.rules import outweighed
from diet2vec_assets.sources.sheet import Sheet

GRAMS = "\0grams"
WEIGHED = r"(?i)^\s*([\d.,]+)\s*(kg|kilograms?|g|gr|gm|grams?|gram\(s\)|oz\.?|ounces?)\s*$"


def nutrients_and_owner(
    sheet: Sheet, mapping: Mapping[str, str]
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns that need no telling, and the person's id unless someone has added a column."""
    found = columns.recognise(sheet.header, mapping)
    known = {name: found[name] for name in ("user_id", "time", *STORED_NUTRIENTS) if name in found}
    return known, {} if "user_id" in known else {"user_id": person(sheet.file)}


def grams_in(amount: pl.Expr) -> pl.Expr:
    """The weight in a text such as "150.00 g". Cups and slices have none."""
    number = amount.str.extract(WEIGHED, 1).str.replace_all(r"^([1-9]\d?),(\d{3})", "${1}${2}")
    unit = amount.str.extract(WEIGHED, 2).str.head(1).str.to_lowercase()
    factor = unit.replace_strict({"g": 1.0, "k": 1000.0, "o": PORTION["oz"]}, default=None)
    return (number.str.replace(",", ".").cast(pl.Float64, strict=False) * factor).alias(GRAMS)


def without_false_grams(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """People enter their own foods as "1 g". The nutrients still hold, but the weight does not."""
    return values.with_columns(grams=pl.when(~outweighed(values, "grams")).then("grams"))
