"""What no real food or diary row can be, and the unit mix-ups that a whole column betrays."""

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import KCAL_PER_GRAM, MACROS, NUTRIENTS
from diet2vec_assets.sources.audit import FLAGGED, SET_ASIDE, Notes
from diet2vec_assets.sources.columns import KJ_PER_KCAL

# Far above any real row; the largest single item in a national survey is under 10,000 kcal.
CEILINGS = {
    **dict.fromkeys(NUTRIENTS, 10_000),
    "calories": 50_000,
    "cholesterol_mg": 100_000,
    "sodium_mg": 1_000_000,
    "grams": 100_000,
    "serving_g": 100_000,
    "servings": 100_000,
    "weight_kg": 700,
}
LOOKS_LIKE_KJ = "energy looks like kJ"
KCAL_PER_GRAM_OF_ALCOHOL = 7
ROWS_TO_JUDGE_A_UNIT = 3
# The median of a column per kcal, over rows that have any. Real diaries give about 1 and 0.1.
PLAUSIBLE_PER_KCAL = {"sodium_mg": (0.005, 200), "cholesterol_mg": (0.002, 20)}


def apply_rules(values: pl.DataFrame, notes: Notes) -> None:
    for name, ceiling in CEILINGS.items():
        if name in values:
            notes.add(SET_ASIDE, f"negative {name}", values[name] < 0)
            notes.add(SET_ASIDE, f"impossible {name}", values[name] > ceiling)
    if "weight_kg" in values:
        notes.add(SET_ASIDE, "impossible weight_kg", values["weight_kg"] < 1)
    weight = next((name for name in ("grams", "serving_g") if name in values), None)
    if weight:
        notes.add(SET_ASIDE, "more nutrients than the food weighs", outweighed(values, weight))
    if all(name in values for name in ("calories", *MACROS)):
        notes.add(FLAGGED, LOOKS_LIKE_KJ, _looks_like_kj(values))


def outweighed(values: pl.DataFrame, weight: str) -> pl.Series:
    """The margins allow for rounding, and for millilitres given as grams."""
    grams = pl.col(weight)
    excesses = [pl.col(name) > 1.1 * grams + 1 for name in MACROS if name in values]
    if excesses:
        present = [name for name in MACROS if name in values]
        excesses.append(pl.sum_horizontal(present) > 1.5 * grams + 2)
    if "calories" in values:
        excesses.append(pl.col("calories") > 10 * grams + 10)
    too_much = (grams > 0) & pl.any_horizontal(False, *excesses)
    return values.select(too_much.fill_null(False)).to_series()


def _looks_like_kj(values: pl.DataFrame) -> pl.Series:
    """Null where it cannot be told. The band allows for fibre and rounding."""
    fat, carbs, protein = (pl.col(name) * kcal for name, kcal in KCAL_PER_GRAM.items())
    alcohol = pl.col("alcohol_g").fill_null(0) * KCAL_PER_GRAM_OF_ALCOHOL
    expected = fat + carbs + protein + (alcohol if "alcohol_g" in values else 0)
    # Unstated alcohol gives beer the same ratio, so a row with little fat or protein is spared.
    is_food = fat + protein > 8
    ratio = pl.col("calories") / expected / KJ_PER_KCAL
    return values.select(pl.when(is_food).then(ratio.is_between(0.8, 1.2))).to_series()


def check_units(values: pl.DataFrame) -> None:
    """Refuse a column whose values belong to another unit than its header's."""
    if all(name in values for name in ("calories", *MACROS)):
        as_kj = _looks_like_kj(values).drop_nulls()
        if len(as_kj) >= ROWS_TO_JUDGE_A_UNIT and as_kj.sum() > 0.75 * len(as_kj):
            raise Refusal(
                "The energy column is about 4.184 times the energy of the macros, so it holds kJ. "
                "Name it energy_kj, or pass `--column energy_kj=HEADER`."
            )
    for name, (least, most) in PLAUSIBLE_PER_KCAL.items():
        if name in values and "calories" in values:
            rows = values.filter(pl.col(name) > 0, pl.col("calories") > 20)
            median = rows.select((pl.col(name) / pl.col("calories")).median()).item()
            if len(rows) >= ROWS_TO_JUDGE_A_UNIT and not least <= median <= most:
                nutrient = name.removesuffix("_mg")
                right, size = ("g", "small") if median < least else ("mg", "large")
                raise Refusal(
                    f"The {nutrient} column is about 1000 times too {size} for the unit in its "
                    f"header. Put the true unit there, such as {nutrient}_{right}."
                )
