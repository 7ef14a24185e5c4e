"""Ids, names and labels as clean text."""

from collections.abc import Callable

import polars as pl

from diet2vec_assets.layout import NAME_ID_PREFIX

INVISIBLE = r"[\u200b\u2060\ufeff]"
SPACE = r"[\s\p{Cc}]+"


def by_distinct(values: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert each distinct value once. Diaries repeat their ids, dates and labels endlessly."""
    distinct = values.drop_nulls().unique()
    converted = convert(distinct)
    if converted.dtype == distinct.dtype and converted.equals(distinct):
        return values
    return values.replace_strict(distinct, converted, default=None, return_dtype=converted.dtype)


def tidy(values: pl.Series) -> pl.Series:
    """Trimmed text on one line, with blanks as nulls. A whole number loses no digit or zero."""
    if values.dtype.is_float() and (values.drop_nans() % 1 == 0).all():
        values = values.fill_nan(None).cast(pl.Int64, strict=False)
    if values.dtype.is_integer():
        return values.cast(pl.String)
    values = values.cast(pl.String)
    untidy = values.str.contains(r"[^ -~]|  |^ | $|^$").arg_true()
    if untidy.is_empty():
        return values
    text = values[untidy].str.normalize("NFC").str.replace_all(INVISIBLE, "")
    text = text.str.replace_all(SPACE, " ").str.strip_chars().replace("", None)
    return values.clone().scatter(untidy, text)


def tidy_ids(values: pl.Series) -> pl.Series:
    """A column of whole numbers with a gap in it comes out of pandas as 12.0, 13.0 and so on."""
    ids = tidy(values)
    if values.dtype.is_integer():
        return ids
    as_floats = r"^[1-9]\d*\.0$|^0\.0$"
    if ids.head(100).str.contains(as_floats).all() and ids.str.contains(as_floats).all():
        return ids.str.strip_suffix(".0")
    return ids


def id_from_name(name: pl.Expr) -> pl.Expr:
    """The id of a food known by its name alone, whatever its portion or letter case."""
    return NAME_ID_PREFIX + name.str.to_lowercase()
