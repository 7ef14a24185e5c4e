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
    if values.dtype.is_float():
        values = values.fill_nan(None)
        whole = values.cast(pl.Int64, strict=False)
        return whole.cast(pl.String).zip_with(
            (whole == values).fill_null(False), values.cast(pl.String)
        )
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
    """pandas writes 12 as 12.0 once a column has a gap, so the two are always one id."""
    ids = tidy(values)
    if values.dtype.is_integer() or not ids.str.ends_with(".0").any():
        return ids
    return ids.str.replace(r"^(0|-?[1-9]\d*)\.0$", "${1}")


def id_from_name(name: pl.Expr) -> pl.Expr:
    """The id of a food known by its name alone, whatever its portion or letter case."""
    return (NAME_ID_PREFIX + name).str.to_lowercase()
