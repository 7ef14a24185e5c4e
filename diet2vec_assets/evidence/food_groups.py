"""Each person's energy by food group. No model of the hierarchy reads the groups."""

from functools import partial
from pathlib import Path

import polars as pl

from diet2vec_assets.diary.foods import NUMBER, anonymous, food_numbers
from diet2vec_assets.diary.totals import DiaryPart, over_diaries
from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.columns import recognise, simplified
from diet2vec_assets.sources.text import tidy
from diet2vec_assets.stages.asset import Step

MOST_GROUPS = 300
UNGROUPED = "(no group)"


def read_groups(path: Path, settings: Settings) -> pl.DataFrame:
    """`category`, by `food_id` or else by `food_name`."""
    from diet2vec_assets.sources.files import open_sheets

    if not path.is_file():
        cause = "These food groups are not there. Give them again, or pass `--food-groups auto`."
        raise Refusal(cause, str(path))
    for sheet in open_sheets(path, settings.columns):
        found = {name: c.header for name, c in recognise(sheet.header, settings.columns).items()}
        plain = (header for header in sheet.header if simplified(header) == "group")
        group = found.get("category") or next(plain, None)
        key = next((name for name in ("food_id", "food_name") if name in found), None)
        if group and key:
            parts = [
                pl.DataFrame({key: tidy(rows[found[key]]), "category": tidy(rows[group])})
                for rows in sheet.batches()
            ]
            if parts:
                return pl.concat(parts).drop_nulls()
    raise Refusal(
        "A table of food groups needs rows with a food_id (or food_name) and a category.", str(path)
    )


def groups_of_foods(step: Step) -> pl.DataFrame:
    """The number and `category` of each food that has one."""
    if not step.settings.food_groups:
        return anonymous(step.inputs).select(NUMBER, "category").drop_nulls().collect()
    path = step.context.home / step.settings.food_groups
    listed = read_groups(path, step.settings)
    key = listed.columns[0]
    match = pl.col(key).str.to_lowercase() if key == "food_name" else pl.col(key)
    listed = listed.with_columns(match).unique()
    if (twice := listed.filter(pl.col(key).is_duplicated())).height:
        raise Refusal("A food is in two groups.", f"{path}, {key} {twice[key].min()!s}")
    groups = food_numbers(step.inputs, listed, match).drop(key)
    if groups.is_empty():
        raise Refusal(f"No {key} in the table of food groups is one of this home's.", str(path))
    return groups


def energy_by_group(step: Step, groups: pl.DataFrame, user_ids: pl.Series) -> pl.DataFrame:
    """`user_id`, `category` and `calories`, for the people asked for."""
    largest = groups["category"].value_counts().top_k(MOST_GROUPS, by=["count", "category"])
    named = pl.Enum(sorted({*largest["category"], UNGROUPED}))
    groups = groups.cast({"category": named}, strict=False)
    return pl.concat(over_diaries(step, partial(_sum_energy, user_ids), groups))


def _sum_energy(user_ids: pl.Series, diaries: DiaryPart) -> pl.DataFrame:
    total: list[pl.DataFrame] = []
    for entries in diaries.entries("calories"):
        rows = entries.filter(pl.col("calories") > 0, pl.col("user_id").is_in(user_ids.implode()))
        rows = rows.cast({"calories": pl.Float64}).with_columns(
            pl.col("category").fill_null(UNGROUPED)
        )
        total = [pl.concat([*total, rows], how="diagonal").group_by("user_id", "category").sum()]
    return total[0]
