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
# A name with one of these may be a food's, such as "Total Greek yogurt". They lack first
# letters, since a search that ignores case is ten times slower.
MENTION = "otal|OTAL|otaal|esamt|ESAMT|Summe|All meals|All foods"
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
    labelled_meal = labelled & False
    if "meal" in values and _matching(values["meal"].unique(), LABEL).any():
        labelled_meal = _matching(values["meal"], LABEL)
    nameless = food.is_null() & other.is_null()  # or quick-add calories
    doubtful = nameless | _matching(food, MENTION) if "food_name" in values else nameless
    if not (labelled | doubtful).any():
        return labelled_meal
    # Only the days that have such a row need a closer look.
    day = values.select(name for name in DAY_KEY if name in values).hash_rows()
    rows = day.is_in(day.filter(labelled | doubtful).implode()).arg_true()
    flags = {"labelled": labelled, "labelled_meal": labelled_meal, "doubtful": doubtful}
    near = values.with_columns(**flags, food=food)[rows]
    return labelled_meal.scatter(rows, _judged(near))


def _matching(texts: pl.Series, pattern: str) -> pl.Series:
    return texts.str.contains(pattern).fill_null(False)


def _judged(rows: pl.DataFrame) -> pl.Series:
    """A labelled row is a total. So is a doubtful one with the nutrients of its day or meal."""
    when = [pl.col(name).is_not_null() for name in ("meal", "time", "occasion") if name in rows]
    in_a_meal = pl.col("user_id").is_not_null() & pl.any_horizontal(False, *when)
    cereal = pl.col("food").str.contains(CEREAL).fill_null(False) & in_a_meal
    certain = pl.col("labelled_meal") | (pl.col("labelled") & ~cereal)
    counted = ~certain & ~pl.col("doubtful")
    nutrients = [name for name in ("calories", *MACROS) if name in rows]
    has_any = pl.any_horizontal(False, *(pl.col(name) > 5 * ROUNDING_G for name in nutrients))
    # Within a meal, energy alone may well equal that of one other food.
    macros = pl.any_horizontal(False, *(pl.col(n).is_not_null() for n in MACROS if n in rows))
    fewest = 1 + (in_a_meal & ~macros).cast(pl.Int8)

    def equals_sum(keys: list[str]) -> pl.Expr:
        sums = {name: pl.when(counted).then(name).sum().over(keys) for name in nutrients}
        gaps = [(pl.col(n) - sums[n]).abs() <= ROUNDING * sums[n] + ROUNDING_G for n in nutrients]
        enough = counted.sum().over(keys) >= fewest
        return pl.all_horizontal(has_any, enough, *(gap.fill_null(True) for gap in gaps))

    day = [name for name in DAY_KEY if name in rows]
    meal = [*day, *(name for name in ("meal", "occasion") if name in rows)]
    is_a_sum = (equals_sum(day) | equals_sum(meal)).fill_null(False)
    return rows.select(certain | (pl.col("doubtful") & is_a_sum)).to_series()
