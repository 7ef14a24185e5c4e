"""Find the rows that only add up other rows."""

import polars as pl

from diet2vec_assets.layout import DAY_KEY, MACROS

_OF = r"grand|sub|daily|day|day.s|weekly|week|meal|breakfast|lunch|dinner|supper|snacks?"
# No food is called one of these, bar the cereal.
LABEL = (
    rf"(?i)^\W*((({_OF})[ -]?)*(totals?|summary)|sum|(your )?(daily )?(average|goal|remaining))"
    rf"(\W+(of )?({_OF}|calories|intake|[\d/.-]{{5,}})| for (the )?(\w+|.*\d.*))?\W*$"
)
CEREAL = r"(?i)^total$"
# A name with one of these may be a food's, such as "Total Greek yogurt".
MENTION = r"(?i-u)total|totaal|gesamt|summe|all meals|all foods"
ROUNDING, ROUNDING_G = 0.02, 1


def totals(values: pl.DataFrame, raw: pl.DataFrame) -> pl.Series:
    """`raw` has the same rows as written, since a row's label may stand in any column."""
    foods = [name for name in ("food_name", "food_id") if name in values]
    if not foods:
        return _matching(values["user_id"], LABEL)
    food = values[foods[0]]
    labelled = _matching(food, LABEL)
    if food.has_nulls():
        texts = raw.filter(food.is_null()).select(pl.selectors.string().str.contains(LABEL))
        says_so = texts.select(pl.any_horizontal(False, pl.all()).fill_null(False)).to_series()
        labelled = labelled.scatter(food.is_null().arg_true(), says_so)
    other = values[foods[-1]]
    if "user_id" not in values:  # in a food table, whatever has an id and a name is a food
        return labelled & (food.is_null() | other.is_null() | (len(foods) == 1))
    labelled_meal = _matching(values["meal"], LABEL) if "meal" in values else labelled & False
    nameless = food.is_null() & other.is_null()  # or quick-add calories
    doubtful = nameless | _matching(food, MENTION)
    if not (labelled | doubtful).any():
        return labelled_meal
    when = [pl.col(name).is_not_null() for name in ("meal", "time", "occasion") if name in values]
    in_a_meal = values.select(pl.col("user_id").is_not_null() & pl.any_horizontal(False, *when))
    cereal = _matching(food, CEREAL) & in_a_meal.to_series()
    certain = labelled_meal | (labelled & ~cereal)
    # Within a meal, energy alone may well equal that of one other food.
    macros = pl.any_horizontal(False, *(pl.col(n).is_not_null() for n in MACROS if n in values))
    fewest = 1 + (in_a_meal.to_series() & ~values.with_columns(has=macros)["has"]).cast(pl.Int8)
    return certain | (doubtful & _equals_a_sum(values, ~certain & ~doubtful, fewest))


def _matching(texts: pl.Series, pattern: str) -> pl.Series:
    return texts.str.contains(pattern).fill_null(False)


def _equals_a_sum(values: pl.DataFrame, counted: pl.Series, fewest: pl.Series) -> pl.Series:
    """Whether a row has the nutrients of its day or meal, of at least `fewest` other rows."""
    nutrients = [name for name in ("calories", *MACROS) if name in values]
    day = [name for name in DAY_KEY if name in values]

    def equals(keys: list[str]) -> pl.Expr:
        sums = {name: pl.when("counted").then(name).sum().over(keys) for name in nutrients}
        gaps = [(pl.col(n) - sums[n]).abs() <= ROUNDING * sums[n] + ROUNDING_G for n in nutrients]
        has_any = pl.any_horizontal(False, *(pl.col(n) > 5 * ROUNDING_G for n in nutrients))
        enough = pl.col("counted").sum().over(keys) >= pl.col("fewest")
        return pl.all_horizontal(has_any, enough, *(gap.fill_null(True) for gap in gaps))

    meal = [*day, *(name for name in ("meal", "occasion") if name in values)]
    rows = values.with_columns(counted=counted, fewest=fewest)
    return rows.select((equals(day) | equals(meal)).fill_null(False)).to_series()
