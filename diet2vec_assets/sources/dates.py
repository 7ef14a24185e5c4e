"""Dates and clock times as people write them."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache

import polars as pl
from dateutil import parser

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.text import by_distinct

FIRST_DATE, LAST_DATE = date(1900, 1, 1), date(2099, 12, 31)
DATE_LENGTH = len("2025-03-14")
SPREADSHEET_EPOCH = date(1899, 12, 30)
CLOCK = r"(?i)(?:^|[T ,]+)(\d{1,2}:\d{2}.*|\d{1,2} ?[ap]m)$"
YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)")
YEAR_LAST = re.compile(r"(?:[^\W\d]+,? )?(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
A_DATE = (
    r"^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ]\d\d(\d\d)?|[A-Z][a-z]+ \d\d?, \d{4})"
    r"($|[T ]\d)"
)
TIME = re.compile(
    r"(\d\d?)(?:[:.h]?(\d\d)(?::(\d\d))?)?(?:\.\d+)? ?(?:([ap])\.?m\.?)?(?: ?[z+-].*| [a-z]+)?"
)


def _date_part(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace(CLOCK, "")


def _in_range(dates: pl.Series) -> pl.Series:
    return dates.scatter((~dates.is_between(FIRST_DATE, LAST_DATE)).arg_true(), None)


def _orders(text: str) -> set[str]:
    """The orders in which a date like 03/04/2025 can be read, if they differ."""
    found = YEAR_LAST.fullmatch(text)
    if not found or found[1].lstrip("0") == found[3].lstrip("0"):
        return set()
    first, second = int(found[1]), int(found[3])
    fits = {"day-first": second <= 12 and first <= 31, "month-first": first <= 12 and second <= 31}
    return {order for order, fit in fits.items() if fit}


class DateReader:
    def __init__(
        self, column: Callable[[], Iterator[pl.Series]], order: str, usual: str = "auto"
    ) -> None:
        """`column` gives the file's dates afresh, a batch at a time.

        `usual` is what the format writes, and holds unless the file shows otherwise.
        """
        self._column = column
        self._stated = None if order == "auto" else order
        self._usual = None if usual == "auto" else usual

    @cached_property
    def _order(self) -> str | None:
        """The order that the file's unambiguous dates have, if they agree."""
        if self._stated and not self._usual:
            return self._stated
        only_dots, proven = True, set()
        for cells in self._column():
            texts = _date_part(cells.drop_nulls().unique().cast(pl.String)).unique()
            proven |= {min(orders) for orders in map(_orders, texts) if len(orders) == 1}
            only_dots &= all(re.search(r"\.\d{4}$", text) for text in texts if _orders(text))
            if proven:
                return min(proven) if len(proven) == 1 else self._stated
        return "day-first" if only_dots else self._usual  # nobody writes 03.04.2025 for March

    def read(self, cells: pl.Series) -> pl.Series:
        """Dates, null where a cell holds none. A timestamp keeps the date on its own clock."""
        if cells.dtype in (pl.Date, pl.Datetime):
            return _in_range(cells.dt.date())
        return by_distinct(cells.cast(pl.String), self._read_distinct)

    def _read_distinct(self, cells: pl.Series) -> pl.Series:
        return by_distinct(
            _date_part(cells),
            lambda texts: _in_range(pl.Series(map(self._parse, texts), dtype=pl.Date)),
        )

    def _parse(self, text: str) -> date | None:
        try:
            if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", text):
                return SPREADSHEET_EPOCH + timedelta(int(float(text)))
            if (found := YEAR_FIRST.fullmatch(text)) and len(text) >= 8:
                return date(int(found[1]), int(found[3]), int(found[4]))
            if found := YEAR_LAST.fullmatch(text):
                day, month, year = int(found[1]), int(found[3]), int(found[4])
                if self._order_of(text) == "month-first":
                    day, month = month, day
                return date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
            if re.search(r"[A-Za-z]{3}", text) and len(text) < 60:
                # Two defaults expose a date with a part missing, such as "March 2025".
                readings = {parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3)}
                return readings.pop().date() if len(readings) == 1 else None
        except (ValueError, OverflowError):
            pass
        return None

    def _order_of(self, text: str) -> str | None:
        orders = _orders(text)
        # A late date may contradict the order that the top of the file showed.
        contrary = orders and not self._stated and vars(self).get("_order") not in (None, *orders)
        if len(orders) < 2 and not contrary:
            return (None if self._usual else self._stated) or min(orders, default=None)
        if self._order is None or contrary:
            raise Refusal(
                "A date such as 03/04/2025 could be in March or April. Say which order this file "
                "uses: `--date-order day-first` or `--date-order month-first`.",
                f"date {text}",
            )
        return self._order


@lru_cache(maxsize=100_000)
def _parse_time(text: str) -> time | None:
    if re.fullmatch(r"0\.\d{3,}|0\.\d", text):  # a spreadsheet's fraction of a day
        return (datetime.min + timedelta(seconds=round(float(text) * 86400))).time()
    found = TIME.fullmatch(text.lower())
    if not found:
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4]:
        hour = hour % 12 + (12 if found[4] == "p" else 0)
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def read_times(cells: pl.Series, *, bare: bool = True) -> pl.Series:
    """Clock times, alone or after a date. Without `bare`, only the latter."""
    if cells.dtype in (pl.Time, pl.Datetime):
        return cells.dt.time()
    if cells.dtype == pl.Duration:
        return cells.dt.total_nanoseconds().cast(pl.Time, strict=False)
    if not bare and (cells.dtype != pl.String or (cells.str.len_bytes() <= DATE_LENGTH).all()):
        return pl.repeat(None, len(cells), dtype=pl.Time, eager=True)

    def read_distinct(texts: pl.Series) -> pl.Series:
        texts = texts.str.replace_all(r"\s+", " ").str.strip_chars()
        clocks = texts.str.extract(CLOCK)
        clocks = clocks.fill_null(texts) if bare else clocks
        return by_distinct(clocks, lambda some: pl.Series(map(_parse_time, some), dtype=pl.Time))

    return by_distinct(cells.cast(pl.String), read_distinct)
