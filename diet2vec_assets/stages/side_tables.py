"""The food tables and weigh-ins, which are small beside the diary."""

import polars as pl

from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.sources.audit import REPEATED, SET_ASIDE, Tally
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import SCHEMAS, Source, conform
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.loading import SOURCE, audit_rows, conclude, input_asset, read_whole
from diet2vec_assets.stages.repeats import with_repeats


@input_asset()
def food_tables(step: Step) -> Report:
    """One row a food that a food table lists."""
    sources = step.context.inventory().of("foods")
    frames, tallies = read_whole(step, sources)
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
        audit_rows(step, sources, tallies, number, gone, action=SET_ASIDE, reason=REPEATED)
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


@input_asset()
def weights(step: Step) -> Report:
    """One row a weigh-in."""
    sources = step.context.inventory().of("weights")
    frames, tallies = read_whole(step, sources)
    if repeating := with_repeats(step, sources, tallies):
        frames, tallies = read_whole(step, [repeating.get(*pair) for pair in enumerate(sources)])
    report = conclude(step, sources, tallies)
    if not frames:
        report.skipped = "The input has no weigh-ins."
        return report
    rows = pl.concat(conform(frame, "weights") for frame in frames)
    step.draft.write("weights", rows.sort(rows.columns))
    return report
