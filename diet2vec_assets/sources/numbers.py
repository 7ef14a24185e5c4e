"""Numbers as people write them. One file has one decimal mark."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import polars as pl

from diet2vec_assets.errors import Refusal

UNKNOWN = ["", "-", "--", "\u2013", "\u2014", "?", ".", "n/a", "#n/a", "n.a.", "na", "nan"]
UNKNOWN += ["null", "none", "unknown", "\\n"]
# 1,250 is either; 1,25 and 0,250 and 1,250,000 and 1,250.5 are not.
EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
WITH_POINT = r"^[-+]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$"
WITH_COMMA = r"^[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?$"
GROUPING_SPACE = r"(\d)[\s'\u2019](\d{3})"
CLEAR_MAJORITY = 0.9


class NumberReader:
    def __init__(
        self,
        columns: Callable[[], Iterator[list[pl.Series]]],
        decimal: str,
        separator: str,
        usual: str = "auto",
    ) -> None:
        """`columns` gives the file's numeric columns afresh, a batch at a time.

        `usual` is what the format writes, and holds unless the file shows otherwise.
        """
        self._columns = columns
        self._stated = None if decimal == "auto" else decimal
        self._separator = separator
        self._usual = None if usual == "auto" else usual

    @cached_property
    def _decimal(self) -> str | None:
        """The mark that the file's unambiguous numbers use, if they agree."""
        if self._stated and not self._usual:
            return self._stated
        for batch in self._columns():
            texts = [column.drop_nulls() for column in batch if column.dtype == pl.String]
            for extent in (2000, None):  # the top of a batch nearly always settles it
                cells = pl.concat([text.slice(0, extent) for text in texts]).str.extract(
                    r"([\d.,]*\d)"
                )
                point, comma = cells.str.contains(WITH_POINT), cells.str.contains(WITH_COMMA)
                points, commas = int((point & ~comma).sum()), int((comma & ~point).sum())
                if points or commas:
                    if max(points, commas) < CLEAR_MAJORITY * (points + commas):
                        return self._stated
                    return "point" if points > commas else "comma"
            if self._usual:
                break
        return self._usual

    def read(self, cells: pl.Series, unit: str = "") -> tuple[pl.Series, pl.Series]:
        """The numbers, and which cells were neither a number nor a way to say unknown."""
        if cells.dtype != pl.String:
            numbers = cells.cast(pl.Float64, strict=False).fill_nan(None)
            return numbers, numbers.is_infinite()
        numbers = cells.cast(pl.Float64, strict=False)
        all_plain = numbers.null_count() == cells.null_count() and math.isfinite(numbers.sum())
        if all_plain and vars(self).get("_decimal") == "point":
            return numbers, pl.Series([False]).new_from_index(0, len(cells))
        numbers = numbers.fill_nan(None)
        odd = numbers.is_null() & cells.is_not_null()
        if vars(self).get("_decimal") != "point":
            marked = cells.str.contains(".", literal=True)
            if marked.any() and self._decimal != "point":
                odd |= marked.fill_null(False)
        if not odd.any():
            return numbers, numbers.is_infinite()
        rows = odd.arg_true()
        text = cells[rows].str.normalize("NFKC").str.strip_chars().str.to_lowercase()
        blank = text.is_in(UNKNOWN)
        spelled = self._spell_plainly(text.str.strip_suffix(unit).str.strip_chars())
        numbers = numbers.scatter(rows, spelled.cast(pl.Float64, strict=False).fill_nan(None))
        unreadable = odd.scatter(rows, ~blank) & numbers.is_null()
        return numbers, unreadable | numbers.is_infinite()

    def _spell_plainly(self, text: pl.Series) -> pl.Series:
        text = text.str.replace_all(GROUPING_SPACE, "${1}${2}").str.replace("\u2212", "-")
        text = text.replace(["tr", "trace"], "0")
        doubtful = text.filter(text.str.contains(EITHER))
        decimal = self._decimal if len(doubtful) else "point"
        # Decimal commas would need quotes in a file that commas separate, so few write them.
        if decimal is None and self._separator != ";" and not doubtful.str.contains(",").any():
            decimal = "point"
        if decimal is None:
            raise Refusal(
                "A number such as 1,250 could have a decimal mark or a thousands mark. "
                "Say which this file uses: `--decimal point` or `--decimal comma`.",
                f"value {doubtful[0]}",
            )
        cell = pl.lit(text)
        point = pl.when(cell.str.contains(WITH_POINT)).then(cell.str.replace_all(",", ""))
        comma = pl.when(cell.str.contains(WITH_COMMA)).then(
            cell.str.replace_all(".", "", literal=True).str.replace(",", ".")
        )
        return pl.select(
            pl.coalesce(point, comma) if decimal == "point" else pl.coalesce(comma, point)
        ).to_series()
