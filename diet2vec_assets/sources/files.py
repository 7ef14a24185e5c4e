"""Find the files under a user's paths, and open the tables in them."""

import filecmp
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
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
from diet2vec_assets.store.export import EXPORT_MARKER

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")
MAX_WORKBOOK_BYTES = 2 << 30  # unpacked; a million-row worksheet is about a quarter of this


def find_files(paths: Iterable[Path], skip: Collection[Path] = ()) -> list[Path]:
    """Every file named, and every table-like file in the folders named, bar those in `skip`."""
    found: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise Refusal("There is no such file or folder.", str(path))
        found.update(_walk(path.resolve(), {*skip}) if path.is_dir() else [path.resolve()])
    return sorted(found)


def _walk(folder: Path, skip: set[Path]) -> Iterator[Path]:
    skip.add(folder)  # a link back up the tree must not loop
    for path in folder.iterdir():
        if path.name.startswith((".", "~$", "__MACOSX")) or path.resolve() in skip:
            continue
        if path.is_dir() and not (path / EXPORT_MARKER).exists():
            yield from _walk(path.resolve(), skip)
        elif path.is_file() and path.suffix.lower() in SUFFIXES:
            yield path


def fingerprint(files: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """Changes whenever a file does, without reading it."""
    stats = ((str(file), file.stat()) for file in files)
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]


def without_copies(files: Iterable[Path]) -> list[Path]:
    """The same file given twice, under any name, is still one file."""
    by_size: dict[int, list[Path]] = defaultdict(list)
    for file in files:
        alike = by_size[file.stat().st_size]
        if not any(filecmp.cmp(file, other, shallow=False) for other in alike):
            alike.append(file)
    return sorted(file for alike in by_size.values() for file in alike)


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
        cells = workbook.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
        top = [[cell or "" for cell in row] for row in cells.head(HEADER_SEARCH_ROWS).rows()]
        if top:
            row = max(range(len(top)), key=lambda row: header_score(top[row], mapping))
            body = cells.slice(row + 1)
            body.columns = list(unique_names(top[row]))
            label = name if len(workbook.sheet_names) == 1 else f"{name} [{title}]"
            yield Sheet.of(body, path, label, first_line=row + 2)
