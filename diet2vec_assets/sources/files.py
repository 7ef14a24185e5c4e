"""Open the tables in a file."""

import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import fastexcel
import polars as pl
import pyarrow as pa
import pyarrow.parquet

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.delimited import open_delimited
from diet2vec_assets.sources.sheet import (
    BATCH_ROWS,
    HEADER_SEARCH_ROWS,
    LINE,
    Sheet,
    header_score,
    unique_names,
)

MAX_WORKBOOK_BYTES = 2 << 30  # unpacked; a million-row worksheet is about a quarter of this


def open_sheets(path: Path, mapping: Mapping[str, str]) -> list[Sheet]:
    name, suffix = str(path), path.suffix.lower()
    try:
        if suffix == ".parquet":
            header = unique_names(pyarrow.parquet.read_schema(path).names)
            return [Sheet(path, name, header, partial(_parquet_batches, path, name, header))]
        if suffix == ".xlsx":
            return list(_worksheets(path, name, mapping))
    except (pa.ArrowInvalid, zipfile.BadZipFile, fastexcel.FastExcelError):
        raise Refusal(f"The file is damaged, or is not {suffix[1:]}.", name) from None
    return [open_delimited(path, name, mapping)]


def _parquet_batches(path: Path, name: str, header: tuple[str, ...]) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    try:
        for start in range(0, scan.select(pl.len()).collect().item(), BATCH_ROWS):
            rows = scan.slice(start, BATCH_ROWS).collect()
            rows.columns = list(header)
            yield rows.with_row_index(LINE, start + 1)
    except pl.exceptions.ComputeError:
        raise Refusal("The file is damaged, or is not parquet.", name) from None


def _worksheets(path: Path, name: str, mapping: Mapping[str, str]) -> Iterator[Sheet]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise Refusal(f"The workbook unpacks to over {MAX_WORKBOOK_BYTES >> 30} GB.", name)
    workbook = fastexcel.read_excel(path)
    for title in workbook.sheet_names:
        cells = workbook.load_sheet(
            title, header_row=None, skip_rows=0, dtypes="string"
        ).to_polars()
        top = [[cell or "" for cell in row] for row in cells.head(HEADER_SEARCH_ROWS).rows()]
        if top:
            row = max(range(len(top)), key=lambda row: header_score(top[row], mapping))
            body = cells.slice(row + 1)
            body.columns = list(unique_names(top[row]))
            label = name if len(workbook.sheet_names) == 1 else f"{name} [{title}]"
            yield Sheet.of(body, path, label, first_line=row + 2)
