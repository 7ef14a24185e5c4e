"""The words of each level, with their names."""

from collections.abc import Callable

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.stages.asset import Step
from diet2vec_assets.store.builds import Builds, Report
from diet2vec_assets.store.home import Home, HomePath


def words(level: str, *, home: HomePath = None) -> pl.DataFrame:
    """One row a food, meal or diet word, with its name and profile, from the commonest on."""
    if level not in LEVELS:
        raise Refusal(f"There is no level {level!r}. The levels are: {', '.join(LEVELS)}.")
    build = Home(home).published().get(f"{level}_words")
    if build is None or build.report.skipped:
        why = build.report.skipped if build else "Start with `diet2vec run`."
        raise Refusal(f"There are no {level} words. {why}")
    profiles = build.read(f"{level}_word_profiles").select(pl.exclude("^_.*$"))
    use = "entries" if level == "food" else "size"
    return profiles.sort(use, "size", descending=True, maintain_order=True)


def described(builds: Builds, level: str, word: str, by: str | pl.Expr = "name") -> pl.Expr:
    """For a column of words, their names, or something else from their profiles."""
    profiles = builds[f"{level}_words"].scan(f"{level}_word_profiles")
    words, values = profiles.select("word", by).collect()
    return pl.col(word).replace_strict(words, values, default=None, return_dtype=values.dtype)


def renaming(**levels: str) -> Callable[[Step], Report]:
    """An asset's `relabel`, for tables with a `word` and its `name`: give each table's level.

    The asset's preview is left as it is, so it must show no name.
    """

    def relabel(step: Step) -> Report:
        previous = step.draft.previous
        assert previous is not None
        for table in levels.keys() & previous.shards:
            name = described(step.inputs, levels[table], "word")
            step.draft.write(table, previous.read(table).with_columns(name=name))
        return previous.report

    return relabel
