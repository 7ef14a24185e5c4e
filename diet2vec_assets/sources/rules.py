"""Limits that every real food or diary row is within, and checks of a whole column's unit."""

from collections.abc import Mapping

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import KCAL_PER_GRAM, KCAL_PER_GRAM_OF_ALCOHOL, MACROS, STORED_NUTRIENTS
from diet2vec_assets.sources.audit import FLAGGED, REPAIRED, SET_ASIDE, Notes
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.mapping import flag
from diet2vec_assets.sources.spellings import KJ_PER_KCAL, SALT

# Far above any real row; the largest single item in a national survey is under 10,000 kcal.
CEILINGS = {
    **dict.fromkeys(STORED_NUTRIENTS, 10_000),
    "calories": 50_000,
    "cholesterol_mg": 100_000,
    "sodium_mg": 1_000_000,
    "grams": 100_000,
    "serving_g": 100_000,
    "servings": 100_000,
}
BODY_KG = (1, 700)
# The most that a gram of food can hold, with room for rounding and for millilitres given as grams.
MOST_IN_A_GRAM = {
    **dict.fromkeys(STORED_NUTRIENTS, 1.1),
    "calories": 10,
    "cholesterol_mg": 100,
    "sodium_mg": 1000,
}
ZERO = 1e-12  # pandas reads a SAS file's zeros as 5e-79
ROWS_TO_JUDGE_A_UNIT = 3
# The median of a column per kcal, over rows that have any. Real diaries give about 1 and 0.1.
PLAUSIBLE_PER_KCAL = {"sodium_mg": (0.005, 200), "cholesterol_mg": (0.002, 20)}


def apply_rules(values: pl.DataFrame, notes: Notes) -> None:
    for name, ceiling in CEILINGS.items():
        if name in values:
            notes.add(SET_ASIDE, f"negative {name}", values[name] < 0)
            notes.add(SET_ASIDE, f"impossible {name}", values[name] > ceiling)
    if weight := next((name for name in ("grams", "serving_g") if name in values), None):
        notes.add(SET_ASIDE, "more nutrients than the food weighs", exceeds_weight(values, weight))
    if all(name in values for name in ("calories", *MACROS)):
        notes.add(FLAGGED, "energy looks like kJ", _energy_is_off(values))


def without_impossible_weights(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """A person stays, whatever their row says they weigh."""
    if "weight_kg" not in values:
        return values
    possible = values["weight_kg"].is_between(*BODY_KG)
    notes.add(REPAIRED, "impossible weight_kg, taken as unknown", ~possible)
    return values.with_columns(pl.when(possible).then("weight_kg"))


def exceeds_weight(values: pl.DataFrame, weight: str) -> pl.Series:
    grams = pl.col(weight)
    excesses = [pl.col(n) > most * (grams + 1) for n, most in MOST_IN_A_GRAM.items() if n in values]
    if macros := [name for name in MACROS if name in values]:
        excesses.append(pl.sum_horizontal(macros) > 1.5 * grams + 2)
    too_much = (grams > 0) & pl.any_horizontal(False, *excesses)
    return values.select(too_much.fill_null(False)).to_series()


def _energy_is_off(values: pl.DataFrame, factor: float = KJ_PER_KCAL) -> pl.Series:
    """Whether it is `factor` times that of the macros, give or take fibre; null if none can say."""
    fat, carbs, protein = (pl.col(name) * kcal for name, kcal in KCAL_PER_GRAM.items())
    alcohol = pl.col("alcohol_g").fill_null(0) * KCAL_PER_GRAM_OF_ALCOHOL
    expected = fat + carbs + protein + (alcohol if "alcohol_g" in values else 0)
    # Unstated alcohol gives beer the same ratio, so a row with little fat or protein is spared.
    is_food = fat + protein > 8
    ratio = pl.col("calories") / expected / factor
    return values.select(pl.when(is_food).then(ratio.is_between(0.8, 1.2))).to_series()


def check_units(values: pl.DataFrame, columns: Mapping[str, Column]) -> None:
    """Refuse a column whose values belong to another unit than its header's."""
    if all(name in values for name in ("calories", *MACROS)) and "calories" in columns:
        in_kcal = columns["calories"].factor == 1
        off = _energy_is_off(values, KJ_PER_KCAL if in_kcal else 1 / KJ_PER_KCAL).drop_nulls()
        if len(off) >= ROWS_TO_JUDGE_A_UNIT and off.sum() > 0.75 * len(off):
            size, unit = ("large", "kJ") if in_kcal else ("small", "kcal")
            raise Refusal(
                f"The energy column is about 4.184 times too {size} for the macros, so it holds "
                f"{unit}. {_remedy('energy', unit.lower(), columns['calories'])}"
            )
    for name, (least, most) in PLAUSIBLE_PER_KCAL.items():
        if name in columns and "calories" in values:
            rows = values.filter(pl.col(name) > ZERO, pl.col("calories") > 20)
            median = rows.select((pl.col(name) / pl.col("calories")).median()).item()
            if len(rows) >= ROWS_TO_JUDGE_A_UNIT and not least <= median <= most:
                nutrient = "salt" if columns[name].units == SALT else name.removesuffix("_mg")
                unit, size = ("g", "small") if median < least else ("mg", "large")
                raise Refusal(
                    f"The {nutrient} column is about 1000 times too {size} for the unit in its "
                    f"header. {_remedy(nutrient, unit, columns[name])}"
                )


def _remedy(nutrient: str, unit: str, column: Column) -> str:
    basis = "_per_100g" if column.per_100g else ""
    return f"If so, pass `{flag(f'{nutrient}_{unit}{basis}', column.header)}`."
