"""Turn any source into batches of the plain layout, with an audit of what happened to each row."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import time

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.terms import QUICK_ADD
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.audit import FLAGGED, REPAIRED, SET_ASIDE, SUPERSEDED, Notes
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.dates import DateReader, read_times
from diet2vec_assets.sources.numbers import NumberReader
from diet2vec_assets.sources.rules import apply_rules, check_units
from diet2vec_assets.sources.sheet import FAULT, LINE, TEXT
from diet2vec_assets.sources.source import KEYS, SCHEMAS, Source
from diet2vec_assets.sources.text import by_distinct, id_from_name, tidy, tidy_ids

TOTALS = r"(?i)^(grand |sub-?|daily |day )?totals?:?$"
MAX_FIELD_LENGTH = 10_000
FEW_DISTINCT = ("user_id", "meal", "occasion", "category")


def read(source: Source, settings: Settings) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Batches of kept rows (with their LINE) and audit rows. Absent columns stay absent."""
    parser = _Parser(source, settings)
    batches = source.sheet.batches()
    try:
        for number, batch in enumerate(_one_ahead(batches) if source.sheet.opening else batches):
            raw = source.sheet.without_blank_rows(batch)
            if raw.is_empty():
                continue
            notes = Notes(len(raw))
            if FAULT in raw:
                for fault in raw[FAULT].drop_nulls().unique().sort():
                    notes.add(SET_ASIDE, fault, raw[FAULT] == fault)
            if TEXT in raw:  # such as the last row of a file that was cut short
                notes.add(FLAGGED, "fewer cells than the header", raw[TEXT].is_not_null())
            for action, reason, marked in source.marks:
                notes.add(action, reason, raw.with_columns(marked.alias(FAULT))[FAULT])
            values = COMPLETE[source.table](parser.parse(raw, notes), notes)
            if source.superseded:
                notes.add(SET_ASIDE, SUPERSEDED, values["date"].is_in(sorted(source.superseded)))
            if number == 0:
                check_units(values.head(20_000))
            apply_rules(values, notes)
            yield notes.settle(source.table, source.sheet, raw, values.drop(parser.helpers))
    except Refusal as refusal:
        if refusal.place.startswith(source.sheet.name):
            raise
        place = ", ".join(filter(None, [source.sheet.name, refusal.place]))
        raise Refusal(refusal.cause, place) from None


def _one_ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Splitting text takes about as long as all the rest, so it gets a thread of its own."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch


class _Parser:
    """Gives each of a source's columns its type and unit."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source = source
        self.helpers = [name for name in source.columns if name not in SCHEMAS[source.table]]
        self.schema = SCHEMAS[source.table] | dict.fromkeys(self.helpers, pl.Float64)
        batches, columns = source.sheet.batches, source.columns
        numeric = [columns[name].header for name in columns if self.schema[name] == pl.Float64]
        self.numbers = NumberReader(
            lambda: ([batch[header] for header in numeric] for batch in batches()),
            settings.decimal,
            source.sheet.separator,
            source.decimal,
        )
        self.dates = DateReader(
            lambda: (batch[columns["date"].header] for batch in batches()),
            settings.date_order,
            source.date_order,
        )

    def parse(self, raw: pl.DataFrame, notes: Notes) -> pl.DataFrame:
        columns = self.source.columns
        values = pl.DataFrame(
            {name: self._column(name, raw, notes) for name in self.schema if name in columns}
        ).with_columns(
            raw[LINE],
            **{
                name: pl.lit(value, self.schema[name])
                for name, value in self.source.constants.items()
            },
        )
        if "time" in self.schema and "date" in columns and "time" not in columns:
            # A date with no time of its own often comes as midnight.
            times = read_times(raw[columns["date"].header], bare=False)
            if times.null_count() < len(times):
                values = values.with_columns(time=times.replace(time(0), None))
        if self.source.table == "users":
            values = values.with_columns(raw.select(**self.source.other_columns()))
        if self.source.adjust:
            values = self.source.adjust(values, notes)
        return self._as_eaten(values)

    def _column(self, name: str, raw: pl.DataFrame, notes: Notes) -> pl.Series:
        column, dtype = self.source.columns[name], self.schema[name]
        cells = raw[column.header]
        if cells.dtype.is_nested() or cells.dtype == pl.Binary:
            raise Refusal(f"The {name} column holds {cells.dtype.base_type()}, not plain values.")
        if cells.dtype in (pl.Categorical, pl.Enum):
            cells = cells.cast(pl.String)
        if cells.dtype == pl.String and (long := cells.str.len_bytes() > MAX_FIELD_LENGTH).any():
            cause = f"A {name} field is longer than the limit of {MAX_FIELD_LENGTH:,} characters."
            raise Refusal(cause, f"line {raw[LINE].filter(long)[0]}")
        if dtype == pl.String:
            clean = tidy_ids if name in KEYS else tidy
            return by_distinct(cells, clean) if name in FEW_DISTINCT else clean(cells)
        if dtype == pl.Float64:
            numbers, unreadable = self.numbers.read(cells, column.unit or _unit(name, column))
            if name not in self.helpers:
                notes.add(SET_ASIDE, f"unreadable {name}", unreadable)
            return numbers if column.factor == 1 else (numbers * column.factor).round(9)
        if name == "day":
            parsed = by_distinct(cells, _day_numbers)
        else:
            parsed = self.dates.read(cells) if name == "date" else read_times(cells)
        if parsed.null_count() > cells.null_count():
            unreadable = parsed.is_null() & tidy(cells).is_not_null()
            if name == "time" and "meal" in self.source.columns:
                notes.add(REPAIRED, "unreadable time, taken as unknown", unreadable)
            else:
                notes.add(SET_ASIDE, f"unreadable {name}", unreadable)
        return parsed

    def _as_eaten(self, values: pl.DataFrame) -> pl.DataFrame:
        """Scale per-100 g columns to the row's own weight."""
        per_100g = [name for name, column in self.source.columns.items() if column.per_100g]
        if not per_100g:
            return values
        weight = "serving_g" if self.source.table == "foods" else "grams"
        grams = pl.col(weight) if weight in values else pl.lit(None, pl.Float64)
        stated = [name for name in NUTRIENTS if name in self.source.columns]
        if self.source.table == "foods" and all(name in per_100g for name in stated):
            grams = grams.replace(0, None).fill_null(100)
        return values.with_columns(pl.col(per_100g) * grams / 100, grams.alias(weight))


def _unit(name: str, column: Column) -> str:
    own = {"calories": "kcal", "grams": "g"}.get(name, name.split("_")[-1])
    return own if column.factor == 1 else ""


def _day_numbers(cells: pl.Series) -> pl.Series:
    return tidy(cells).str.extract(r"(?i)^(?:day ?)?(-?\d+)(?:\.0+)?$").cast(pl.Int32, strict=False)


def _require(values: pl.DataFrame, notes: Notes, *names: str) -> None:
    """Set aside the rows that have none of these."""
    present = [pl.col(name).is_null() for name in names if name in values]
    if present:
        notes.add(
            SET_ASIDE, f"no {names[0]}", values.select(pl.all_horizontal(present)).to_series()
        )


def _without_totals(values: pl.DataFrame, notes: Notes, *signs_of_a_food: str) -> None:
    """Total is also a cereal, but a food has these columns filled and a sum of rows does not."""
    signs = [name for name in signs_of_a_food if name in values]
    if not signs or any(values[name].has_nulls() for name in signs):
        labels = [name for name in ("user_id", "food_id", "food_name") if name in values]
        says_so = pl.any_horizontal(pl.col(labels).str.contains(TOTALS))
        bare = pl.any_horizontal(not signs, *(pl.col(name).is_null() for name in signs))
        notes.add(SET_ASIDE, "a row of totals", values.select(says_so & bare).to_series())


def _with_food_ids(values: pl.DataFrame, named: pl.Expr) -> pl.DataFrame:
    given = [pl.col("food_id")] if "food_id" in values else []
    return values.with_columns(food_id=pl.coalesce(*given, id_from_name(named)))


def _complete_entries(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    _without_totals(values, notes, "meal" if "meal" in values else "time", "user_id")
    _require(values, notes, "user_id")
    _require(values, notes, *(name for name in ("date", "day") if name in values))
    _require(values, notes, "food_name", "food_id", "calories")
    if "food_name" not in values:
        return values
    # Quick-add calories count in totals, but they are not a food.
    name = pl.col("food_name")
    return _with_food_ids(values, pl.when(~name.str.contains(QUICK_ADD)).then(name))


def _complete_foods(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    _without_totals(values, notes, *(("food_id", "food_name") if "food_id" in values else ()))
    _require(values, notes, "food_name", "food_id")
    _require(values, notes, "food_name", *NUTRIENTS)
    return _with_food_ids(values, pl.col("food_name"))


def _complete_users(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    _require(values, notes, "user_id")
    return values


def _complete_weights(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    for name in SCHEMAS["weights"]:
        _require(values, notes, name)
    return values


COMPLETE = {
    "entries": _complete_entries,
    "foods": _complete_foods,
    "users": _complete_users,
    "weights": _complete_weights,
}
