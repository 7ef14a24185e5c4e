"""Columns of the users table, as outcomes and as part of the baseline."""

from collections.abc import Sequence
from difflib import get_close_matches

import polars as pl

from diet2vec_assets.outcomes.timeline import NotPredictable

AS_CATEGORY = ":category"
WEIGHT_TREND = "weight_trend"
LEAST_IN_A_CATEGORY = 10
MOST_CATEGORIES = 50


def column(users: pl.DataFrame | None, name: str) -> pl.DataFrame:
    """`user_id` and `label`, which is a number or a category, for those who have a value."""
    if users is None:
        raise NotPredictable(f"The input has no users table to take {name!r} from.")
    known = [other for other in users.columns if other != "user_id"]
    plain = name if name in known else name.removesuffix(AS_CATEGORY)
    if plain not in known:
        nearest = ", ".join(get_close_matches(plain, known, n=8, cutoff=0)) or "none"
        raise NotPredictable(f"The users table has no column {plain!r}. The nearest: {nearest}.")
    values = users[plain]
    if values.dtype.is_temporal() or values.dtype.is_nested() or values.dtype == pl.Binary:
        raise NotPredictable(f"The column {plain!r} holds neither numbers nor categories.")
    if values.dtype.is_float():
        values = values.set(~values.is_finite().fill_null(False), None)
    numeric = values.dtype.is_numeric() and plain == name and values.drop_nulls().n_unique() > 2
    label = values.cast(pl.Float64 if numeric else pl.String)
    return users.select("user_id", label=label).drop_nulls()


def without_rare_categories(labels: pl.DataFrame) -> pl.DataFrame:
    if labels["label"].dtype.is_numeric():
        return labels
    return labels.filter(pl.len().over("label") >= LEAST_IN_A_CATEGORY)


def baseline(
    features: pl.DataFrame, users: pl.DataFrame | None, covariates: Sequence[str], outcome: str
) -> pl.DataFrame:
    """What is known without diet: numbers, and text for categories. No outcome explains itself."""
    known = features.select(
        pl.col("days_away", "days_logged").log1p(),
        "recent_days_logged",
        "share_of_days_logged",
        "starting_weight_kg",
    )
    for name in dict.fromkeys(covariates):
        if name.removesuffix(AS_CATEGORY) == outcome.removesuffix(AS_CATEGORY):
            continue
        values = features[WEIGHT_TREND]
        if name != WEIGHT_TREND:
            given = without_rare_categories(column(users, name))
            people = features.select("user_id")
            values = people.join(given, on="user_id", how="left", maintain_order="left")["label"]
        known = known.with_columns(values.alias(f"covariate {name}"))
    return known
