"""DuckDB connections, and safe quoting for the few things that cannot be parameters."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from diet2vec_assets.errors import Refusal

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "1500MB"


def check_path(path: Path) -> None:
    """DuckDB takes a ? in a database's path for the start of a query, and misplaces its log."""
    if "?" in str(path.resolve()):
        raise Refusal("DuckDB cannot write a database under a path with a ?. Rename the folder.")


def connect(spill: Path, file: Path | None = None) -> Connection:
    """A connection that stays under the memory limit, spills to `spill` and downloads nothing."""
    if file:
        check_path(file)
    config: dict[str, Any] = {"memory_limit": MEMORY_LIMIT, "temp_directory": str(spill)}
    config["autoinstall_known_extensions"] = False
    connection = duckdb.connect(str(file or ":memory:"), config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection


def query(connection: Connection, sql: str, parameters: Any = None) -> pl.DataFrame:
    return pl.DataFrame(connection.sql(sql, params=parameters).to_arrow_table())


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_parquet(paths: Iterable[Path]) -> str:
    """SQL that reads exactly these files, whatever characters their paths hold."""
    escape = str.maketrans({character: f"[{character}]" for character in "*?["})
    files = ", ".join(literal(str(path).translate(escape)) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"
