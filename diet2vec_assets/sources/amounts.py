"""Numbers with units: in the header, in the cell itself, or in a column of their own."""

import math

import polars as pl

from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.numbers import NumberReader
from diet2vec_assets.sources.spellings import BODY, NUTRIENT_LABELS, PORTION, SERVINGS, Units
from diet2vec_assets.sources.text import by_distinct

NO_FACTOR = math.nan  # of a unit that cannot be converted
ANY_OTHER = "*"  # as a unit
NUMBER_AND_UNIT = r"^\s*([-+]?[\d.,]+(?: \d{3})*[\d.,]*)\s*(\p{L}[\p{L}().]*)\s*$"
IN_BRACKETS = r"^[^(]*\(([\d.,]+\s*\p{L}+)\)\s*$"  # the weight of "1 cup (240 g)"
USUAL_UNITS: dict[str, Units] = {
    **{name: units for name, _, units, _ in reversed(NUTRIENT_LABELS)},
    **dict.fromkeys(("grams", "serving_g"), PORTION),
    "servings": SERVINGS,
    "weight_kg": BODY,
}


def measured(header: str, unit_header: str = "") -> Column:
    """A column of amounts such as "150 g" and "2 slices". Only some give grams, or servings."""
    return Column(header, NO_FACTOR, unit_header=unit_header, loose=True)


def read_amounts(
    name: str, column: Column, raw: pl.DataFrame, reader: NumberReader
) -> tuple[pl.Series, pl.Series]:
    """The numbers in the plain unit, and which cells could not be read."""
    cells, units = raw[column.header], column.units or USUAL_UNITS.get(name, {})
    if not cells.dtype.is_numeric():
        cells = cells.cast(pl.String)
    if name == "serving_g" and cells.dtype == pl.String:
        cells = cells.str.replace(IN_BRACKETS, "${1}")
    numbers, unreadable = reader.read(cells)
    stated = raw[column.unit_header].cast(pl.String) if column.unit_header else None
    if cells.dtype == pl.String and unreadable.any():
        rows = unreadable.arg_true()
        number, unit = cells[rows].str.extract_groups(NUMBER_AND_UNIT).struct.unnest()
        numbers = numbers.scatter(rows, reader.read(number)[0])
        stated = cells.clear(len(cells)) if stated is None else stated.clone()
        stated = stated.scatter(rows, unit)
    if stated is None and column.factor == 1 and not unreadable.any():
        return numbers, unreadable
    factors = column.factor if stated is None else _factors(stated, units, column.factor)
    amounts = (numbers * factors).round(9)
    amounts = amounts.set((~amounts.is_finite()).fill_null(False), None)
    return amounts, (unreadable | numbers.is_not_null()) & amounts.is_null()


def _factors(stated: pl.Series, units: Units, unstated: float) -> pl.Series:
    def convert(distinct: pl.Series) -> pl.Series:
        plain = distinct.str.normalize("NFKC").str.to_lowercase().str.replace("\u03bc", "u")
        spelled = plain.str.replace_all(r"\W", "")
        other = units.get(ANY_OTHER, NO_FACTOR)
        factors = [units.get(unit, other) if unit else unstated for unit in spelled]
        return pl.Series(factors, dtype=pl.Float64)

    return by_distinct(stated.fill_null(""), convert)
