"""Data frames that are given in place of files. They become Parquet files for the one reader."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.store.builds import digest
from diet2vec_assets.store.names import frame_file


class Frame(Protocol):
    """A Polars or pandas data frame."""

    @property
    def columns(self) -> Any: ...


Table: TypeAlias = str | os.PathLike[str] | Frame
Tables: TypeAlias = Table | Sequence[Table]


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def listed(tables: Tables) -> list[Any]:
    return [*tables] if isinstance(tables, list | tuple | set) else [tables]


def to_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if not hasattr(frame, "reset_index"):
        raise Refusal(f"Give a path, or a Polars or pandas frame, not a {type(frame).__name__}.")
    # An index with a name, such as user_id, is a column. Columns of objects may mix types.
    frame = frame.reset_index(drop=not any(frame.index.names))
    as_text = {name: "string" for name, dtype in frame.dtypes.items() if dtype.name == "object"}
    return pl.from_pandas(frame.astype(as_text))


def stored_name(frame: pl.DataFrame) -> Path:
    """The same for the same content, so that giving a frame again changes nothing."""
    return frame_file(digest(str(frame.schema), frame.hash_rows().to_numpy()))


def as_files(tables: Tables, folder: Path) -> list[Path]:
    """Each path as it is, and each frame as a file in `folder`."""
    files = []
    for number, table in enumerate(listed(tables), 1):
        if is_path(table):
            files.append(Path(table).expanduser())
        else:
            files.append(folder / f"frame-{number}.parquet")
            to_polars(table).write_parquet(files[-1])
    return files
