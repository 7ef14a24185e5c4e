"""CSV and TSV files, streamed through Arrow's parser."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.archives import File
from diet2vec_assets.sources.sheet import (
    FAULT,
    HEADER_SEARCH_ROWS,
    LINE,
    TEXT,
    Sheet,
    header_score,
    unique_names,
)

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the three that spreadsheets save
HEAD_BYTES = 1 << 20
MAX_ROW_BYTES = 4 << 20
BATCH_BYTES = 16 << 20
ROW_TOO_LONG = (
    f"A row is longer than the limit of {MAX_ROW_BYTES >> 20} MB, "
    "or a quotation mark is not closed."
)
MIXED_ENCODINGS = "The file mixes text encodings. Save it as CSV in UTF-8."


def open_delimited(file: File, mapping: Mapping[str, str]) -> Sheet:
    with file.open() as stream:
        head = stream.read(HEAD_BYTES)
    if len(head) == HEAD_BYTES and b"\n" in head:
        head = head[: head.rindex(b"\n") - head.startswith(b"\xfe\xff")]  # never half a character
    # The first that fits, since the likeliest would depend on which names the file holds.
    fitting = from_bytes(head, cp_isolation=ENCODINGS, threshold=math.inf)
    decoded = min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if decoded is None or (text := str(decoded)).count("\0") > len(text) / 50:
        raise Refusal("This is not a text file. Save it as CSV in UTF-8.", file.name)
    empty = Sheet(file, file.name, (), lambda: iter(()))
    if not text.strip():
        return empty
    _, _, separator, cells, lines = max(_header_candidates(text, mapping))
    if _has_row_names(_rows(text, separator, trim=False), lines, len(cells)):
        cells = ["", *cells]
    sheet = replace(empty, header=unique_names(cells), separator=separator)
    sheet = replace(sheet, encoding=decoded.encoding, opening=text[:2000])
    return replace(sheet, batches=partial(_batches, sheet, lines))


def unquoted(sheet: Sheet) -> Sheet:
    """The same delimited file, read with quotation marks as ordinary characters."""
    return replace(sheet, batches=partial(sheet.batches, quote=False))


def _rows(text: str, separator: str, *, trim: bool = True) -> Any:
    top = io.StringIO(text[: csv.field_size_limit()], newline=None)
    return csv.reader(top, delimiter=separator, skipinitialspace=trim)


def _has_row_names(rows: Any, header_lines: int, width: int) -> bool:
    """R numbers the rows of a table that it writes, and gives those numbers no header."""
    body = [*islice((row for row in rows if row and rows.line_num > header_lines), 20)]
    return (
        len({row[0] for row in body if row[0].isdecimal() and len(row) == width + 1}) == len(body)
        and any(row[-1] for row in body)
        and not any(cell.startswith(" ") for row in body for cell in row)  # a comma in a name
    )


def _header_candidates(
    text: str, mapping: Mapping[str, str]
) -> Iterator[tuple[tuple[int, int], int, str, list[str], int]]:
    """Each of the first lines, split by each separator."""
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        for row in islice(rows, HEADER_SEARCH_ROWS):
            yield header_score(row, mapping), -rows.line_num, separator, row, rows.line_num


def _batches(sheet: Sheet, skip: int, quote: str | bool = '"') -> Iterator[pl.DataFrame]:
    name, header, separator = sheet.name, sheet.header, sheet.separator
    ragged: dict[int, str] = {}

    def keep_ragged(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    row_number, line = skip + 1, skip + 1
    try:
        for table in _blocks(sheet, skip, quote, keep_ragged):
            rows = pl.DataFrame(table)
            rows = _with_ragged(rows, ragged, row_number, separator) if ragged else rows
            heights = _heights(rows, header) if _has_line_breaks(table) or TEXT in rows else None
            if heights is None:
                lines = pl.int_range(line, line + len(rows), eager=True)
            else:
                lines = line + heights.cum_sum() - heights
                _refuse_swallowed_rows(rows, lines, heights, separator, name)
            row_number += len(rows)
            line += len(rows) if heights is None else int(heights.sum())
            yield rows.with_columns(lines.alias(LINE))
    except (pa.ArrowInvalid, UnicodeError) as error:
        if "straddl" in str(error):
            cause = ROW_TOO_LONG
        elif isinstance(error, UnicodeError) or "UTF8" in str(error):
            cause = MIXED_ENCODINGS
        else:
            cause = "The file is not well-formed CSV."
        raise Refusal(cause, f"{name}, from line {line}") from None


def _blocks(sheet: Sheet, skip: int, quote: str | bool, ragged: object) -> Iterator[pa.Table]:
    """Batches of rows as text. The last may be empty, so that ragged rows at the end come out."""
    schema = pa.schema(dict.fromkeys(sheet.header, pa.string()))
    blocks, size = [], BATCH_BYTES  # the first block comes out alone, for a quick look
    with sheet.file.open() as file:
        try:
            reader = pyarrow.csv.open_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=False,  # or ragged rows come without their numbers
                    block_size=MAX_ROW_BYTES,
                    skip_rows=skip,
                    column_names=sheet.header,
                    encoding=sheet.encoding.replace("utf_8", "utf8"),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=sheet.separator,
                    quote_char=quote,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=schema, null_values=[""], strings_can_be_null=True
                ),
            )
        except pa.ArrowInvalid as error:
            if "Could not skip" not in str(error) and "Empty CSV" not in str(error):
                raise
            reader = []  # a header and nothing else
        for block in reader:
            blocks.append(block)
            size += block.nbytes
            if size >= BATCH_BYTES:
                yield pa.Table.from_batches(blocks, schema)
                blocks, size = [], 0
    yield pa.Table.from_batches(blocks, schema)


def _with_ragged(
    rows: pl.DataFrame, ragged: dict[int, str], first: int, separator: str
) -> pl.DataFrame:
    """Put rows with too few or too many cells back in their places, and out of `ragged`."""
    width = rows.width
    numbers: list[int] = []
    records = []
    for number in sorted(ragged):
        if number > first + len(rows) + len(numbers):
            break  # the parser has read ahead of this batch
        text = ragged.pop(number)
        line = [text[: csv.field_size_limit()]]
        cells = next(csv.reader(line, delimiter=separator, skipinitialspace=True), [])
        fault = "more cells than the header" if "".join(cells[width:]).strip() else None
        numbers.append(number - first)
        records.append([*[cell or None for cell in cells[:width]], *[None] * (width - len(cells))])
        records[-1] += [text if fault or len(cells) < width else None, fault]
    schema = dict.fromkeys([*rows.columns, TEXT, FAULT], pl.String)
    places = pl.int_range(len(rows) + len(numbers), eager=True)
    order = pl.concat([places.filter(~places.is_in(numbers)), pl.Series(numbers, dtype=pl.Int64)])
    joined = pl.concat([rows, pl.DataFrame(records, schema, orient="row")], how="diagonal")
    return joined[order.arg_sort()]


def _has_line_breaks(table: pa.Table) -> bool:
    texts = (chunk.buffers()[2] for column in table.columns for chunk in column.chunks)
    return any(text is not None and b"\n" in text.to_pybytes() for text in texts)


def _heights(rows: pl.DataFrame, header: tuple[str, ...]) -> pl.Series:
    """The number of lines that each row spans."""
    breaks = pl.sum_horizontal(pl.nth(range(len(header))).str.count_matches("\n", literal=True))
    return rows.select(breaks.cast(pl.Int64) + 1).to_series()


def _refuse_swallowed_rows(
    rows: pl.DataFrame, lines: pl.Series, heights: pl.Series, separator: str, name: str
) -> None:
    """A stray quotation mark turns the rows after it into one cell, and they would vanish."""
    cells = rows.drop(TEXT, FAULT, strict=False).filter(heights > 1)
    # In prose, a space follows a comma.
    separators = pl.all().str.replace_all(", ", "").str.count_matches(separator, literal=True)
    breaks = pl.all().str.count_matches("\n", literal=True)
    holds_rows = pl.any_horizontal((breaks > 0) & (separators >= max(cells.width - 1, 2)))
    swallowing = lines.filter(heights > 1).filter(cells.select(holds_rows).to_series())
    if len(swallowing):
        raise Refusal("A quotation mark is not closed.", f"{name}, line {swallowing[0]}")
