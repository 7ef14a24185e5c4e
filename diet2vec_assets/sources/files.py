"""Open the tables in a file."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path

import fastexcel
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.archives import File, check_unpacked_size
from diet2vec_assets.sources.delimited import open_delimited
from diet2vec_assets.sources.sheet import (
    BATCH_ROWS,
    FIRST_BATCH_ROWS,
    HEADER_SEARCH_ROWS,
    LINE,
    Sheet,
    header_score,
    unique_names,
)
from diet2vec_assets.sources.transport import open_transport

MAX_WORKBOOK_BYTES = 2 << 30  # unpacked; a million-row worksheet is about a quarter of this
PARQUET_FAULTS = (pl.exceptions.ComputeError, pl.exceptions.PanicException)


def open_sheets(file: File | Path, mapping: Mapping[str, str]) -> list[Sheet]:
    file = File.at(file) if isinstance(file, Path) else file
    try:
        if file.suffix == ".parquet":
            header = unique_names(_scan(file).collect_schema().names())
            return [Sheet(file, file.name, header, partial(_parquet_batches, file, header))]
        if file.suffix == ".xlsx":
            return list(_worksheets(file, mapping))
    except (*PARQUET_FAULTS, zipfile.BadZipFile, fastexcel.FastExcelError):
        raise _damaged(file) from None
    return [open_transport(file) if file.suffix == ".xpt" else open_delimited(file, mapping)]


def _damaged(file: File) -> Refusal:
    return Refusal(f"The file is damaged, or is not {file.suffix[1:]}.", file.name)


def _scan(file: File) -> pl.LazyFrame:
    return pl.scan_parquet(file.whole(), glob=False, hive_partitioning=False)


def _parquet_batches(file: File, header: tuple[str, ...]) -> Iterator[pl.DataFrame]:
    scan = _scan(file)
    try:
        length = scan.select(pl.len()).collect().item()
        for start, end in pairwise([0, *range(FIRST_BATCH_ROWS, length, BATCH_ROWS), length]):
            rows = scan.slice(start, end - start).collect()
            rows.columns = list(header)
            yield rows.with_row_index(LINE, start + 1)
    except PARQUET_FAULTS:
        raise _damaged(file) from None


def _worksheets(file: File, mapping: Mapping[str, str]) -> Iterator[Sheet]:
    whole = file.whole()
    with zipfile.ZipFile(io.BytesIO(whole) if isinstance(whole, bytes) else whole) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    check_unpacked_size(file.path, unpacked, MAX_WORKBOOK_BYTES)
    workbook = fastexcel.read_excel(whole)
    for title in workbook.sheet_names:
        cells = workbook.load_sheet(
            title, header_row=None, skip_rows=0, dtypes="string"
        ).to_polars()
        top = [[cell or "" for cell in row] for row in cells.head(HEADER_SEARCH_ROWS).rows()]
        if top:
            row = max(range(len(top)), key=lambda row: header_score(top[row], mapping))
            body = cells.slice(row + 1)
            body.columns = list(unique_names(top[row]))
            name = file.name if len(workbook.sheet_names) == 1 else f"{file.name} [{title}]"
            yield Sheet.of(body, file, name, first_line=row + 2)
