"""A table's columns on their way out, as SQL."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from diet2vec_assets.store.database import Connection, identifier

LIST_SEPARATOR = " | "


class Column(NamedTuple):
    name: str  # in the file
    sql: str
    type: str
    source: str  # its name in the catalogue, and so in the codebook

    @property
    def is_id(self) -> bool:
        return self.source.endswith("_id")


def table_names(connection: Connection) -> list[str]:
    return [table for (table,) in connection.execute("SHOW TABLES").fetchall()]


def columns_of(connection: Connection, table: str) -> list[Column]:
    described = connection.execute(f"DESCRIBE {identifier(table)}").fetchall()
    return [Column(name, identifier(name), dtype, name) for name, dtype, *_ in described]


def flattened(columns: Iterable[Column]) -> list[Column]:
    """For formats without nesting: a vector becomes a column a dimension, and a list text."""
    flat = []
    for column in columns:
        name, sql, dtype, source = column
        if array := re.fullmatch(r"(\w+)\[(\d+)\]", dtype):
            places = range(1, int(array[2]) + 1)
            flat += [Column(f"{name}_{i}", f"{sql}[{i}]", array[1], source) for i in places]
        elif dtype.endswith("]"):
            flat.append(
                Column(name, f"array_to_string({sql}, '{LIST_SEPARATOR}')", "VARCHAR", source)
            )
        elif dtype.startswith(("STRUCT", "MAP", "ENUM")):
            flat.append(Column(name, f"{sql}::VARCHAR", "VARCHAR", source))
        else:
            flat.append(column)
    return flat


def select(columns: Iterable[Column], table: str) -> str:
    named = (f"{column.sql} AS {identifier(column.name)}" for column in columns)
    return f"SELECT {', '.join(named)} FROM {identifier(table)}"
