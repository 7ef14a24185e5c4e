"""The words of each level, with their names."""

from collections.abc import Callable

import polars as pl

from diet2vec_assets.errors import Refusal, check_choice
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.store.builds import Build, Builds
from diet2vec_assets.store.home import Home, HomePath


def words(level: str, *, home: HomePath = None) -> pl.DataFrame:
    """One row a food, meal or diet word, with its name and profile, from the commonest on."""
    check_choice("level", level, LEVELS)
    if (build := Home(home).published().get(f"{level}_words")) is None:
        raise Refusal(f"There are no {level} words. Start with `diet2vec run`.")
    profiles = build.required(f"There are no {level} words.").read(f"{level}_word_profiles")
    use = "entries" if level == "food" else "size"
    return profiles.sort(use, "size", descending=True, maintain_order=True).drop("^_.*$")


def described(
    builds: Builds, level: str, word: str = "word", by: str | pl.Expr = "name"
) -> pl.Expr:
    """For a column of words, their names, or something else from their profiles."""
    profiles = builds[f"{level}_words"].scan(f"{level}_word_profiles")
    words, values = profiles.select("word", by).collect()
    return pl.col(word).replace_strict(words, values, default=None, return_dtype=values.dtype)


def renaming(**levels: str) -> Callable[[Step, Build], Report]:
    """An asset's `relabel`, for tables with a `word` and its `name`: give each table's level.

    The asset's preview is left as it is, so it must show no name.
    """

    def relabel(step: Step, previous: Build) -> Report:
        for table in levels.keys() & previous.shards:
            name = described(step.inputs, levels[table])
            step.draft.write(table, previous.read(table).with_columns(name=name))
        return previous.report

    return relabel
