"""Copy the published tables out of a home."""

import tempfile
from pathlib import Path

import duckdb
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import EXPORT_MARKER
from diet2vec_assets.store.catalogue import CATALOGUE
from diet2vec_assets.store.database import identifier, literal, query
from diet2vec_assets.store.home import Home

# Copies of the input, which whoever exports already has.
RAW_TABLES = ("entries", "audit", "users", "weights")


def export(home: Home, folder: Path, file_format: str, *, vectors: bool = False) -> list[Path]:
    """Write one file a table, or one standalone database. No file is left half written."""
    if folder.resolve() == home.path:
        raise Refusal("Export to a folder other than the home.")
    inputs = (home.path / path for path in home.state().settings.get("paths", []))
    if folder.resolve() in (path if path.is_dir() else path.parent for path in inputs):
        raise Refusal("This folder holds the home's input. Export to another.", str(folder))
    with home.connect() as connection:
        tables = [
            table
            for (table,) in connection.execute("SHOW TABLES").fetchall()
            if table not in RAW_TABLES and (vectors or not table.endswith("_vectors"))
        ]
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as drafts:
            if file_format == "duckdb":
                _write_database(connection, tables, Path(drafts, CATALOGUE))
            else:
                for table in tables:
                    WRITERS[file_format](connection, table, Path(drafts, f"{table}.{file_format}"))
            (folder / EXPORT_MARKER).touch()
            return [draft.replace(folder / draft.name) for draft in sorted(Path(drafts).iterdir())]


def _write_database(connection: duckdb.DuckDBPyConnection, tables: list[str], file: Path) -> None:
    connection.execute(f"ATTACH {literal(file)} AS exported")
    for table in tables:
        connection.execute(f"CREATE TABLE exported.{table} AS FROM {table}")
    connection.execute("DETACH exported")


def _write_parquet(connection: duckdb.DuckDBPyConnection, table: str, file: Path) -> None:
    connection.execute(f"COPY {table} TO {literal(file)} (FORMAT parquet)")


def _flat_columns(connection: duckdb.DuckDBPyConnection, table: str) -> dict[str, tuple[str, str]]:
    """Each column's SQL and type, for formats that have no lists."""
    columns = {}
    for name, dtype, *_ in connection.execute(f"DESCRIBE {table}").fetchall():
        column = identifier(name)
        if dtype.endswith("[]"):
            columns[name] = (f"array_to_string({column}, ' | ')", "VARCHAR")
        elif dtype.endswith("]"):
            size = int(dtype[dtype.index("[") + 1 : -1])
            columns |= {f"{name}_{i}": (f"{column}[{i}]", "FLOAT") for i in range(1, size + 1)}
        else:
            columns[name] = (column, dtype)
    return columns


def inert(text: str) -> str:
    """SQL for text that a spreadsheet will not run as a formula. Plain numbers are left alone."""
    return (
        f"CASE WHEN {text}[1] IN ('=', '+', '-', '@', chr(9), chr(13)) "
        f"AND NOT regexp_full_match({text}, '[-+][0-9.]+') THEN '''' || {text} ELSE {text} END"
    )


def _write_csv(connection: duckdb.DuckDBPyConnection, table: str, file: Path) -> None:
    columns = ", ".join(
        f"{inert(f'({sql})') if dtype == 'VARCHAR' else sql} AS {identifier(name)}"
        for name, (sql, dtype) in _flat_columns(connection, table).items()
    )
    connection.execute(f"COPY (SELECT {columns} FROM {table}) TO {literal(file)} (FORMAT csv)")


def _write_stata(connection: duckdb.DuckDBPyConnection, table: str, file: Path) -> None:
    import pyreadstat

    flat = _flat_columns(connection, table)
    columns = ", ".join(f"{sql} AS {identifier(name)}" for name, (sql, _) in flat.items())
    frame = query(connection, f"SELECT {columns} FROM {table}")
    # Stata has no 64-bit integers, and a double would change an id this long.
    long_ids = [
        column.name for column in frame.select(pl.col(pl.Int64)) if (column.abs() > 2**53).any()
    ]
    pyreadstat.write_dta(frame.cast(dict.fromkeys(long_ids, pl.String)), str(file))


WRITERS = {"parquet": _write_parquet, "csv": _write_csv, "dta": _write_stata}
