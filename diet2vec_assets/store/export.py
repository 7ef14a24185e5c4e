"""Copy the published tables out of a home."""

import re
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from diet2vec_assets.errors import check_choice, log
from diet2vec_assets.store import codebook, outputs, stata, word2vec
from diet2vec_assets.store.builds import digest
from diet2vec_assets.store.columns import Column, columns_of, flattened, select, table_names
from diet2vec_assets.store.database import Connection, check_path, connect, identifier, literal
from diet2vec_assets.store.home import Home, HomePath
from diet2vec_assets.store.names import CATALOGUE

FORMATS = ("parquet", "csv", "dta", "duckdb")
CODEBOOK = "codebook"
# Copies of the input, which whoever exports already has.
RAW_TABLES = ("entries", "audit", "users", "weights")
FORMULA_STARTS = "=+-@\t\r\n"
PLAIN_NUMBER = "[-+][0-9.]+"
# With no bracket, quote or operator to follow, a spreadsheet has nothing to call.
HARMLESS_ID = r"[-+@][\w.@-]*"


def export(
    folder: outputs.PathLike,
    file_format: str = "parquet",
    *,
    vectors: bool = False,
    home: HomePath = None,
) -> list[Path]:
    """Write one file a table, or one standalone database. No file is left half written."""
    store, folder = Home(home), Path(folder)
    check_choice("format", file_format, FORMATS)
    if file_format == "duckdb":
        check_path(folder)
    builds = store.published()
    with store.connect(builds) as connection:
        tables = [table for table in table_names(connection) if table not in RAW_TABLES]
        tables = [table for table in tables if vectors or not table.endswith("_vectors")]
        names = [CATALOGUE] if file_format == "duckdb" else [f"{t}.{file_format}" for t in tables]
        outputs.check_folder(folder, outputs.EXPORT, [*names, f"{CODEBOOK}.csv"], store.inputs())

        def fill(drafts: Path) -> None:
            _write_tables(connection, tables, drafts, file_format)
            if vectors:
                word2vec.write(connection, builds, drafts)

        origin = digest([build.folder.name for build in builds.values()])
        endings = (f".{file_format}", word2vec.SUFFIX)
        return outputs.write_folder(folder, outputs.EXPORT, fill, origin, endings)


def write_frames(frames: Mapping[str, pl.DataFrame], file_format: str, folder: Path) -> None:
    """One file a frame, as an export would have it."""
    with connect(folder) as connection:
        for table, rows in frames.items():
            connection.register(table, rows)
            WRITERS[file_format](connection, table, folder / f"{table}.{file_format}")


def _write_tables(
    connection: Connection, tables: list[str], folder: Path, file_format: str
) -> None:
    if file_format == "duckdb":
        entries = codebook.describe({table: columns_of(connection, table) for table in tables})
        connection.register(CODEBOOK, entries)
        _database(connection, [*tables, CODEBOOK], entries, folder / CATALOGUE)
    else:
        write = stata.write_in_parts if file_format == "dta" else WRITERS[file_format]
        written = {t: write(connection, t, folder / f"{t}.{file_format}") for t in tables}
        connection.register(CODEBOOK, codebook.describe(written))
    _csv(connection, CODEBOOK, folder / f"{CODEBOOK}.csv")


def _parquet(connection: Connection, table: str, file: Path) -> list[Column]:
    connection.execute(f"COPY {identifier(table)} TO {literal(file)} (FORMAT parquet)")
    return columns_of(connection, table)


def _database(connection: Connection, tables: list[str], entries: pl.DataFrame, file: Path) -> None:
    """Tables, not views, with the codebook's entries as their comments."""
    connection.execute(f"ATTACH {literal(file)} AS exported")
    for table in map(identifier, tables):
        connection.execute(f"CREATE TABLE exported.{table} AS FROM {table}")
    for table, column, text in entries.select("table", "column", "description").iter_rows():
        name = f"exported.{identifier(table)}"
        target = f"COLUMN {name}.{identifier(column)}" if column else f"TABLE {name}"
        connection.execute(f"COMMENT ON {target} IS {literal(text)}")
    connection.execute("DETACH exported")


def inert(text: str, harmless: str = PLAIN_NUMBER) -> str:
    """SQL for text that a spreadsheet will not run as a formula. Plain numbers are left alone."""
    starts = ", ".join(f"chr({ord(character)})" for character in FORMULA_STARTS)
    return (
        f"CASE WHEN {text}[1] IN ({starts}) AND NOT regexp_full_match({text}, '{harmless}') "
        f"THEN '''' || {text} ELSE {text} END"
    )


def _csv(connection: Connection, table: str, file: Path) -> list[Column]:
    columns = flattened(columns_of(connection, table))
    safe = [_for_spreadsheet(column) for column in columns]
    connection.execute(f"COPY ({select(safe, table)}) TO {literal(file)} (FORMAT csv)")
    for column, written in zip(columns, safe, strict=True):
        changed = f"FROM {identifier(table)} WHERE {column.sql} != {written.sql} LIMIT 1"
        if column.is_id and column.type == "VARCHAR" and connection.execute(changed).fetchone():
            log.warning(
                "Warning: in %s.csv, a %s that a spreadsheet would run as a formula has a ' "
                "before it. The other formats leave it as it is.",
                table,
                column.name,
            )
    return safe


def _for_spreadsheet(column: Column) -> Column:
    name = re.sub(f"^(?=[{re.escape(FORMULA_STARTS)}])", "'", column.name)
    if column.type != "VARCHAR":
        return column._replace(name=name)
    harmless = HARMLESS_ID if column.is_id else PLAIN_NUMBER
    return column._replace(name=name, sql=inert(f"({column.sql})", harmless))


# Each writes one table to one file, and returns the columns as that file has them.
WRITERS = {"parquet": _parquet, "csv": _csv, "dta": stata.write}
