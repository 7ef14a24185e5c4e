"""What every exported table and column means. The wording is in `codebook.toml`."""

import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files

import polars as pl

from diet2vec_assets.store.columns import Column

ABOUT = "_about"
UNDESCRIBED = "Not described"
SCHEMA = dict.fromkeys(("table", "column", "type", "description"), pl.String)


@cache
def _sections() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("codebook.toml").read_text("utf-8"))


def meaning(table: str, column: str) -> str:
    """From the first section that matches the table and has the column."""
    for pattern, entries in _sections().items():
        if fnmatchcase(table, pattern):
            if column in entries:
                return entries[column]
            for columns, text in entries.items():
                if fnmatchcase(column, columns):
                    return text
    return UNDESCRIBED


def about(table: str) -> str:
    return meaning(table, ABOUT)


def describe(tables: Mapping[str, list[Column]]) -> pl.DataFrame:
    """A row for each table, without a `column`, and then one for each of its columns."""
    rows: list[tuple[str, str | None, str | None, str]] = []
    for table, columns in tables.items():
        rows.append((table, None, None, about(table)))
        rows += [(table, c.name, c.type, meaning(table, c.source)) for c in columns]
    return pl.DataFrame(rows, SCHEMA, orient="row")
