"""One table in one file, before anything is known about what it holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from diet2vec_assets.sources.columns import familiarity

BATCH_ROWS = 500_000
HEADER_SEARCH_ROWS = 30

# Columns that a batch carries beside the file's own.
LINE = "\0line"
TEXT = "\0text"  # optional: the row as written, where its cells do not add up to that
FAULT = "\0fault"  # optional: why the row must be set aside


@dataclass(frozen=True)
class Sheet:
    path: Path  # where the bytes are
    name: str  # what the user calls it: a path, with the zip member or worksheet if any
    header: tuple[str, ...]
    batches: Callable[[], Iterator[pl.DataFrame]]
    separator: str = ","

    @cached_property
    def sample(self) -> pl.DataFrame:
        empty = pl.DataFrame(schema=dict.fromkeys(self.header, pl.String))
        return next(self.batches(), empty).head(1000).rechunk()

    @classmethod
    def of(cls, frame: pl.DataFrame, path: Path, name: str, first_line: int = 1) -> "Sheet":
        """A table that is already in memory."""
        if LINE not in frame.columns:
            frame = frame.with_row_index(LINE, first_line)
        header = tuple(column for column in frame.columns if column not in (LINE, TEXT, FAULT))
        return cls(path, name, header, lambda: frame.iter_slices(BATCH_ROWS))

    def original_text(self, rows: pl.DataFrame) -> pl.Series:
        """Each row as a line of text, quoted where CSV would quote it."""

        def quoted(name: str) -> pl.Expr:
            cell = pl.col(name).cast(pl.String).fill_null("")
            needs_quotes = cell.str.contains_any([self.separator, '"', "\n"])
            wrapped = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
            return pl.when(needs_quotes).then(wrapped).otherwise(cell)

        flat = [name for name in self.header if name in rows and not rows[name].dtype.is_nested()]
        text = pl.concat_str([quoted(name) for name in flat], separator=self.separator)
        return rows.select(pl.coalesce(TEXT, text) if TEXT in rows else text).to_series()


def header_score(row: Sequence[str], mapping: Mapping[str, str]) -> tuple[int, int]:
    """A header has familiar names or, failing that, more cells than any title above it."""
    familiar = familiarity(row, mapping)
    filled = sum(bool(cell.strip()) for cell in row)
    return (familiar, 0) if familiar >= 2 else (0, filled)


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
