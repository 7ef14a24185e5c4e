"""Each person's support message."""

import polars as pl

from diet2vec_assets.outcomes import timeline
from diet2vec_assets.outcomes.templates import BUILT_IN, read_templates
from diet2vec_assets.stages.asset import Check, Report, Step, asset


@asset(
    "outcomes",
    inputs=("diary_facts",),
    optional=("outcome_forecasts",),
    settings=("message_templates", "churn_days"),
    checks={"every_section_used": "Somebody has each diet word that the templates name."},
    shows_names=True,
)
def support_messages(step: Step) -> Report:
    """One row a person, with a message for their diet word and churn risk."""
    path = step.context.home / (step.settings.message_templates or BUILT_IN)
    templates, people = read_templates(path), step["diary_facts"].read("diary_facts")
    risks = pl.DataFrame(schema={"user_id": pl.String, "churn_risk": pl.Float64, "risk": pl.String})
    if "outcome_forecasts" in step.inputs:
        risks = step["outcome_forecasts"].read("outcome_forecasts", columns=risks.columns)
    lapsed = pl.when(~timeline.is_active(step.settings.churn_days)).then(pl.lit("lapsed"))
    people = people.join(risks, on="user_id", how="left", maintain_order="left").with_columns(
        risk=pl.coalesce(lapsed, "risk", pl.lit("unknown"))
    )
    texts = [
        templates.message(person["diet_word"], person["risk"], person)
        for person in people.iter_rows(named=True)
    ]
    rows = people.select(
        "user_id", "diet_word", "diet_name", "risk", "churn_risk", message=pl.Series(texts)
    )
    step.draft.write("support_messages", rows)
    # Retraining may retire a word, which should not stop everyone else's messages.
    absent = ", ".join(map(str, sorted(templates.diet_words() - {*people["diet_word"]})))
    unused = f"Diet words in the templates that nobody has: {absent or 'none'}."
    return Report(
        figures={"rows": len(rows)},
        preview=rows.group_by("risk").len().sort("risk").to_dicts(),
        checks={"every_section_used": Check(not absent, unused)},
    )
