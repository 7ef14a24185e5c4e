"""Find the rows that only add up other rows."""

import polars as pl

from diet2vec_assets.layout import DAY_KEY

_OF = r"grand|sub|daily|day|day.s|weekly|week|meal|breakfast|lunch|dinner|supper|snacks?"
TOTALS = (
    rf"(?i)^\W*((({_OF})[ -]?)?(totals?|summary)|sum|(daily )?average)"
    rf"(\W+(of )?({_OF}|calories|intake|[\d/.-]{{5,}})| for .*)?\W*$"
)
CEREAL = r"(?i)^total$"
ROUNDING = 0.02


def totals(values: pl.DataFrame, raw: pl.DataFrame) -> pl.Series:
    """`raw` has the same rows as written, since a row's label may stand in any column."""
    foods = [name for name in ("food_name", "food_id") if name in values]
    food = values[foods[0] if foods else "user_id"]
    labelled = food.str.contains(TOTALS).fill_null(False)
    if not foods or not (labelled.any() or food.has_nulls()):
        return labelled
    texts = raw.filter(food.is_null()).select(pl.selectors.string().str.contains(TOTALS))
    if texts.width:
        says_so = texts.select(pl.any_horizontal(pl.all()).fill_null(False)).to_series()
        labelled = labelled.scatter(food.is_null().arg_true(), says_so)
    other = values[foods[-1]]
    if "user_id" not in values:  # in a food table, whatever has an id and a name is a food
        return labelled & (food.is_null() | other.is_null() | (len(foods) == 1))
    nameless = food.is_null() & other.is_null()
    when = [pl.col(name).is_not_null() for name in ("meal", "time", "occasion") if name in values]
    in_a_meal = values.select(pl.col("user_id").is_not_null() & pl.any_horizontal(False, *when))
    # Total is also a cereal, and a row with no name may be quick-add calories.
    cereal = food.str.contains(CEREAL).fill_null(False) & in_a_meal.to_series()
    doubtful, certain = cereal | (nameless & ~labelled), labelled & ~cereal
    if "calories" not in values or not doubtful.any():
        return certain
    fewest = 1 + (nameless & in_a_meal.to_series()).cast(pl.Int8)
    return certain | (doubtful & _equals_a_sum(values, ~certain & ~doubtful, fewest))


def _equals_a_sum(values: pl.DataFrame, counted: pl.Series, fewest: pl.Series) -> pl.Series:
    """Whether a row has the energy of its day or meal, made up of at least `fewest` other rows."""
    day = [name for name in DAY_KEY if name in values]
    others = pl.when("counted").then("calories")

    def equals(keys: list[str]) -> pl.Expr:
        total = others.sum().over(keys)
        close = (pl.col("calories") - total).abs() <= ROUNDING * total
        return close & (others.count().over(keys) >= pl.col("fewest")) & (total > 0)

    meal = [*day, *(name for name in ("meal", "occasion") if name in values)]
    rows = values.with_columns(counted=counted, fewest=fewest)
    return rows.select((equals(day) | equals(meal)).fill_null(False)).to_series()
