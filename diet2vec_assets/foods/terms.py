"""The terms in a food's name, and their typos."""

from collections.abc import Callable, Sequence

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

TERM = r"\d+%|\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)?"  # noqa: RUF001
BRAND = r"^[^,]+? - (.*\p{L})"  # "Brand - Food", as crowd-sourced tables write it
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


def stemmed(name: pl.Expr, term: str = TERM) -> pl.Expr:
    """The list of a name's stems, in lower case. `term` is the pattern of one term."""
    terms = name.fill_null("").str.to_lowercase().str.extract_all(term)
    return terms.list.eval(stem(pl.element()))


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


def is_typo(term: str, other: str) -> bool:
    """Whether one is a misspelling of the other. A changed letter makes "coke" of "cake"."""
    if max(len(term), len(other)) <= 4 and len(term) == len(other):
        return OSA.distance(term, other) <= 1 and sorted(term) == sorted(other)
    return OSA.distance(term, other) <= (1 if len(term) < 8 else 2)


def corrections(term: str, known: Sequence[str], most_edits: int = 2) -> list[str]:
    """The known terms that this one is, or may be a typo of, the nearest first."""
    near = process.extract(term, known, scorer=OSA.distance, score_cutoff=most_edits, limit=30)
    return [other for other, *_ in near if is_typo(term, other)]


def compound_parts(term: str, is_known: Callable[[str], bool], shortest: int) -> list[str]:
    """The two known terms that this one joins, as "hotdog" does, or none."""
    splits = ([term[:cut], term[cut:]] for cut in range(shortest, len(term) - shortest + 1))
    return next((parts for parts in splits if all(map(is_known, parts))), [])


def first_true(conditions: dict[str, pl.Expr]) -> pl.Expr:
    """The first label whose condition holds, or null."""
    return pl.coalesce(pl.when(holds).then(pl.lit(label)) for label, holds in conditions.items())
