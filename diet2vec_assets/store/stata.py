"""Stata files, with labels for the data set, its variables and the words."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, count
from pathlib import Path

import duckdb
import polars as pl

from diet2vec_assets.layout import LEVELS
from diet2vec_assets.store import codebook
from diet2vec_assets.store.columns import Column, Tables, flattened, select
from diet2vec_assets.store.database import identifier

MOST_CELLS = 20_000_000  # the writer holds a whole file in memory, so a longer table is split
LABEL_BYTES, VALUE_LABEL_BYTES, NAME_LENGTH = 80, 120, 32
RESERVED = r"byte|double|float|if|in|int|long|str\d+|strL|using|with|\d.*|_.*|"


def write(connection: duckdb.DuckDBPyConnection, tables: Tables, folder: Path) -> Tables:
    import pyreadstat

    too_long, words = _long_integers(connection, tables), _word_names(connection, tables)
    tables = {
        table: _legally_named([_storable(column, too_long) for column in flattened(columns)])
        for table, columns in tables.items()
    }
    for table, columns in tables.items():
        values = {column.name: _value_labels(table, column, words) for column in columns}
        for name, rows in _parts(connection, table, columns):
            pyreadstat.write_dta(
                rows,
                str(folder / f"{name}.dta"),
                file_label=_cut(codebook.about(table), LABEL_BYTES - 1),
                column_labels=[
                    _cut(codebook.meaning(table, c.source), LABEL_BYTES) for c in columns
                ],
                variable_value_labels={name: labels for name, labels in values.items() if labels},
            )
    return tables


def _parts(
    connection: duckdb.DuckDBPyConnection, table: str, columns: list[Column]
) -> Iterator[tuple[str, pl.DataFrame]]:
    [(rows,)] = connection.execute(f"SELECT count(*) FROM {identifier(table)}").fetchall()
    most = max(MOST_CELLS // len(columns), 1)
    result = connection.sql(select(columns, table))
    if rows <= most:
        yield table, pl.DataFrame(result.to_arrow_table())
        return
    for number, batch in enumerate(result.to_arrow_reader(most), 1):
        yield f"{table}_part{number:03}", pl.DataFrame(batch)


def _long_integers(connection: duckdb.DuckDBPyConnection, tables: Tables) -> set[str]:
    """Stata has no 64-bit integers, and a double would change these. Merges need one type."""
    return {
        column.name
        for table, columns in tables.items()
        for column in columns
        if column.type == "BIGINT"
        and connection.execute(
            f"FROM {identifier(table)} WHERE abs({column.sql}::HUGEINT) > {2**53} LIMIT 1"
        ).fetchone()
    }


def _storable(column: Column, too_long: set[str]) -> Column:
    if column.name in too_long:
        return column._replace(sql=f"{column.sql}::VARCHAR", type="VARCHAR")
    if column.type in ("FLOAT", "DOUBLE"):
        return column._replace(sql=f"CASE WHEN isfinite({column.sql}) THEN {column.sql} END")
    return column


def _legally_named(columns: list[Column]) -> list[Column]:
    renamed: dict[str, Column] = {}
    for column in columns:
        plain = re.sub(r"\W", "_", column.name, flags=re.ASCII)
        plain = f"v_{plain}" if re.fullmatch(RESERVED, plain) else plain
        endings = chain([""], (f"_{number}" for number in count(2)))
        choices = (plain[: NAME_LENGTH - len(ending)] + ending for ending in endings)
        name = next(choice for choice in choices if choice not in renamed)
        renamed[name] = column._replace(name=name)
    return list(renamed.values())


def _word_names(connection: duckdb.DuckDBPyConnection, tables: Tables) -> dict[str, dict[int, str]]:
    return {
        level: {
            word: _cut(name, VALUE_LABEL_BYTES)
            for word, name in connection.execute(f"SELECT word, name FROM {table}").fetchall()
        }
        for level in LEVELS
        if (table := f"{level}_word_profiles") in tables
    }


def _value_labels(
    table: str, column: Column, words: Mapping[str, dict[int, str]]
) -> dict[int, str]:
    if column.type == "BOOLEAN":
        return {0: "no", 1: "yes"}
    if not column.type.endswith(("INTEGER", "INT")):
        return {}
    # `diet_word` is a diet word anywhere, and so is `word` in a table such as `diet_stability`.
    name = f"{table.split('_')[0]}_word" if column.source == "word" else column.source
    return next((words[level] for level in words if name.endswith(f"{level}_word")), {})


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
