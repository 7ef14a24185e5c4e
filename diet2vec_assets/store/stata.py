"""Stata files, with labels for the data set, its variables and the words."""

import re
import sys
from collections.abc import Iterator, Mapping
from itertools import chain, count
from pathlib import Path

import polars as pl

from diet2vec_assets.layout import LEVELS
from diet2vec_assets.store import codebook
from diet2vec_assets.store.columns import Column, columns_of, flattened, select, table_names
from diet2vec_assets.store.database import Connection, identifier

MOST_CELLS = 20_000_000
STATA_RELEASE = 14  # writes format 118. The default, 119, opens only in Stata/MP
ALL_IDS = {"user_id": "diets", "food_id": "foods"}
LABEL_BYTES, VALUE_LABEL_BYTES, NAME_LENGTH = 80, 120, 32
RESERVED = r"byte|double|float|if|in|int|long|str\d+|strL|using|with|\d.*|_.*|"


def write(
    connection: Connection, table: str, file: Path, most_cells: int = sys.maxsize
) -> list[Column]:
    import pyreadstat

    flat = flattened(columns_of(connection, table))
    columns = _legally_named([_storable(connection, table, column) for column in flat])
    words = _word_names(connection)
    values = {column.name: _value_labels(table, column, words) for column in columns}
    for suffix, rows in _parts(connection, table, columns, max(most_cells // len(columns), 1)):
        pyreadstat.write_dta(
            rows,
            str(file.with_stem(file.stem + suffix)),
            version=STATA_RELEASE,
            file_label=_cut(codebook.about(table), LABEL_BYTES - 1),
            column_labels=[_cut(codebook.meaning(table, c.source), LABEL_BYTES) for c in columns],
            variable_value_labels={name: labels for name, labels in values.items() if labels},
        )
    return columns


def write_in_parts(connection: Connection, table: str, file: Path) -> list[Column]:
    """The writer holds a whole file in memory, so a long table becomes `NAME_part001` and on."""
    return write(connection, table, file, MOST_CELLS)


def _parts(
    connection: Connection, table: str, columns: list[Column], most_rows: int
) -> Iterator[tuple[str, pl.DataFrame]]:
    [(rows,)] = connection.execute(f"SELECT count(*) FROM {identifier(table)}").fetchall()
    result = connection.sql(select(columns, table))
    if rows <= most_rows:
        yield "", pl.DataFrame(result.to_arrow_table())
        return
    # DuckDB may hand over far fewer rows at a time than it is asked for.
    batches, held = iter(result.to_arrow_reader(most_rows)), pl.DataFrame()
    for number, start in enumerate(range(0, rows, most_rows), 1):
        while len(held) < min(most_rows, rows - start):
            held = held.vstack(pl.DataFrame(next(batches)))
        yield f"_part{number:03}", held[:most_rows].rechunk()
        held = held[most_rows:]


def _storable(connection: Connection, table: str, column: Column) -> Column:
    if column.type in ("FLOAT", "DOUBLE"):
        return column._replace(sql=f"CASE WHEN isfinite({column.sql}) THEN {column.sql} END")
    if column.type == "VARCHAR":  # the writer fails on a null among strings of over 2,044 bytes
        return column._replace(sql=f"coalesce({column.sql}, '')")
    if column.type == "BIGINT":
        # A merge needs an id to have one type, so the table of all those ids decides.
        listing = ALL_IDS.get(column.name, table)
        judge = listing if listing in table_names(connection) else table
        too_long = f"FROM {identifier(judge)} WHERE abs({column.sql}::HUGEINT) > {2**53} LIMIT 1"
        # Stata has no 64-bit integers, and a double would change these.
        if connection.execute(too_long).fetchone():
            return column._replace(sql=f"{column.sql}::VARCHAR", type="VARCHAR")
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


def _word_names(connection: Connection) -> dict[str, dict[int, str]]:
    tables = table_names(connection)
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
