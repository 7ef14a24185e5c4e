"""Each person's features at the cut-off, and the same features today."""

from datetime import date

import polars as pl

from diet2vec_assets.diary import earlier, people
from diet2vec_assets.errors import Refusal
from diet2vec_assets.outcomes import timeline
from diet2vec_assets.outcomes.timeline import NotPredictable, Window
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages.asset import Facts, Report, Step, asset
from diet2vec_assets.store.builds import Builds

LEAST_PEOPLE = 50


class FeatureFacts(Facts):
    window: Window | None = None
    today: date | None = None  # the day after the diary's last
    no_window: str = ""  # why there is none

    def required_window(self) -> Window:
        if self.window is None:
            raise NotPredictable(self.no_window)
        return self.window


@asset(
    "outcomes",
    inputs=("entries", "foods", "meals", "diet_vectors"),
    optional=("food_tables", "weights"),
    settings=("cutoff", "horizon_days", "churn_days", *earlier.SETTINGS),
    revision=1 + earlier.REVISION,
)
def outcome_features(step: Step) -> Report:
    """One row a person: their logging habits and diet vector, from before the cut-off alone."""
    count = step["diet_vectors"].total("diet_vectors")
    if count < LEAST_PEOPLE:
        return Report(skipped=f"A model needs {LEAST_PEOPLE} people, and the diary has {count}.")
    try:
        facts, fitted = _fit_at_cutoff(step)
    except NotPredictable as reason:
        # Nothing lies in the future of a users column, so the whole diary can still predict one.
        facts, fitted = FeatureFacts(no_window=str(reason)), step.inputs
    if facts.window:
        encoded = earlier.encode_whole_diary(step, fitted)
        step.draft.write("_today", _features(step, encoded, facts.today))
    cutoff = facts.window.cutoff if facts.window else None
    features = _features(step, fitted, cutoff)
    step.draft.write("outcome_features", features)
    step.draft.set_facts(facts)
    return Report(
        figures={"rows": len(features), "dimensions": people.matrix(features.head(1)).shape[1]},
        preview=[{"cut-off": str(cutoff or "none")}],
    )


def _fit_at_cutoff(step: Step) -> tuple[FeatureFacts, Builds]:
    settings, span = step.settings, timeline.span(step["meals"].scan("days"))
    if span is None:
        raise NotPredictable("The diary has no dates.")
    asked = date.fromisoformat(settings.cutoff) if settings.cutoff else None
    window = timeline.choose_window(*span, asked, settings.horizon_days, settings.churn_days)
    try:
        return FeatureFacts(window=window, today=span[1]), earlier.fit_before(step, window.cutoff)
    except Refusal as refusal:
        raise NotPredictable(f"Before the cut-off: {refusal.cause}") from None


def _features(step: Step, fitted: Builds, today: date | None) -> pl.DataFrame:
    weights = pl.DataFrame(schema=SCHEMAS["weights"])
    if "weights" in step.inputs:
        weights = step["weights"].read("weights")
    return (
        timeline.habits(step["meals"].scan("days"), today)
        .join(timeline.starting_weights(weights, today), on="user_id", how="left")
        .join(people.diet_vectors(fitted), on="user_id")
        .sort("user_id")
    )
