"""The users table: one row a person, with whatever the files say of them."""

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.audit import REPAIRED, Tally
from diet2vec_assets.sources.numbers import UNKNOWN, NumberReader
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import Source
from diet2vec_assets.sources.text import tidy
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.loading import SOURCE, audit_rows, conclude, input_asset, read_whole

MEASURES = ("age", "survey_weight", "height_cm", "bmi")
NUMBER = r"^[-+\u2212]?[.,]?\d[\d.,\s'\u2019]*([eE][-+]?\d+)?$"


@input_asset()
def users(step: Step) -> Report:
    """One row a person, with what is known of them."""
    sources = step.context.inventory().of("users")
    frames, tallies = read_whole(step, sources)
    typed = [_typed(step, sources, tallies, frame) for frame in frames]
    report = conclude(step, sources, tallies)
    if not frames:
        report.skipped = "The input has no users table."
        return report
    # Several files may each know something about one person.
    rows = pl.concat(typed, how="diagonal_relaxed").drop(LINE, SOURCE)
    rows = rows.group_by("user_id").agg(pl.all().drop_nulls().sort().first()).sort("user_id")
    step.draft.write("users", rows)
    report.figures["people"] = len(rows)
    return report


def _typed(
    step: Step, sources: list[Source], tallies: list[Tally], rows: pl.DataFrame
) -> pl.DataFrame:
    """Text that is all numbers becomes numbers, as do the measures that features rely on."""
    number, source = rows[SOURCE][0], sources[rows[SOURCE][0]]
    texts = [tidy(column) for column in rows.drop("user_id") if column.dtype == pl.String]
    numeric = [text for text in texts if _holds_numbers(text)]
    weight = source.columns.get("weight_kg")
    evidence = [*numeric, source.sheet.cells(weight.header)] if weight else numeric
    reader = NumberReader(lambda: iter([evidence]), step.settings.decimal, source.sheet.separator)
    rows = rows.with_columns(texts)
    for text in numeric:
        try:
            numbers, unreadable = reader.read(text, "")
        except Refusal as refusal:
            raise Refusal(refusal.cause, f"{source.sheet.name}, {refusal.place}") from None
        if unreadable.any():
            if text.name not in MEASURES:
                continue
            reason = f"unreadable {text.name}, taken as unknown"
            bad = rows.filter(unreadable)
            audit_rows(step, sources, tallies, number, bad, action=REPAIRED, reason=reason)
        numbers = numbers.set(unreadable.fill_null(False), None)
        rows = rows.with_columns(numbers.cast(pl.Int64) if (numbers % 1 == 0).all() else numbers)
    return rows


def _holds_numbers(text: pl.Series) -> bool:
    """A leading zero shows that digits are a code."""
    known = text.filter(~text.str.to_lowercase().is_in(UNKNOWN))
    numbers = known.str.contains(NUMBER).sum()
    if text.name in MEASURES:
        return numbers > len(known) / 2
    return 0 < numbers == len(known) and not known.str.contains(r"^0\d|^\d{16}").any()
