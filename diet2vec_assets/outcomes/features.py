"""Each person's features at the cut-off, and the same features today."""

from datetime import date

import polars as pl

from diet2vec_assets.outcomes import refit, timeline
from diet2vec_assets.outcomes.timeline import NotPredictable, Window
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.vectors import ALL_UNKNOWN, DIMENSIONS
from diet2vec_assets.store.builds import Build, Report

LEAST_PEOPLE = 50


@asset(
    "outcomes",
    inputs=("entries", "foods", "meals", "diet_vectors"),
    optional=("food_tables", "weights"),
    settings=("cutoff", "horizon_days", "churn_days", *refit.SETTINGS),
    revision=1 + sum(refitted.revision for refitted in refit.REFITTED),
)
def outcome_features(step: Step) -> Report:
    """One row a person: their logging habits and diet vector, from before the cut-off alone."""
    people = step["diet_vectors"].total("diet_vectors")
    if people < LEAST_PEOPLE:
        return Report(skipped=f"A model needs {LEAST_PEOPLE} people, and the diary has {people}.")
    try:
        features = _cut(step)
    except NotPredictable as reason:
        # Nothing lies in the future of a users column, so the whole diary can still predict one.
        step.draft.stored_facts["no_window"] = str(reason)
        features = _features(step, step["diet_vectors"], None)
    step.draft.write("outcome_features", features)
    return Report(
        figures={"rows": len(features), "dimensions": features.select(DIMENSIONS).width},
        preview=[{"cut-off": step.draft.stored_facts.get("window", {}).get("cutoff", "none")}],
    )


def window_of(features: Build) -> Window:
    if "window" not in features.stored_facts:
        raise NotPredictable(features.stored_facts["no_window"])
    stored = features.stored_facts["window"]
    return Window(**stored | {"cutoff": date.fromisoformat(stored["cutoff"])})


def _cut(step: Step) -> pl.DataFrame:
    settings, span = step.settings, timeline.span(step["meals"].scan("days"))
    if span is None:
        raise NotPredictable("The diary has no dates.")
    asked = date.fromisoformat(settings.cutoff) if settings.cutoff else None
    window = timeline.choose_window(*span, asked, settings.horizon_days, settings.churn_days)
    fitted, today = refit.fit_before(step, window.cutoff), span[1]
    step.draft.write("_today", _features(step, refit.encode_whole_diary(step, fitted), today))
    step.draft.stored_facts["window"] = vars(window) | {"cutoff": window.cutoff.isoformat()}
    step.draft.stored_facts["today"] = today.isoformat()
    return _features(step, fitted["diet_vectors"], window.cutoff)


def _features(step: Step, diet_vectors: Build, today: date | None) -> pl.DataFrame:
    weights = pl.DataFrame(schema=SCHEMAS["weights"])
    if "weights" in step.inputs:
        weights = step["weights"].read("weights")
    vectors = diet_vectors.scan("diet_vectors").filter(pl.col("unknown") != ALL_UNKNOWN)
    return (
        timeline.habits(step["meals"].scan("days"), today)
        .join(timeline.starting_weights(weights, today), on="user_id", how="left")
        .join(vectors.select("user_id", DIMENSIONS).collect(), on="user_id")
        .sort("user_id")
    )
