"""The slot of a meal (breakfast, lunch, dinner or snack), from its label or its time."""

import polars as pl

from diet2vec_assets.foods.terms import first_true

# In order, so that a "morning snack" is a snack. NHANES has Spanish labels too.
LABELS = {
    "snack": r"snack|drink|beverage|extended|merienda|entre comida|botana|bocadillo|tentempi|bebida"
    r"|dessert|between",
    "breakfast": r"breakfast|brekkie|morning|desayuno|frühstück|petit.d[ée]jeuner",
    "lunch": r"lunch|brunch|midday|almuerzo|comida|mittag|d[ée]jeuner",
    "dinner": r"dinner|supper|evening|cena|abend|d[îi]ner",
}
HOURS = {"breakfast": (5, 10), "lunch": (11, 14), "dinner": (17, 20)}


def slots(labels: pl.Series, times: pl.Series) -> pl.Series:
    """Null where neither the label nor a time says."""
    distinct = labels.drop_nulls().unique()
    text = pl.lit(distinct).str.to_lowercase()
    named = first_true({slot: text.str.contains(words) for slot, words in LABELS.items()})
    by_label = labels.replace_strict(
        distinct, pl.select(named).to_series(), default=None, return_dtype=pl.String
    )
    if not by_label.null_count() or times.null_count() == len(times):
        return by_label
    hour = pl.lit(times).dt.hour()
    at_hour = {slot: hour.is_between(*span) for slot, span in HOURS.items()}
    by_time = first_true(at_hour | {"snack": hour.is_not_null()})
    return pl.select(pl.coalesce(pl.lit(by_label), by_time)).to_series()
