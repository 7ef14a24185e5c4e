"""The words of each level, with their names."""

from collections.abc import Callable

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.stages.asset import Step
from diet2vec_assets.store.builds import Report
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


def renaming(**levels: str) -> Callable[[Step], Report]:
    """An asset's `relabel`, for tables with a `word` and its `name`: give each table's level.

    The asset's preview is left as it is, so it must show no name.
    """

    def relabel(step: Step) -> Report:
        previous = step.draft.previous
        assert previous is not None
        for table in levels.keys() & previous.shards:
            level = levels[table]
            names = step[f"{level}_words"].read(f"{level}_word_profiles", columns=["word", "name"])
            name = pl.col("word").replace_strict(*names, default=None, return_dtype=pl.String)
            step.draft.write(table, previous.read(table).with_columns(name=name))
        return previous.report

    return relabel
