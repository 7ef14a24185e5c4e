"""One table in one file, before anything is known about what it holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from diet2vec_assets.sources.archives import File
from diet2vec_assets.sources.columns import Column, count_known_headers, simplified
from diet2vec_assets.sources.numbers import UNKNOWN

BATCH_ROWS = 500_000
FIRST_BATCH_ROWS = 20_000  # small, since a look at the top of a file settles most questions
HEADER_SEARCH_ROWS = 30

# Columns that a batch carries beside the file's own.
LINE = "\0line"
TEXT = "\0text"  # optional: the row as written, where its cells do not add up to that
FAULT = "\0fault"  # optional: why the row must be set aside


@dataclass(frozen=True)
class Sheet:
    """Its methods take headers as `simplified` spells them, and use the first that is there."""

    file: File
    name: str  # what the user calls it: a path, with the zip member or worksheet if any
    header: tuple[str, ...]
    batches: Callable[..., Iterator[pl.DataFrame]]
    separator: str = ","
    encoding: str = "utf_8"
    opening: str = ""  # the first characters of a text file, for a format that has no header

    @classmethod
    def of(cls, frame: pl.DataFrame, file: File, name: str, first_line: int = 1) -> "Sheet":
        """A table that is already in memory."""
        if LINE not in frame.columns:
            frame = frame.with_row_index(LINE, first_line)
        header = tuple(column for column in frame.columns if column not in (LINE, TEXT, FAULT))
        batches = [*frame.iter_slices(BATCH_ROWS)] or [frame]
        return cls(file, name, header, lambda: iter(batches))

    @cached_property
    def sample(self) -> pl.DataFrame:
        empty = pl.DataFrame(schema=dict.fromkeys(self.header, pl.String))
        return next(self.batches(), empty).head(1000)

    def cells(self, header: str) -> pl.Series:
        """One column of the sample, as text."""
        cells = self.sample[header]
        return (cells if _prints(cells.dtype) else pl.Series([None] * len(cells))).cast(pl.String)

    def mostly(self, header: str, pattern: str) -> bool:
        cells = self.cells(header)
        cells = cells.filter(cells.str.contains(r"\w") & ~cells.str.to_lowercase().is_in(UNKNOWN))
        return bool(cells.str.contains(pattern).sum() > len(cells) / 2)

    def is_numeric(self, header: str) -> bool:
        return self.mostly(header, r"(?i)^[\s<~-]*(\.?\d[\d.,\s]*[^\W\d]{0,4}|tr|n)\s*$")

    def whole(self) -> pl.DataFrame:
        return pl.concat(self.batches(), how="diagonal_relaxed")

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {simplified(name): name for name in reversed(self.header)}

    def has(self, *names: str) -> bool:
        return all(name in self._headers for name in names)

    def find(self, *names: str) -> str:
        """The header as it is written, or nothing."""
        return next((self._headers[name] for name in names if name in self._headers), "")

    def looks_plain(self) -> bool:
        """Whether it has one of the plain layout's own headers for a person or a food."""
        return bool(self.find("userid", "foodid", "foodname"))

    def columns(self, spellings: Mapping[str, str]) -> dict[str, Column]:
        """Those of these plain columns that are there. Spaces separate a column's spellings."""
        found = {name: self.find(*spelled.split()) for name, spelled in spellings.items()}
        return {name: Column(header) for name, header in found.items() if header}

    def uses(self, spellings: Mapping[str, str]) -> dict[str, str]:
        """Every header that has one of these spellings, with its plain column."""
        pairs = ((self.find(one), name) for name in spellings for one in spellings[name].split())
        return {header: name for header, name in pairs if header}

    def text(self, *names: str) -> pl.Expr:
        header = self.find(*names)
        return (pl.col(header) if header else pl.lit(None)).cast(pl.String).str.strip_chars()

    def label(self, *names: str) -> pl.Expr:
        """Lower-case text that is never null, for comparing."""
        return self.text(*names).str.to_lowercase().fill_null("")

    def worded(self, *names: str) -> pl.Expr:
        """The text of cells that hold a label in place of a numeric code."""
        text = self.text(*names)
        is_code = self.code(*names).is_not_null() | text.str.to_lowercase().is_in(UNKNOWN)
        return pl.when(~is_code).then(text)

    def number(self, *names: str) -> pl.Expr:
        """A number that has no thousands mark."""
        return self.text(*names).str.replace(",", ".").cast(pl.Float64, strict=False)

    def code(self, *names: str) -> pl.Expr:
        """A whole number, even if a spreadsheet wrote it as "1,234" or "12.0"."""
        text = self.text(*names)
        grouped = pl.when(text.str.contains(r"^[1-9]\d{0,2}([,.\s']\d{3})+$"))
        number = grouped.then(text.str.replace_all(r"\D", "")).otherwise(text.str.replace(",", "."))
        return number.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)

    def transformed(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Sheet":
        """The header stays as it is, so the audit still quotes a row as it was written."""
        return replace(
            self, batches=lambda: (change(self.without_blank_rows(b)) for b in self.batches())
        )

    def adding(self, *columns: pl.Expr) -> "Sheet":
        return self.transformed(lambda rows: rows.with_columns(columns))

    def setting_aside(self, reason: str, condition: pl.Expr) -> "Sheet":
        fault = pl.when(condition).then(pl.lit(reason)).alias(FAULT)
        return self.transformed(
            lambda rows: rows.with_columns(pl.coalesce(FAULT, fault) if FAULT in rows else fault)
        )

    def without_blank_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        blank = rows[FAULT].is_null() if FAULT in rows else pl.repeat(True, len(rows), eager=True)
        for column in (rows[name] for name in self.header if name in rows):
            blank &= _is_blank(column) if column.dtype == pl.String else column.is_null()
            if not blank.any():
                return rows
        return rows.filter(~blank)

    def original_text(self, rows: pl.DataFrame) -> pl.Series:
        """Each row as a line of text, quoted where CSV would quote it."""

        def quoted(name: str) -> pl.Expr:
            cell = pl.col(name).cast(pl.String).fill_null("")
            needs_quotes = cell.str.contains_any([self.separator, '"', "\n"])
            wrapped = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
            return pl.when(needs_quotes).then(wrapped).otherwise(cell)

        flat = [name for name in self.header if name in rows and _prints(rows[name].dtype)]
        text = pl.concat_str([quoted(name) for name in flat], separator=self.separator)
        return rows.select(pl.coalesce(TEXT, text) if TEXT in rows else text).to_series()


def _prints(dtype: pl.DataType) -> bool:
    return not dtype.is_nested() and dtype not in (pl.Binary, pl.Duration)


def _is_blank(cells: pl.Series) -> pl.Series:
    if cells.is_between(pl.lit("!"), pl.lit("~")).all():  # a far quicker test, and the usual case
        return cells.is_null()
    return (cells.str.strip_chars_start() == "").fill_null(True)


def header_score(row: Sequence[str], mapping: Mapping[str, str]) -> tuple[int, int]:
    """A header has familiar names or, failing that, more words than a title or a row of data."""
    familiar = count_known_headers(row, mapping)
    worded = sum(cell.strip()[:1].isalpha() for cell in row)
    return (familiar, 0) if familiar >= 2 else (0, worded)


def unique_names(cells: Sequence[str]) -> tuple[str, ...]:
    """Header cells as column names. A repeat gets trailing spaces, so it is still seen as one."""
    seen: Counter[str] = Counter()
    names = []
    for cell in cells:
        # Polars would read "^...$" or "*" as a pattern.
        name = " ".join(cell.split()).strip("^*")
        names.append(name + " " * (seen[name] + (not name)))
        seen[name] += 1
    return tuple(names)
