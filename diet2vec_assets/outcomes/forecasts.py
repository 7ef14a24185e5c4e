"""What the outcome models expect of the people who are logging today."""

import polars as pl

from diet2vec_assets.foods.terms import first_true
from diet2vec_assets.outcomes import timeline
from diet2vec_assets.outcomes.features import FeatureFacts
from diet2vec_assets.outcomes.model import predict, targets
from diet2vec_assets.outcomes.scoring import CHURN, WEIGHT_CHANGE, SkipFacts, inputs_of
from diet2vec_assets.stages.asset import Report, Step, asset

FORECASTS = {CHURN: "churn_risk", WEIGHT_CHANGE: "weight_change_kg"}
NOTABLE_ODDS_RATIO = 1.5


@asset(
    "outcomes",
    inputs=("outcome_features", "outcome_scores"),
    optional=("users",),
    settings=("outcome_covariates",),
)
def outcome_forecasts(step: Step) -> Report:
    """One row a person who is still logging, with their churn risk and expected weight change."""
    scores = step["outcome_scores"].read("outcome_scores")
    reasons = {
        row["outcome"]: row["skipped"] or f"The {row['outcome']} model is no better than chance."
        for row in scores.iter_rows(named=True)
        if row["outcome"] in FORECASTS and not row["beats_chance"]
    }
    if len(reasons) == len(FORECASTS):
        return Report(skipped=" ".join(dict.fromkeys(reasons.values())))
    step.draft.set_facts(SkipFacts(reasons=reasons))
    facts = FeatureFacts.of(step["outcome_features"])
    assert facts.window and facts.today  # or neither outcome would have a model
    people = step["outcome_features"].read("_today")
    people = people.filter(timeline.is_active(facts.window.churn_days))
    expected = {
        name: pl.lit(None, pl.Float64) if outcome in reasons else _forecast(step, outcome, people)
        for outcome, name in FORECASTS.items()
    }
    rows = people.with_columns(**expected).select(
        "user_id",
        "churn_risk",
        risk=risk_level(pl.col("churn_risk")),
        weight_change_kg=pl.when(timeline.is_freshly_weighed(facts.today)).then("weight_change_kg"),
    )
    step.draft.write("outcome_forecasts", rows)
    return Report(
        figures={"rows": len(rows)}, preview=rows.group_by("risk").len().sort("risk").to_dicts()
    )


def risk_level(risk: pl.Expr) -> pl.Expr:
    """Relative to the average, since what is a high risk depends on the app and the horizon."""
    odds_ratio = risk / (1 - risk) / (risk.mean() / (1 - risk.mean()))
    is_high, is_low = odds_ratio >= NOTABLE_ODDS_RATIO, odds_ratio <= 1 / NOTABLE_ODDS_RATIO
    return first_true({"high": is_high, "low": is_low, "medium": risk.is_not_null()})


def _forecast(step: Step, outcome: str, people: pl.DataFrame) -> pl.Expr:
    """From a model of everyone who was scored, fitted at the cut-off."""
    seen = step["outcome_scores"].scan("outcome_predictions").filter(outcome=outcome).collect()
    past = step["outcome_features"].read("outcome_features")
    past = past.join(seen, on="user_id", maintain_order="left")
    labels = past["observed"] == 1 if outcome == CHURN else past["observed"]
    baseline, diet = inputs_of(step, past, outcome)
    new_baseline, new_diet = inputs_of(step, people, outcome)
    expected = predict(baseline, targets(labels), new_baseline, (diet, new_diet))
    return pl.lit(pl.Series(expected[:, -1].round(4)))
