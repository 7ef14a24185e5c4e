"""Turn any source into batches of the plain layout, with an audit of what happened to each row."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import time

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.terms import QUICK_ADD
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.amounts import read_amounts
from diet2vec_assets.sources.audit import (
    FLAGGED,
    IN_ANOTHER_FILE,
    REPAIRED,
    SET_ASIDE,
    SUPERSEDED,
    TOTALS,
    Notes,
)
from diet2vec_assets.sources.dates import DateReader, read_times
from diet2vec_assets.sources.mapping import AVAILABLE_CARBS
from diet2vec_assets.sources.numbers import NumberReader
from diet2vec_assets.sources.rules import (
    BODY_KG,
    apply_rules,
    check_units,
    exceeds_weight,
    without_impossible_weights,
)
from diet2vec_assets.sources.sheet import FAULT, LINE, TEXT
from diet2vec_assets.sources.source import ID_COLUMNS, SCHEMAS, Source, stored_as
from diet2vec_assets.sources.text import by_distinct, id_from_name, tidy, tidy_ids
from diet2vec_assets.sources.totals import totals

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
            if source.repeated is not None:
                notes.add(SET_ASIDE, IN_ANOTHER_FILE, _among(raw[LINE], source.repeated))
            if source.table in ("entries", "foods"):
                if number == 0:
                    check_units(values.head(20_000), source.columns)
                apply_rules(values, notes)
            yield notes.settle(source.table, source.sheet, raw, values.drop(parser.helpers))
    except Refusal as refusal:
        if refusal.place.startswith(source.sheet.name):
            raise
        place = ", ".join(filter(None, [source.sheet.name, refusal.place]))
        raise Refusal(refusal.cause, place) from None


def _among(lines: pl.Series, wanted: pl.Series) -> pl.Series:
    """Both are sorted, and `wanted` may be far longer than a batch."""
    start, end = wanted.search_sorted(lines[0]), wanted.search_sorted(lines[-1], "right")
    return lines.cast(pl.Int64).is_in(wanted[start:end].implode())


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
        self.weight = "serving_g" if source.table == "foods" else "grams"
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
        parsed = {name: self._column(name, raw, notes) for name in self.schema if name in columns}
        constants = {n: pl.lit(value, self.schema[n]) for n, value in self.source.constants.items()}
        values = pl.DataFrame(parsed).with_columns(raw[LINE], **constants)
        if "time" in self.schema and "date" in columns and "time" not in columns:
            # A date with no time of its own often comes as midnight.
            times = read_times(raw[columns["date"].header], bare=False)
            if times.null_count() < len(times):
                values = values.with_columns(time=times.replace(time(0), None))
        notes.add(SET_ASIDE, TOTALS, totals(values, raw))
        if self.source.table == "users":
            values = values.with_columns(raw.select(**self.source.other_columns()))
        if AVAILABLE_CARBS in values:
            values = _with_fibre(values, notes)
        if self.source.adjust:
            values = self.source.adjust(values, notes)
        if self.source.scaled:
            return values
        return self._without_false_weights(self._as_eaten(values, notes))

    def _column(self, name: str, raw: pl.DataFrame, notes: Notes) -> pl.Series:
        column, dtype = self.source.columns[name], self.schema[name]
        cells = raw[column.header]
        is_span = cells.dtype == pl.Duration and name != "time"
        if cells.dtype.is_nested() or cells.dtype == pl.Binary or is_span:
            raise Refusal(f"The {name} column holds {cells.dtype.base_type()}, not plain values.")
        if cells.dtype in (pl.Categorical, pl.Enum):
            cells = cells.cast(pl.String)
        if cells.dtype == pl.String and (long := cells.str.len_bytes() > MAX_FIELD_LENGTH).any():
            cause = f"A {name} field is longer than the limit of {MAX_FIELD_LENGTH:,} characters."
            raise Refusal(cause, f"line {raw[LINE].filter(long)[0]}")
        if dtype == pl.String:
            clean = tidy_ids if name in ID_COLUMNS else tidy
            return by_distinct(cells, clean) if name in FEW_DISTINCT else clean(cells)
        if dtype == pl.Float64:
            numbers, unreadable = read_amounts(name, column, raw, self.numbers)
            if unreadable.any() and not column.loose:
                notes.add(SET_ASIDE, "the header again", tidy(cells) == column.header.strip())
                what = self.source.read_as()[column.header]
                notes.add(REPAIRED, f"unreadable {what}, taken as unknown", unreadable)
            return numbers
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

    def _as_eaten(self, values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
        """Scale columns that are per 100 g, or per serving, to the row's own amount."""
        columns = {stored_as(name): c for name, c in self.source.columns.items()}
        if "servings" in columns:
            per_serving = [name for name, column in columns.items() if column.per_serving]
            values = values.with_columns(pl.col(per_serving) * pl.col("servings"))
            if per_serving:
                reason = "no servings, so what is given per serving is unknown"
                notes.add(FLAGGED, reason, values["servings"].is_null())
        per_100g = [name for name, column in columns.items() if column.per_100g]
        if not per_100g:
            return values
        grams = pl.col(self.weight) if self.weight in values else pl.lit(None, pl.Float64)
        stated = [name for name in STORED_NUTRIENTS if name in columns]
        if self.source.table == "foods" and all(name in per_100g for name in stated):
            grams = grams.replace(0, None).fill_null(100)
        values = values.with_columns(pl.col(per_100g) * grams / 100, grams.alias(self.weight))
        reason = "no weight, so what is given per 100 g is unknown"
        notes.add(FLAGGED, reason, values[self.weight].is_null())
        return values

    def _without_false_weights(self, values: pl.DataFrame) -> pl.DataFrame:
        """People enter their own foods as "1 g". The nutrients hold, but the weight does not."""
        column = self.source.columns.get(self.weight)
        if not column or not column.loose or any(c.per_100g for c in self.source.columns.values()):
            return values
        return values.with_columns(pl.when(~exceeds_weight(values, self.weight)).then(self.weight))


def _with_fibre(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """The plain layout's carbohydrate includes fibre, and "available" carbohydrate does not."""
    if "fiber_g" not in values:
        return values.with_columns(carbs_g=AVAILABLE_CARBS)
    added = (values["fiber_g"] > 0) & values[AVAILABLE_CARBS].is_not_null()
    notes.add(REPAIRED, "fibre added to available carbohydrate", added)
    return values.with_columns(carbs_g=pl.col(AVAILABLE_CARBS) + pl.col("fiber_g").fill_null(0))


def _day_numbers(cells: pl.Series) -> pl.Series:
    return tidy(cells).str.extract(r"(?i)^(?:day ?)?(-?\d+)(?:\.0+)?$").cast(pl.Int32, strict=False)


def _require(values: pl.DataFrame, notes: Notes, *names: str) -> None:
    """Set aside the rows that have none of these."""
    if nulls := [pl.col(name).is_null() for name in names if name in values]:
        lacking = values.select(pl.all_horizontal(nulls)).to_series()
        notes.add(SET_ASIDE, f"no {names[0]}", lacking)


def _with_food_ids(values: pl.DataFrame, named: pl.Expr) -> pl.DataFrame:
    ids = pl.col("food_id")
    # Beside a name, "NA" is no id, or every food without one would be the same food.
    is_blank = ids.is_in(["NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "-", "?"])
    given = [pl.when(~is_blank).then(ids)] if "food_id" in values else []
    return values.with_columns(food_id=pl.coalesce(*given, id_from_name(named)))


def _complete_entries(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    _require(values, notes, "user_id")
    _require(values, notes, *(name for name in ("date", "day") if name in values))
    _require(values, notes, "food_name", "food_id", "calories")
    if "food_name" not in values:
        if "calories" not in values:
            amounts = [pl.col(name).is_null() for name in ("servings", "grams") if name in values]
            unknown = values.select(pl.all_horizontal(True, *amounts)).to_series()
            notes.add(FLAGGED, "no amount in servings or grams, so no nutrients", unknown)
        return values
    # Quick-add calories count in totals, but they are not a food.
    quick = values["food_name"].str.contains(QUICK_ADD)
    name = pl.when(~quick).then("food_name") if quick.any() else pl.col("food_name")
    return _with_food_ids(values, name)


def _complete_foods(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    _require(values, notes, "food_name", "food_id")
    _require(values, notes, "food_name", *STORED_NUTRIENTS)
    return _with_food_ids(values, pl.col("food_name"))


def _complete_users(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    _require(values, notes, "user_id")
    is_a_ruled_line = values["user_id"].str.contains(r"^[`~=_*-]{3,}$")
    notes.add(SET_ASIDE, "no user_id", is_a_ruled_line)
    return without_impossible_weights(values, notes)


def _complete_weights(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    for name in SCHEMAS["weights"]:
        _require(values, notes, name)
    notes.add(SET_ASIDE, "impossible weight_kg", ~values["weight_kg"].is_between(*BODY_KG))
    return values


COMPLETE = {
    "entries": _complete_entries,
    "foods": _complete_foods,
    "users": _complete_users,
    "weights": _complete_weights,
}
