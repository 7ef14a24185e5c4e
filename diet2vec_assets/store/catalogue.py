"""The relations that users query: one view for each table of a set of builds."""

from collections.abc import Mapping
from pathlib import Path

import duckdb
import polars as pl

from diet2vec_assets.store import older
from diet2vec_assets.store.builds import VECTOR, Build, merged_key_types
from diet2vec_assets.store.database import connect, identifier

CATALOGUE = "diet2vec.duckdb"
PRIVATE = "_"  # starts the name of a table or column that only the pipeline reads


def integer_keys(builds: Mapping[str, Build]) -> list[str]:
    """Keys are stored as text. These came in as integers, so they go out as integers."""
    types = merged_key_types(build.facts.get("integer_keys", {}) for build in builds.values())
    return [key for key, is_integer in types.items() if is_integer]


def with_input_keys(rows: pl.DataFrame, builds: Mapping[str, Build]) -> pl.DataFrame:
    return rows.cast({key: pl.Int64 for key in integer_keys(builds) if key in rows})


def view_queries(builds: Mapping[str, Build]) -> dict[str, str]:
    integers = integer_keys(builds)
    unused = {key for build in builds.values() for key in build.facts.get("unused_keys", [])}
    files: dict[str, list[Path]] = {}
    for build in builds.values():
        for table in build.shards:
            if not table.startswith(PRIVATE):
                files.setdefault(table, []).extend(build.paths(table))

    def shown(name: str) -> str:
        column = identifier(name)
        return f"{column}::BIGINT AS {column}" if name in integers else column

    queries = {}
    for table, paths in files.items():
        schema = older.scan(table, paths).collect_schema()
        hidden = unused if "date" in schema and "day" in schema else set()
        columns = [
            shown(name) for name in schema if not name.startswith(PRIVATE) and name not in hidden
        ]
        if f"{VECTOR}0" in schema:
            dimensions = (name for name in schema if name.startswith(VECTOR))
            columns.append(f"array_value({', '.join(dimensions)}) AS vector")
        queries[table] = f"SELECT {', '.join(columns)} FROM {older.relation(table, paths)}"
    return queries


def create_views(connection: duckdb.DuckDBPyConnection, builds: Mapping[str, Build]) -> None:
    views = (f"CREATE VIEW {name} AS {query};" for name, query in view_queries(builds).items())
    connection.execute(f"BEGIN; {' '.join(views)} COMMIT;")


def replace_catalogue(home: Path, builds: Mapping[str, Build], scratch: Path) -> None:
    """Swap in a new file, so that a notebook with the old one open blocks nothing."""
    with connect(scratch, scratch / CATALOGUE) as connection:
        create_views(connection, builds)
    # A notebook's write-ahead log belongs to the old file and would spoil the new one.
    (home / f"{CATALOGUE}.wal").unlink(missing_ok=True)
    (scratch / CATALOGUE).replace(home / CATALOGUE)
