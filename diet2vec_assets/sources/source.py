"""What a format says about a sheet: which table it is, and where each plain column stands."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.audit import Notes
from diet2vec_assets.sources.columns import Column, recognise, simplified
from diet2vec_assets.sources.sheet import Sheet

Table = Literal["entries", "foods", "users", "weights"]

_NUTRIENTS = dict.fromkeys(STORED_NUTRIENTS, pl.Float64)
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
ABOUT_PEOPLE = ("age", "sex", "survey_weight", "stratum", "psu", "height_cm", "weight_kg", "bmi")
KEYS = ("user_id", "food_id", "occasion")


class Unusable(Refusal):
    """A file that diet2vec has no use for. Among others in a folder, it is only a warning."""


@dataclass(frozen=True)
class Given:
    """Everything that the user gave, for the formats that span several files."""

    sheets: Sequence[Sheet]
    settings: Settings

    @cached_property
    def _folders(self) -> dict[Path, list[Sheet]]:
        folders = defaultdict(list)
        for sheet in self.sheets:
            folders[sheet.file.location.parent].append(sheet)
        return folders

    def beside(self, sheet: Sheet) -> list[Sheet]:
        """The sheets in the same folder or zip."""
        return self._folders[sheet.file.location.parent]

    def names_foods(self, sheet: Sheet) -> bool:
        return bool(
            recognise(sheet.header, self.settings.columns).keys() & {"food_id", "food_name"}
        )


@dataclass(frozen=True)
class Source:
    format: str
    table: Table
    sheet: Sheet
    columns: Mapping[str, Column]  # any that is not in the plain layout is a number for `adjust`
    constants: Mapping[str, Any] = field(default_factory=dict)  # such as the file's one person
    date_order: str = "auto"  # what the format writes, unless the file shows otherwise
    decimal: str = "auto"
    marks: Sequence[tuple[str, str, pl.Expr]] = ()  # an action, its reason, and the sheet's rows
    adjust: Callable[[pl.DataFrame, Notes], pl.DataFrame] | None = None  # works on parsed values
    extras: tuple[str, ...] = ()  # a users table's other columns, if not all of them
    superseded: frozenset[date] = frozenset()  # days that a later export has too

    def integer_keys(self) -> dict[str, bool]:
        """For each key that this source has, whether the file stores it as integers."""
        keys = {key: False for key in KEYS if key in self.constants}
        if "food_name" in self.columns:
            keys["food_id"] = False
        for key in KEYS:
            if key in self.columns:
                dtype = self.sheet.sample.schema.get(self.columns[key].header, pl.String())
                keys[key] = dtype.is_integer() and dtype not in (pl.UInt64, pl.Int128)
        return keys

    def other_columns(self) -> dict[str, str]:
        """The rest of a users table, by name. Those that features look for get their plain one."""
        read = {"user_id", *(column.header for column in self.columns.values())}
        rest = [name for name in self.extras or self.sheet.header if name.strip()]
        plain = {
            self.sheet.find(simplified(name)): name for name in ABOUT_PEOPLE if name not in rest
        }
        return {plain.get(name, name): name for name in rest if name not in read}


def conform(rows: pl.DataFrame, table: str) -> pl.DataFrame:
    """All of a table's columns in their order, null where `rows` has none."""
    return rows.select(
        pl.col(name) if name in rows else pl.repeat(None, len(rows), dtype=dtype).alias(name)
        for name, dtype in SCHEMAS[table].items()
    )
