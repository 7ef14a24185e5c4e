"""The terms in a food's name."""

import polars as pl

TERM = r"\d+%|\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)?"  # noqa: RUF001
QUICK_ADD = r"(?i)^\W*quick[\s_-]*(add(ed)?([\s_-]+(k?cal(orie)?s?))?|k?cal(orie)?s?)\b"


def stem(term: pl.Expr) -> pl.Expr:
    """One spelling for a term's plural, possessive and accented forms."""
    return (
        term.str.normalize("NFKD")
        .str.replace_all(r"[\u0300-\u036f]|['’]s?", "")  # noqa: RUF001
        .str.replace(r"(..)ies$", "${1}y")
        .str.replace(r"(..)ie$", "${1}y")
        .str.replace(r"(..(?:o|ch|sh|ss))es$", "${1}")
        .str.replace(r"(..[^su])s$", "${1}")
    )


def split_names(names: pl.Series) -> pl.DataFrame:
    """One row a term: `row` of its name, `term`, and whether it stands before the first comma."""
    lower = pl.col("name").str.to_lowercase()
    head_length = pl.col("name").str.split_exact(",", 1).struct[0].str.count_matches(TERM)
    return (
        names.alias("name")
        .to_frame()
        .select(term=lower.str.extract_all(TERM), head_length=head_length)
        .with_row_index("row")
        .with_columns(position=pl.int_ranges(pl.col("term").list.len()))
        .explode("term", "position", empty_as_null=False, keep_nulls=False)
        .select("row", "term", head=pl.col("position") < pl.col("head_length"))
    )


def stems(terms: pl.Series) -> pl.Series:
    """`stem` of every term, worked out once for each spelling."""
    spellings = terms.unique()
    return terms.replace_strict(spellings, pl.select(stem(pl.lit(spellings))).to_series())
