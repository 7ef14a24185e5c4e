"""What a format says about a sheet: which table it is, and where each plain column stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.sheet import Sheet

Table = Literal["entries", "foods", "users", "weights"]

_NUTRIENTS = dict.fromkeys(NUTRIENTS, pl.Float64)
SCHEMAS: dict[str, dict[str, Any]] = {
    "entries": {
        "user_id": pl.String,
        "date": pl.Date,
        "day": pl.Int32,
        "meal": pl.String,
        "occasion": pl.String,
        "time": pl.Time,
        "food_id": pl.String,
        "food_name": pl.String,
        "servings": pl.Float64,
        "grams": pl.Float64,
        **_NUTRIENTS,
        "_coded": pl.Boolean,  # the name comes from a survey's code list; nobody typed it
    },
    "foods": {
        "food_id": pl.String,
        "food_name": pl.String,
        "category": pl.String,
        "serving_g": pl.Float64,
        **_NUTRIENTS,
    },
    "users": {"user_id": pl.String},  # and whatever else the files hold
    "weights": {"user_id": pl.String, "date": pl.Date, "weight_kg": pl.Float64},
}
KEYS = ("user_id", "food_id", "occasion")


@dataclass(frozen=True)
class Source:
    format: str
    table: Table
    sheet: Sheet
    columns: Mapping[str, Column]
    constants: Mapping[str, Any] = field(default_factory=dict)  # such as the file's one person
    date_order: str = "auto"  # where the format fixes it
    decimal: str = "auto"

    def integer_keys(self) -> dict[str, bool]:
        """For each key that this source has, whether the file stores it as integers."""
        keys = {key: False for key in KEYS if key in self.constants}
        if "food_name" in self.columns:
            keys["food_id"] = False
        for key in KEYS:
            if key in self.columns:
                dtype = self.sheet.sample.schema[self.columns[key].header]
                keys[key] = dtype.is_integer() and dtype not in (pl.UInt64, pl.Int128)
        return keys

    def unread_columns(self) -> list[str]:
        read = {column.header for column in self.columns.values()}
        return [name for name in self.sheet.header if name.strip() and name not in read]


def conform(rows: pl.DataFrame, table: str) -> pl.DataFrame:
    """All of a table's columns in their order, null where `rows` has none."""
    return rows.select(
        pl.col(name) if name in rows else pl.repeat(None, len(rows), dtype=dtype).alias(name)
        for name, dtype in SCHEMAS[table].items()
    )
