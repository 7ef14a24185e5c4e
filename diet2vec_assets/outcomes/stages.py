"""This feature's assets."""

from diet2vec_assets.stages import HIERARCHY, INPUTS
from diet2vec_assets.stages.stage import Stage

# The part of the hierarchy that is fitted again before the cut-off.
_LAST = [stage.name for stage in HIERARCHY].index("diet_vectors")
REFITTED = [stage for stage in HIERARCHY[: _LAST + 1] if stage not in INPUTS]
_SHAPING = dict.fromkeys(
    name for stage in REFITTED for name in stage.settings if not name.endswith("_names")
)

STAGES = [
    Stage(
        "outcome_features",
        "outcomes.features:build",
        "One row a person: their logging habits and diet vector, from before the cut-off alone.",
        "outcomes",
        ("entries", "foods", "meals", "diet_vectors"),
        optional=("food_tables", "weights"),
        settings=("cutoff", "horizon_days", "churn_days", *_SHAPING),
        by_default=False,
        revision=1 + sum(stage.revision for stage in REFITTED),
    ),
    Stage(
        "outcome_scores",
        "outcomes.scoring:build",
        "One row an outcome: cross-validated scores with and without diet, and with shuffled "
        "labels. `outcome_predictions` has each person's held-out prediction.",
        "outcomes",
        ("outcome_features", "meals"),
        optional=("users", "weights"),
        settings=("outcome_columns", "outcome_covariates", "seed"),
        checks=("nothing_found_when_shuffled",),
        by_default=False,
    ),
    Stage(
        "outcome_forecasts",
        "outcomes.forecasts:build",
        "One row a person who is still logging, with their churn risk and expected weight change.",
        "outcomes",
        ("outcome_features", "outcome_scores"),
        optional=("users",),
        settings=("outcome_covariates",),
        by_default=False,
    ),
    Stage(
        "diary_facts",
        "outcomes.facts:build",
        "One row a person, with what a support message may say of their diary.",
        "outcomes",
        ("foods", "meals", "meal_words", "diets", "diet_words"),
        by_default=False,
    ),
    Stage(
        "support_messages",
        "outcomes.messages:build",
        "One row a person, with a message for their diet word and churn risk.",
        "outcomes",
        ("diary_facts",),
        optional=("outcome_forecasts",),
        settings=("message_templates", "churn_days"),
        files=("message_templates",),
        checks=("every_section_used",),
        by_default=False,
    ),
]
