"""What a format says about a sheet: which table it is, and where each plain column stands."""

import re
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
from diet2vec_assets.sources.columns import FROM_FILE_NAME, Column, names_among, simplified, words
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.spellings import ABOUT_A_DAY, ABOUT_A_PERSON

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
    "users": {"user_id": pl.String, "weight_kg": pl.Float64},  # and whatever else the files hold
    "weights": {"user_id": pl.String, "date": pl.Date, "weight_kg": pl.Float64},
}
ABOUT_PEOPLE = ("age", "sex", "survey_weight", "stratum", "psu", "height_cm", "weight_kg", "bmi")
ID_COLUMNS = ("user_id", "food_id", "occasion")
FOOD, DAY = {"food_id", "food_name"}, {"date", "day"}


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

    def names(self, sheet: Sheet) -> set[str]:
        """The plain columns that a sheet has."""
        return names_among(sheet.header, self.settings.columns)

    def names_foods(self, sheet: Sheet) -> bool:
        return bool(self.names(sheet) & FOOD)

    def has_people_and_days(self, sheet: Sheet) -> bool:
        """Under any headers at all. Such a table is never a food table."""
        names, spaced = self.names(sheet), [words(header) for header in sheet.header]
        own_file = self.settings.columns.get("user_id") == FROM_FILE_NAME
        if names & DAY and ("user_id" in names or own_file):
            return True
        return ("user_id" in names or any(re.search(ABOUT_A_PERSON, s) for s in spaced)) and (
            bool(names & DAY) or any(re.search(ABOUT_A_DAY, s) for s in spaced)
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
    per_100g: bool = False  # whether every nutrient is, whatever its header says
    scaled: bool = False  # by `adjust`, since each row says whether it is per 100 g or per serving
    marks: Sequence[tuple[str, str, pl.Expr]] = ()  # an action, its reason, and the sheet's rows
    adjust: Callable[[pl.DataFrame, Notes], pl.DataFrame] | None = None  # works on parsed values
    extras: tuple[str, ...] = ()  # a users table's other columns, if not all of them
    superseded: frozenset[date] = frozenset()  # days that a later export has too
    repeated: pl.Series | None = None  # the sorted lines whose rows another file has too
    # For each column that the format works out itself, the spellings of the headers that it uses.
    derived: Mapping[str, str] = field(default_factory=dict)

    def read_as(self) -> dict[str, str]:
        """Each header that is read, and as what."""
        units = {c.unit_header: "unit" for c in self.columns.values() if c.unit_header}
        own = {column.header: name for name, column in reversed([*self.columns.items()])}
        if self.table == "users":
            own = {header: name for name, header in self.other_columns().items()} | own
        own = {header: stored_as(name) for header, name in own.items()}
        return units | own | self.sheet.uses(self.derived)

    def integer_keys(self) -> dict[str, bool]:
        """For each key that this source has, whether the file stores it as integers."""
        keys = {key: False for key in ID_COLUMNS if key in self.constants}
        if "food_name" in self.columns:
            keys["food_id"] = False
        for key in ID_COLUMNS:
            if key in self.columns:
                dtype = self.sheet.sample.schema.get(self.columns[key].header, pl.String())
                keys[key] = dtype.is_integer() and dtype not in (pl.UInt64, pl.Int128)
        return keys

    def other_columns(self) -> dict[str, str]:
        """The rest of a users table, by name. Those that features look for get their plain one."""
        read = {"user_id", self.columns["user_id"].header}
        rest = [name for name in self.extras or self.sheet.header if name.strip()]
        plain = {
            self.sheet.find(simplified(name)): name for name in ABOUT_PEOPLE if name not in rest
        }
        named = {plain.get(name, name): name for name in rest if name not in read}
        return {name: header for name, header in named.items() if name not in self.columns}


def stored_as(name: str) -> str:
    """Available carbohydrate is stored as carbohydrate, once its fibre is added."""
    return name.removeprefix("available_")


def conform(rows: pl.DataFrame, table: str) -> pl.DataFrame:
    """All of a table's columns in their order, null where `rows` has none."""
    return rows.select(
        pl.col(name) if name in rows else pl.repeat(None, len(rows), dtype=dtype).alias(name)
        for name, dtype in SCHEMAS[table].items()
    )
