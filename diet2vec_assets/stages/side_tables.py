"""The food tables, users and weigh-ins, which are small beside the diary."""

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.sources.audit import AUDIT_SCHEMA, REPEATED, SET_ASIDE, Tally
from diet2vec_assets.sources.numbers import NumberReader
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import SCHEMAS, Source, conform
from diet2vec_assets.sources.text import tidy
from diet2vec_assets.stages.loading import conclude, kept_rows
from diet2vec_assets.stages.repeats import with_repeats
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.builds import Report

SOURCE = "\0source"


def _read_all(step: Step, sources: list[Source]) -> tuple[list[pl.DataFrame], list[Tally]]:
    """One frame for each source that has rows."""
    frames, tallies = [], [Tally() for _ in sources]
    for number, source in enumerate(sources):
        if batches := list(kept_rows(step, number, source, tallies[number])):
            rows = pl.concat(batches, how="diagonal_relaxed").cast({LINE: pl.Int64})
            frames.append(rows.with_columns(pl.lit(number).alias(SOURCE)))
    return frames, tallies


def load_foods(step: Step) -> Report:
    sources = step.context.inventory().of("foods")
    frames, tallies = _read_all(step, sources)
    report = conclude(step, sources, tallies)
    if not frames:
        report.skipped = "The input has no food table."
        return report
    foods = pl.concat(frames, how="diagonal")
    foods = conform(foods, "foods").with_columns(foods[LINE], foods[SOURCE])
    repeated = foods["food_id"].hash().is_duplicated()
    if repeated.any():
        chosen = _settle_repeats(step, foods.filter(repeated), sources, tallies)
        foods = pl.concat([foods.filter(~repeated), chosen])
        # Two editions of one table may well repeat most of each other.
        checks, report = report.checks, conclude(step, sources, tallies)
        report.checks = checks
    step.draft.write("_listed", foods.drop(LINE, SOURCE))
    return report


def _settle_repeats(
    step: Step, rows: pl.DataFrame, sources: list[Source], tallies: list[Tally]
) -> pl.DataFrame:
    """Of the rows with one id, keep the fullest. The choice ignores the order of the rows.

    A nutrient that its sheet has no column for comes from another sheet with the same food.
    """
    columns = list(SCHEMAS["foods"])
    unknowns = pl.sum_horizontal(pl.col(columns).is_null())
    rows = rows.sort(unknowns, *columns, SOURCE, LINE, nulls_last=True)
    first = rows["food_id"].is_first_distinct()
    for (number,), gone in rows.filter(~first).group_by(SOURCE):
        audit = gone.select(
            table=pl.lit("foods"),
            action=pl.lit(SET_ASIDE),
            reason=pl.lit(REPEATED),
            file=pl.lit(sources[number].sheet.name),
            line=LINE,
            text=_original_text(sources[number], gone[LINE]),
            _user_id=None,
        ).cast(pl.Schema(AUDIT_SCHEMA))
        step.draft.write("audit", audit, f"{number:06}-repeats")
        tallies[number].count(-len(audit), audit)
    lacking = {
        name: [number for number, source in enumerate(sources) if name not in source.columns]
        for name in STORED_NUTRIENTS
    }
    same_food = "food_id", "food_name", pl.col("serving_g").fill_null(100)
    return rows.with_columns(
        pl.when(pl.col(SOURCE).is_in(numbers))
        .then(pl.col(name).backward_fill().over(same_food))
        .otherwise(name)
        for name, numbers in lacking.items()
    ).filter(first)


def _original_text(source: Source, lines: pl.Series) -> pl.Series:
    wanted = pl.col(LINE).cast(pl.Int64).is_in(lines.cast(pl.Int64).implode())
    rows = pl.concat((batch.filter(wanted) for batch in source.sheet.batches()), how="diagonal")
    rows = rows.unique(LINE)
    return lines.replace_strict(rows[LINE], source.sheet.original_text(rows))


def load_users(step: Step) -> Report:
    sources = step.context.inventory().of("users")
    frames, tallies = _read_all(step, sources)
    report = conclude(step, sources, tallies)
    if not frames:
        report.skipped = "The input has no users table."
        return report
    typed = [
        pl.DataFrame(_typed(column, step) for column in frame.drop(LINE, SOURCE))
        for frame in frames
    ]
    # Several files may each know something about one person.
    users = pl.concat(typed, how="diagonal_relaxed")
    users = users.group_by("user_id").agg(pl.all().drop_nulls().sort().first()).sort("user_id")
    step.draft.write("users", users)
    report.figures["people"] = len(users)
    return report


def _typed(column: pl.Series, step: Step) -> pl.Series:
    """Text that is all numbers becomes numbers, unless a leading zero shows that it is a code."""
    if column.dtype != pl.String or column.name == "user_id":
        return column
    text = tidy(column)
    if text.str.contains(r"^0\d|^\d{16}").any():
        return text
    reader = NumberReader(lambda: iter([[text]]), step.settings.decimal, ",")
    try:
        numbers, unreadable = reader.read(text, "")
    except Refusal:
        return text
    if unreadable.any() or numbers.is_null().all():
        return text
    return numbers.cast(pl.Int64) if (numbers % 1 == 0).all() else numbers


def load_weights(step: Step) -> Report:
    sources = step.context.inventory().of("weights")
    frames, tallies = _read_all(step, sources)
    if repeating := with_repeats(step, sources, tallies):
        frames, tallies = _read_all(step, [repeating.get(*pair) for pair in enumerate(sources)])
    report = conclude(step, sources, tallies)
    if not frames:
        report.skipped = "The input has no weigh-ins."
        return report
    weights = pl.concat(conform(frame, "weights") for frame in frames)
    step.draft.write("weights", weights.sort(weights.columns))
    return report
