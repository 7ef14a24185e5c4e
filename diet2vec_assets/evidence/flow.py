"""Who and what was excluded between the input and the analysis."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from diet2vec_assets.evidence import people
from diet2vec_assets.sources.audit import SET_ASIDE
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.meals import PLAUSIBLE_KCAL
from diet2vec_assets.store.builds import Report

Rows = list[dict[str, Any]]


@asset(
    "evidence",
    inputs=("entries", "meals", "meal_words", "diet_words"),
    optional=("users",),
    settings=people.DESIGN_SETTINGS,
)
def flow(step: Step) -> Report:
    """One row a step from the input to the analysis: what was excluded, and why."""
    rows = [*_entries(step), *_meals(step), *_days(step), *_people(step)]
    table = pl.DataFrame(rows).with_row_index("step", 1).cast({"step": pl.Int32})
    step.draft.write("flow", table)
    return Report(figures={"steps": len(table)}, preview=table.to_dicts())


def _steps(
    unit: str, first: str, total: int, exclusions: Iterable[tuple[str, int]], last: str
) -> Rows:
    """From a total to what remains of it. A reason that excluded nothing is left out."""
    rows: Rows = []

    def add(description: str, excluded: int) -> None:
        rows.append(
            {"unit": unit, "description": description, "excluded": excluded, "remaining": total}
        )

    if first:
        add(first, 0)
    for reason, excluded in exclusions:
        if excluded:
            total -= excluded
            add(f"Excluded: {reason}", excluded)
    add(last, 0)
    return rows


def _entries(step: Step) -> Rows:
    entries = step["entries"]
    exclusions = [
        ("removed at the person's request", int(entries.report.figures["forgotten"])),
        *entries.stored_facts["reasons"][SET_ASIDE].items(),
    ]
    read = entries.total("entries") + sum(rows for _, rows in exclusions)
    return _steps("entries", "Read from the diaries", read, exclusions, "Analysed")


def _meals(step: Step) -> Rows:
    total, worded = step["meals"].total("meals"), step["meal_words"].total("meal_words", "worded")
    exclusions = [("no food with a word, as in quick-add calories", total - worded)]
    return _steps("meals", "Formed from the entries", total, exclusions, "Given a meal word")


def _days(step: Step) -> Rows:
    low, high = PLAUSIBLE_KCAL
    flagged = step["meals"].total("days", "implausible")
    kept = f"Analysed, including {flagged:,} under {low} or over {high:,} kcal"
    return _steps("days", "", step["meals"].total("days"), [], kept if flagged else "Analysed")


def _people(step: Step) -> Rows:
    words, design = people.diet_words(step), people.design(step)
    audit = step["entries"].scan("audit").filter(action=SET_ASIDE)
    faulty = {*audit.select(pl.col("_user_id").drop_nulls().unique()).collect().to_series()}
    diarists, listed = {*words["user_id"]}, {*design["user_id"]}
    exclusions = [
        ("in the users table, but without a diary", len(listed - faulty - diarists)),
        ("every entry was set aside", len(faulty - diarists)),
        ("no meal with a word", words["word"].null_count()),
    ]
    everyone = len(listed | faulty | diarists)
    rows = _steps("people", "Named in the input", everyone, exclusions, "Given a diet word")
    if design.width == 1:
        return rows
    worded = words.drop_nulls()
    left = design.join(worded, on="user_id", how="semi")
    exclusions = [("not in the users table", len(worded) - len(left))]
    for part in design.columns[1:]:
        exclusions.append((f"no usable {people.PART_NAMES[part]}", left[part].null_count()))
        left = left.drop_nulls(part)
    return rows + _steps("people", "", len(worded), exclusions, "In the survey estimates")
