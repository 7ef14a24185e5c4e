"""How healthy a food is by its nutrients alone, as Polars expressions over the plain columns.

The columns hold one serving of `serving_g` grams.
"""

import polars as pl

from diet2vec_assets.foods.terms import first_true

KJ_PER_KCAL = 4.184
# The UK nutrient profiling model (Food Standards Agency, 2005) gives a point for each of these
# amounts per 100 g that a food exceeds.
TO_LIMIT = {
    "calories": [335 * step / KJ_PER_KCAL for step in range(1, 11)],
    "saturated_fat_g": [1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    "sugar_g": [4.5, 9, 13.5, 18, 22.5, 27, 31, 36, 40, 45],
    "sodium_mg": [90.0 * step for step in range(1, 11)],
}
# Nutri-Score (2017), which is built on that model, has finer steps for drinks.
TO_LIMIT_IN_DRINKS = {
    "calories": [30 * step / KJ_PER_KCAL for step in range(10)],
    "sugar_g": [1.5 * step for step in range(10)],
}
# It keeps milk out of them, so they are for whatever is within all these amounts per 100 g.
WATERY = {"calories": 100, "fiber_g": 0.3, "protein_g": 1}
FIBRE = [0.9, 1.9, 2.8, 3.7, 4.7]
PROTEIN = [1.6, 3.2, 4.8, 6.4, 8.0]
POINTS_THAT_VOID_PROTEIN = 11
SCORE_NEEDS = (*TO_LIMIT, "fiber_g", "protein_g")
LESS_HEALTHY_FOOD, LESS_HEALTHY_DRINK = 4, 1  # from these points on
ALL_FRUIT = 5  # the points of what is over 80% fruit or vegetable
TYPICAL_KCAL_PER_GRAM = 2

GREEN, AMBER, RED = "green", "amber", "red"
# Light: its column, then green at or below, red above, and red above in a large portion.
# Salt's limits are in mg of sodium, which is 400 mg a gram.
FOOD_LIGHTS = {
    "fat": ("fat_g", 3, 17.5, 21),
    "saturates": ("saturated_fat_g", 1.5, 5, 6),
    "sugars": ("sugar_g", 5, 22.5, 27),
    "salt": ("sodium_mg", 120, 600, 720),
}
DRINK_LIGHTS = {
    "fat": ("fat_g", 1.5, 8.75, 10.5),
    "saturates": ("saturated_fat_g", 0.75, 2.5, 3),
    "sugars": ("sugar_g", 2.5, 11.25, 13.5),
    "salt": ("sodium_mg", 120, 300, 360),
}
LARGE_FOOD_G, LARGE_DRINK_ML = 100, 150


def _positive(column: str) -> pl.Expr:
    return pl.when(pl.col(column) > 0).then(pl.col(column).cast(pl.Float64))


def per_100g(nutrient: str, grams: pl.Expr | None = None) -> pl.Expr:
    """Rounded, so that an amount that lies on a threshold stays on it."""
    grams = _positive("serving_g") if grams is None else grams
    return (100 * pl.col(nutrient).cast(pl.Float64) / grams).round(4).alias(nutrient)


def _grams() -> pl.Expr:
    return pl.coalesce(_positive("serving_g"), _positive("calories") / TYPICAL_KCAL_PER_GRAM)


def _points(to_limit: dict[str, list[float]]) -> pl.Expr:
    """The UK model's, less those for fruit, vegetables and nuts, which food tables do not give."""

    def exceeded(nutrient: str, steps: list[float]) -> pl.Expr:
        above = [per_100g(nutrient, _grams()) > step for step in steps]
        return pl.sum_horizontal(above, ignore_nulls=False).cast(pl.Int32)

    bad = pl.sum_horizontal([exceeded(*pair) for pair in to_limit.items()], ignore_nulls=False)
    protein = exceeded("protein_g", PROTEIN) * (bad < POINTS_THAT_VOID_PROTEIN).cast(pl.Int32)
    return bad - exceeded("fiber_g", FIBRE) - protein


def nutrient_score() -> pl.Expr:
    """From -10 to 90, and higher is healthier. Null if one of `SCORE_NEEDS` is unknown.

    This is 70 minus twice the UK model's points. A serving of unknown weight is judged per
    200 kcal instead of per 100 g. Watery foods take finer steps, without which cola would score
    almost as an apple does.
    """
    watery = pl.all_horizontal(per_100g(name, _grams()) <= most for name, most in WATERY.items())
    finer = _points(TO_LIMIT | TO_LIMIT_IN_DRINKS)
    points = pl.when(watery).then(finer).otherwise(_points(TO_LIMIT))
    return (70 - 2 * points).alias("nutrient_score")


def is_less_healthy(drink: pl.Expr, juice: pl.Expr) -> pl.Expr:
    """The UK model's verdict, on its own steps: the finer ones would give black coffee a point.

    It is null for a drink of unknown weight, since 200 kcal of a drink are far more than 100 ml.
    """
    of_a_drink = pl.when(pl.col("serving_g") > 0).then(LESS_HEALTHY_DRINK)
    limit = pl.when(~drink).then(LESS_HEALTHY_FOOD).otherwise(of_a_drink)
    return (_points(TO_LIMIT) - ALL_FRUIT * juice.cast(pl.Int32) >= limit).alias("less_healthy")


def traffic_lights(drink: pl.Expr) -> list[pl.Expr]:
    """The UK's `fat_light`, `saturates_light`, `sugars_light` and `salt_light`.

    Each is null if its nutrient or the serving's weight is unknown. `drink` says which rows take
    the limits for drinks, with a gram as a millilitre.
    """

    def light(large: float, nutrient: str, low: float, high: float, portion: float) -> pl.Expr:
        amount = per_100g(nutrient)
        too_much = (pl.col("serving_g") > large) & (pl.col(nutrient) > portion)
        is_red = (amount > high) | too_much
        return first_true({RED: is_red, AMBER: amount > low, GREEN: amount.is_not_null()})

    return [
        pl.when(drink)
        .then(light(LARGE_DRINK_ML, *DRINK_LIGHTS[name]))
        .otherwise(light(LARGE_FOOD_G, *FOOD_LIGHTS[name]))
        .alias(f"{name}_light")
        for name in FOOD_LIGHTS
    ]
