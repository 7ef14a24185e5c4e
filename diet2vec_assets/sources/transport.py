"""SAS transport (.xpt) files."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.archives import File
from diet2vec_assets.sources.sheet import FIRST_BATCH_ROWS, LINE, Sheet

SIGNATURE = b"HEADER RECORD*******LIB"
RECORD_BYTES = 80


def open_transport(file: File) -> Sheet:
    header = tuple(_read(file, metadataonly=True).columns)
    if file.size % RECORD_BYTES:
        raise Refusal("The transport file is cut short. Download it again.", file.name)
    return Sheet(file, file.name, header, partial(_batches, file, header))


def narrowed(sheet: Sheet, columns: Sequence[str]) -> Sheet:
    """A transport file costs time for each cell, so only the columns in use are read."""
    if sheet.file.suffix != ".xpt":
        return sheet
    header = tuple(name for name in sheet.header if name in columns)
    return replace(sheet, header=header, batches=partial(_batches, sheet.file, header))


def _batches(file: File, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    first = _read(file, usecols=list(columns), row_limit=FIRST_BATCH_ROWS)
    yield first.with_row_index(LINE, 1)
    if len(first) == FIRST_BATCH_ROWS:
        rest = _read(file, usecols=list(columns)).slice(FIRST_BATCH_ROWS)
        yield rest.with_row_index(LINE, FIRST_BATCH_ROWS + 1)


def _read(file: File, **options: Any) -> pl.DataFrame:
    import pyreadstat

    whole = file.whole()
    try:
        columns, _ = pyreadstat.read_xport(
            io.BytesIO(whole) if isinstance(whole, bytes) else str(whole),
            output_format="dict",
            encoding="latin1",
            disable_datetime_conversion=True,
            **options,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        raise Refusal("The file is damaged, or is not a SAS transport file.", file.name) from None
    rows = pl.DataFrame(columns, strict=False).cast({pl.Null: pl.Float64})
    return rows.fill_nan(None)
