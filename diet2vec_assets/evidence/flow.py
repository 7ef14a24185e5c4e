"""Who and what was excluded between the input and the analysis."""

from collections.abc import Iterator, Mapping

import polars as pl

from diet2vec_assets.diary import people
from diet2vec_assets.diary.totals import PLAUSIBLE_KCAL
from diet2vec_assets.evidence import users
from diet2vec_assets.sources.audit import SET_ASIDE
from diet2vec_assets.stages.asset import Report, Step, asset
from diet2vec_assets.stages.facts import InputFacts

COLUMNS = ("unit", "description", "excluded", "remaining")
Rows = Iterator[tuple[str, str, int, int]]


@asset(
    "evidence",
    inputs=("entries", "meals", "meal_words", "diet_words"),
    optional=("users",),
    settings=users.DESIGN_SETTINGS,
)
def flow(step: Step) -> Report:
    """One row a step from the input to the analysis: what was excluded, and why."""
    rows = [*_entries(step), *_meals(step), *_days(step), *_people(step)]
    table = pl.DataFrame(rows, COLUMNS, orient="row").with_row_index("step", 1)
    step.draft.write("flow", table.cast({"step": pl.Int32}))
    return Report(figures={"steps": len(table)}, preview=table.to_dicts())


def _steps(unit: str, first: str, total: int, exclusions: Mapping[str, int], last: str) -> Rows:
    """From a total to what remains of it. A reason that excluded nothing is left out."""
    if first:
        yield unit, first, 0, total
    for reason, excluded in exclusions.items():
        if excluded:
            total -= excluded
            yield unit, f"Excluded: {reason}", excluded, total
    yield unit, last, 0, total


def _entries(step: Step) -> Rows:
    entries = step["entries"]
    exclusions = {"removed at the person's request": int(entries.report.figures["forgotten"])}
    exclusions |= InputFacts.of(entries).reasons[SET_ASIDE]
    read = entries.total("entries") + sum(exclusions.values())
    return _steps("entries", "Read from the diaries", read, exclusions, "Analysed")


def _meals(step: Step) -> Rows:
    total, worded = step["meals"].total("meals"), step["meal_words"].total("meal_words", "worded")
    exclusions = {"no food with a word, as in quick-add calories": total - worded}
    return _steps("meals", "Formed from the entries", total, exclusions, "Given a meal word")


def _days(step: Step) -> Rows:
    low, high = PLAUSIBLE_KCAL
    flagged = step["meals"].total("days", "implausible")
    kept = f"Analysed, including {flagged:,} under {low} or over {high:,} kcal"
    yield "days", kept if flagged else "Analysed", 0, step["meals"].total("days")


def _people(step: Step) -> Rows:
    words, design = people.diet_words(step.inputs), users.design(step)
    faulty = people.with_entries_set_aside(step.inputs)
    diarists, listed = {*words["user_id"]}, {*design["user_id"]}
    exclusions = {
        "in the users table, but without a diary": len(listed - faulty - diarists),
        "every entry was set aside": len(faulty - diarists),
        "no meal with a word": words["word"].null_count(),
    }
    everyone = len(listed | faulty | diarists)
    yield from _steps("people", "Named in the input", everyone, exclusions, "Given a diet word")
    if design.width > 1:
        worded = words.drop_nulls()
        left = design.join(worded, on="user_id", how="semi")
        exclusions = {"not in the users table": len(worded) - len(left)}
        for part in design.columns[1:]:
            exclusions[f"no usable {users.PART_NAMES[part]}"] = left[part].null_count()
            left = left.drop_nulls(part)
        yield from _steps("people", "", len(worded), exclusions, "In the survey estimates")
