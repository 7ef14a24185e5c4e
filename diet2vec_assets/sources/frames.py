"""Data frames that are given in place of files. They become Parquet files for the one reader."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.store.builds import digest
from diet2vec_assets.store.names import BUILDS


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
        return frame.lazy().select(pl.exclude(pl.Object)).collect()
    if not hasattr(frame, "columns"):
        raise Refusal(f"Give a path, or a Polars or pandas frame, not a {type(frame).__name__}.")
    try:
        # An index with a name, such as user_id, is a column.
        frame = frame.reset_index(drop={*frame.index.names} <= {None, *frame.columns})
        # Objects may mix types, and Polars has no periods or offsets from UTC.
        odd = [name for name, of in frame.dtypes.items() if of.kind == "O" or hasattr(of, "tz")]
        return pl.from_pandas(frame.astype(dict.fromkeys(odd, "string")))
    except (TypeError, ValueError) as error:
        raise Refusal(f"This data frame cannot be read: {error}") from None


def stored_name(frame: pl.DataFrame) -> Path:
    """Its place in a home. It is the same for the same content, which so changes nothing."""
    return Path(BUILDS, f"frame-{digest(str(frame.schema), frame.hash_rows().to_numpy())}.parquet")


def as_files(tables: Tables, folder: Path) -> list[Path]:
    """Each path as it is, and each frame as a file in `folder`."""
    files = []
    for table in listed(tables):
        if is_path(table):
            files.append(Path(table).expanduser())
        else:
            files.append(folder / stored_name(frame := to_polars(table)).name)
            frame.write_parquet(files[-1])
    return files
