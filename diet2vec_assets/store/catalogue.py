"""The relations that users query: one view for each table of a set of builds."""

import os
import shutil
from itertools import count
from pathlib import Path

import duckdb
import polars as pl

from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.store import older
from diet2vec_assets.store.builds import VECTOR, Builds, KeyFacts, merged_key_types
from diet2vec_assets.store.database import Connection, connect, identifier
from diet2vec_assets.store.names import BUILDS, CATALOGUE, CATALOGUE_LOG
from diet2vec_assets.store.outputs import OWNER_ONLY_FILE

PRIVATE = "_"  # starts the name of a table or column that only the pipeline reads
# For each object in a database, whether it is a view of builds.
ARE_OURS = f"""
SELECT regexp_matches(sql, '{BUILDS}.*hive_partitioning') FROM duckdb_views() WHERE NOT internal
UNION ALL SELECT false FROM duckdb_tables()
UNION ALL SELECT false FROM duckdb_functions() WHERE NOT internal
"""


def integer_keys(builds: Builds) -> list[str]:
    """Keys are stored as text. These came in as integers, so they go out as integers."""
    types = merged_key_types(KeyFacts.of(build).integer_keys for build in builds.values())
    return [key for key, is_integer in types.items() if is_integer]


def with_input_keys(rows: pl.DataFrame, builds: Builds) -> pl.DataFrame:
    return rows.cast({key: pl.Int64 for key in integer_keys(builds) if key in rows})


def create_views(connection: Connection, builds: Builds) -> None:
    integers = integer_keys(builds)
    unused = {key for build in builds.values() for key in KeyFacts.of(build).unused_keys}
    files: dict[str, list[Path]] = {}
    for build in builds.values():
        for table in build.shards:
            if not table.startswith(PRIVATE):
                files.setdefault(table, []).extend(build.paths(table))
    views = (_view(table, paths, integers, unused) for table, paths in files.items())
    connection.execute(f"BEGIN; {' '.join(views)} COMMIT;")


def _view(table: str, paths: list[Path], integers: list[str], unused: set[str]) -> str:
    schema = older.scan(table, paths).collect_schema()
    hidden = unused if "date" in schema and "day" in schema else set()
    columns = [
        f"{name}::BIGINT AS {name}" if name in integers else identifier(name)
        for name in schema
        if not name.startswith(PRIVATE) and name not in hidden
    ]
    if f"{VECTOR}0" in schema:
        dimensions = (name for name in schema if name.startswith(VECTOR))
        columns.append(f"array_value({', '.join(dimensions)}) AS vector")
    rows = older.relation(table, paths)
    return f"CREATE VIEW {table} AS SELECT {', '.join(columns)} FROM {rows};"


def replace_catalogue(home: Path, builds: Builds, scratch: Path) -> None:
    """Swap in a new file, so that a notebook with the old one open blocks nothing."""
    with connect(scratch, scratch / CATALOGUE) as connection:
        create_views(connection, builds)
    (scratch / CATALOGUE).chmod(OWNER_ONLY_FILE)
    if has_users_work(home, scratch):
        _set_aside(home)
    (scratch / CATALOGUE).replace(home / CATALOGUE)


def has_users_work(home: Path, scratch: Path) -> bool:
    """Whether someone added to the catalogue. Another file under its name is refused."""
    file = home / CATALOGUE
    are_ours = _objects(file, scratch) if os.path.lexists(file) else []
    if are_ours and not any(are_ours):
        raise Refusal("This is not diet2vec's catalogue. Move it, or use another home.", str(file))
    # Only a notebook that wrote leaves a write-ahead log.
    return not all(are_ours) or os.path.lexists(home / CATALOGUE_LOG)


def _objects(file: Path, scratch: Path) -> list[bool]:
    if file.is_symlink() or not file.is_file():
        return [False]
    copy = Path(shutil.copyfile(file, scratch / "copy.duckdb"))  # a notebook may have it locked
    try:
        with connect(scratch, copy) as connection:
            return [is_ours for (is_ours,) in connection.execute(ARE_OURS).fetchall()]
    except duckdb.Error:
        return [False]
    finally:
        copy.unlink()


def _set_aside(home: Path) -> None:
    names = (f"yours-{number}.duckdb" for number in count(1))
    name = next(name for name in names if not any(home.glob(f"{name}*")))
    for old, new in ((CATALOGUE, name), (CATALOGUE_LOG, f"{name}.wal")):
        if os.path.lexists(home / old):
            (home / old).rename(home / new)
    log.warning("What you added to %s is now in %s, beside it.", CATALOGUE, name)
