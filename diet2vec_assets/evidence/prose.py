"""Results as a reader gets them, in the terminal or the atlas: in words, and in tables."""

from collections.abc import Mapping, Sequence

import polars as pl

from diet2vec_assets.store.builds import Facts


class Finding(Facts):
    """What one test of the diet words found."""

    verdict: str  # in a few words
    finding: str  # in a few sentences
    method: str = ""  # its part of the methods paragraph


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def interval(estimate: str, *, percent: bool) -> pl.Expr:
    """Such as 12.3 (10.1 to 14.8)."""
    figures = (pl.col(name) for name in (estimate, "ci_low", "ci_high"))
    value, low, high = ((100 * f).round(1) if percent else f.round_sig_figs(3) for f in figures)
    return pl.coalesce(pl.format("{} ({} to {})", value, low, high), value.cast(pl.String))


def breakdown(tables: Mapping[str, pl.DataFrame], column: str) -> dict[str, pl.DataFrame]:
    """Two titled tables, with a row for each word and a column for each level of a users column."""

    def by_level(rows: pl.DataFrame, cell: pl.Expr) -> pl.DataFrame:
        # The trailing space keeps a level called "name" apart from the column.
        level = pl.col("level").fill_null("mean") + " "
        cells = rows.select("word", pl.col("name").fill_null("everyone"), level, cell=cell)
        return cells.pivot("level", index=["word", "name"], values="cell").sort("word")

    prevalence = tables["diet_prevalence"].filter(variable=column)
    profile = tables["diet_characteristics"].filter(source="users", variable=column)
    shares = "share" in profile["statistic"]
    within = by_level(prevalence, interval("prevalence", percent=True))
    members = by_level(profile, interval("estimate", percent=shares))
    return {
        f"Prevalence within each group of {column}, % (95% CI)": within,
        f"Each word's members by {column}{', %' * shares} (95% CI)": members,
    }
