"""Tell a food's id from a line number that goes by the same header."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from diet2vec_assets.sources.columns import mapped
from diet2vec_assets.sources.source import Source
from diet2vec_assets.sources.text import tidy, tidy_ids

STRAY_SHARE = 0.1  # of rows; an app may rename a few foods and keep their ids
ROWS_TO_JUDGE = 100_000


def without_false_food_ids(sources: list[Source], mapping: Mapping[str, str]) -> list[Source]:
    """Where ids do not determine names, the foods go by their names."""
    diaries = [source for source in sources if source.table == "entries"]
    listed = any(source.table == "foods" and "food_id" in source.columns for source in sources)
    # A diary that takes its nutrients from a table needs the ids, whatever people typed.
    joined = listed and any(
        "food_id" in diary.columns and "calories" not in diary.columns for diary in diaries
    )
    # Numbers may start again in each file, so files with one header are judged together.
    groups: dict[object, list[int]] = defaultdict(list)
    for number, source in enumerate(sources):
        if _may_be_false(source, mapping):
            groups[source.sheet.header].append(number)
    settled = list(sources)
    for numbers in groups.values():
        group = [sources[number] for number in numbers]
        rows = pl.concat(_ids_and_names(s).head(ROWS_TO_JUDGE // len(group) + 10) for s in group)
        in_diary = group[0].table == "entries" and not listed
        if joined and not (group[0].table == "entries" and _counts_lines(rows)):
            continue
        if _names_differ(rows) or (in_diary and _only_names_recur(rows)):
            for number, source in zip(numbers, group, strict=True):
                kept = {name: c for name, c in source.columns.items() if name != "food_id"}
                settled[number] = replace(source, columns=kept)
    return settled


def _may_be_false(source: Source, mapping: Mapping[str, str]) -> bool:
    return (
        source.format == "plain"
        and source.columns.keys() >= {"food_id", "food_name"}
        and "food_id" not in mapped(source.sheet.header, mapping)
    )


def _ids_and_names(source: Source) -> pl.DataFrame:
    ids, names = (source.sheet.cells(source.columns[n].header) for n in ("food_id", "food_name"))
    return pl.DataFrame({"id": tidy_ids(ids), "name": tidy(names).str.to_lowercase()}).drop_nulls()


def _names_differ(rows: pl.DataFrame) -> bool:
    agreeing = rows.group_by("id", "name").len().group_by("id").agg(pl.col("len").max())
    return bool(len(rows) - agreeing["len"].sum() > STRAY_SHARE * len(rows))


def _counts_lines(rows: pl.DataFrame) -> bool:
    """As 1, 2, 3, 1, 2 does."""
    numbers = rows["id"].cast(pl.Int64, strict=False)
    steps = numbers.diff() == 1
    return bool(steps.any() and (steps | (numbers == 1)).sum() > (1 - STRAY_SHARE) * len(rows))


def _only_names_recur(rows: pl.DataFrame) -> bool:
    recurring = len(rows) - rows["name"].n_unique()
    return rows["id"].is_unique().all() and recurring > STRAY_SHARE * len(rows)
