"""Score every outcome that the data allows, and give the reason for each of the others."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from diet2vec_assets.diary.people import matrix
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.outcomes import columns, timeline
from diet2vec_assets.outcomes.columns import LEAST_IN_A_CATEGORY, MOST_CATEGORIES
from diet2vec_assets.outcomes.features import LEAST_PEOPLE, FeatureFacts
from diet2vec_assets.outcomes.model import targets
from diet2vec_assets.outcomes.timeline import NotPredictable
from diet2vec_assets.outcomes.validation import Comparison, compare
from diet2vec_assets.stages.asset import Check, Facts, Report, Step, asset

CHURN, WEIGHT_CHANGE = "churn", "weight_change"
ESTIMATES = ("baseline", "with_diet", "gain", "shuffled_gain")
SCORES: dict[str, Any] = {
    "outcome": pl.String,
    "metric": pl.String,
    "people": pl.Int64,
    **{f"{name}{end}": pl.Float64 for name in ESTIMATES for end in ("", "_low", "_high")},
    **dict.fromkeys(("beats_chance", "diet_adds", "diet_adds_when_shuffled"), pl.Boolean),
    "verdict": pl.String,
    "cutoff": pl.Date,
    "horizon_days": pl.Int32,
    "skipped": pl.String,
}


class SkipFacts(Facts):
    reasons: dict[str, str] = Field(default={})  # for each outcome that has no model, why


def outcome_name(column: str) -> str:
    """A users column may itself be called churn."""
    return f"users.{column}" if column in (CHURN, WEIGHT_CHANGE) else column


def skipped_row(outcome: str, reason: str) -> dict[str, Any]:
    return {"outcome": outcome, "verdict": f"Skipped. {reason}", "skipped": reason}


def users_of(step: Step) -> pl.DataFrame | None:
    return step["users"].read("users") if "users" in step.inputs else None


def inputs_of(step: Step, people: pl.DataFrame, outcome: str) -> tuple[pl.DataFrame, Floats]:
    """These people's baseline and diet vectors."""
    try:
        known = columns.baseline(people, users_of(step), step.settings.outcome_covariates, outcome)
    except NotPredictable as reason:
        raise Refusal(f"A covariate cannot be used. {reason}") from None
    return known, matrix(people).astype(np.float64)


@asset(
    "outcomes",
    inputs=("outcome_features", "meals"),
    optional=("users", "weights"),
    settings=("outcome_columns", "outcome_covariates", "seed"),
    checks={"nothing_found_when_shuffled": "With shuffled labels, diet helps no model."},
)
def outcome_scores(step: Step) -> Report:
    """One row an outcome: cross-validated scores with and without diet, and with shuffled labels.

    `outcome_predictions` has each person's held-out prediction.
    """
    features, rows, predictions = step["outcome_features"].read("outcome_features"), [], []
    for outcome, find_labels in _outcomes(step, features).items():
        try:
            people = _usable(features.join(find_labels(), on="user_id", maintain_order="left"))
            row, predicted = _score(step, outcome, people)
            predictions.append(predicted)
        except NotPredictable as reason:
            row = skipped_row(outcome, str(reason))
        rows.append(row)
    scores = pl.DataFrame(rows, SCORES)
    scored = scores.filter(pl.col("skipped").is_null())
    if scored.is_empty():
        step.draft.set_facts(SkipFacts(reasons=dict(scores.select("outcome", "skipped").rows())))
        return Report(skipped=" ".join(scores["skipped"].unique(maintain_order=True)))
    step.draft.write("outcome_scores", scores)
    step.draft.write("outcome_predictions", pl.concat(predictions))
    false_finds = int(scored["diet_adds_when_shuffled"].sum())
    message = f"With shuffled labels, diet seemed to help {false_finds} of {len(scored)} models."
    return Report(
        figures={"outcomes": len(scored), "helped_by_diet": int(scored["diet_adds"].sum())},
        preview=scores.select("outcome", "metric", "people", *ESTIMATES, "verdict").to_dicts(),
        checks={"nothing_found_when_shuffled": Check(not false_finds, message)},
    )


def _outcomes(step: Step, features: pl.DataFrame) -> dict[str, Callable[[], pl.DataFrame]]:
    facts = FeatureFacts.of(step["outcome_features"])

    def churn() -> pl.DataFrame:
        return timeline.churn(features, step["meals"].scan("days"), facts.required_window())

    def weight_change() -> pl.DataFrame:
        window = facts.required_window()
        if "weights" not in step.inputs:
            raise NotPredictable("The input has no weigh-ins.")
        return timeline.weight_change(features, step["weights"].read("weights"), window)

    asked = {
        outcome_name(name): partial(columns.column, users_of(step), name)
        for name in step.settings.outcome_columns
    }
    return {CHURN: churn, WEIGHT_CHANGE: weight_change, **asked}


def _usable(people: pl.DataFrame) -> pl.DataFrame:
    if len(people) < LEAST_PEOPLE:
        raise NotPredictable(
            f"It is known for {len(people)} people with a diet, and a model needs {LEAST_PEOPLE}."
        )
    people = columns.without_rare_categories(people)
    values = people["label"].n_unique()
    if values < 2 or len(people) < LEAST_PEOPLE:
        raise NotPredictable(
            f"A model needs two values or more, {LEAST_IN_A_CATEGORY} people in a category, "
            f"and {LEAST_PEOPLE} people in such categories."
        )
    if values > MOST_CATEGORIES and not people["label"].dtype.is_numeric():
        raise NotPredictable(f"It has {values} categories, and the limit is {MOST_CATEGORIES}.")
    return people


def _score(step: Step, outcome: str, people: pl.DataFrame) -> tuple[dict[str, Any], pl.DataFrame]:
    """A row of the scores, and the held-out predictions."""
    seed, observed = step.settings.seed, targets(people["label"])
    baseline, diet = inputs_of(step, people, outcome)
    real = compare(baseline, diet, observed, seed)
    shuffled = compare(baseline, diet, np.random.default_rng(seed).permutation(observed), seed)
    row: dict[str, Any] = {"outcome": outcome, "metric": real.metric, "people": len(people)}
    estimates = (real.baseline, real.with_diet, real.gain, shuffled.gain)
    for name, estimate in zip(ESTIMATES, estimates, strict=True):
        low, high = np.round(estimate.interval(), 4).tolist()
        row |= {name: round(estimate.value, 4), f"{name}_low": low, f"{name}_high": high}
    if window := FeatureFacts.of(step["outcome_features"]).window:
        row["cutoff"] = window.cutoff
        row["horizon_days"] = window.horizon_days if outcome in (CHURN, WEIGHT_CHANGE) else None
    row |= {
        "beats_chance": real.beats_chance,
        "diet_adds": real.diet_adds,
        "diet_adds_when_shuffled": shuffled.diet_adds,
        "verdict": _verdict(real),
    }
    return row, _predictions(outcome, people, real.predictions)


def _verdict(found: Comparison) -> str:
    if found.diet_adds:
        return "Diet adds to the baseline."
    if found.beats_chance:
        return "Diet adds nothing to the baseline that these data can show."
    return "Diet adds nothing that these data can show: the model is no better than chance."


def _predictions(outcome: str, people: pl.DataFrame, predicted: Floats) -> pl.DataFrame:
    """One row a person, or a person and category. Churn's one row is the chance of churning."""
    labels, observed = people["label"], targets(people["label"])
    categories = [None] if labels.dtype.is_numeric() else labels.unique().sort().to_list()
    return pl.concat(
        people.select(
            "user_id",
            outcome=pl.lit(outcome),
            category=pl.lit(None if outcome == CHURN else category, pl.String),
            observed=observed[:, place],
            predicted=predicted[:, place].round(6),
        )
        for place, category in enumerate(categories)
        if category is not False
    )
