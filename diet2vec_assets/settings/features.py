"""The settings of the features."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, field_validator

from diet2vec_assets.settings.hierarchy import setting

ENCODER = "Xenova/all-MiniLM-L6-v2"
# Not a setting's default, since a home would remember that and never take up a new pin.
ENCODER_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
DESIGN_COLUMN = "The users table's column of {}, used if it is there. Empty ignores it."


class FeatureSettings(BaseModel):
    nutrient_groups: int | None = setting(
        None, "Number of nutrient groups. Auto (null) takes the best silhouette.", ge=2, le=50
    )
    missing_nutrients: Literal["unknown", "zero"] = setting(
        "unknown", "What a blank nutrient means to the nutrient groups: unknown or zero."
    )

    cutoff: str | None = setting(
        None,
        "Outcomes are predicted from what was logged before this date (2025-04-01). Auto "
        "(null) is one horizon before the diary ends.",
    )
    horizon_days: int | None = setting(
        None,
        "How far ahead outcomes are predicted. Auto (null) is 84, or what fits.",
        ge=7,
        le=3650,
    )
    churn_days: int = setting(14, "A person who logs nothing this long has churned.", ge=1, le=365)
    outcome_columns: list[str] = setting(
        [], "Columns of the users table to predict. NAME:category reads numbers as codes."
    )
    outcome_covariates: list[str] = setting(
        [], "Columns of the users table, or weight_trend, to add to the baseline."
    )
    message_templates: str | None = setting(
        None, "A TOML file of message templates. Auto (null) is the built-in."
    )

    ratings: str | None = setting(
        None, "A table of healthiness ratings, in place of the model-labelled set."
    )
    ratings_decimal: Literal["auto", "point", "comma"] = setting(
        "auto", "The decimal mark of the ratings file."
    )
    ratings_scale: list[float] = setting(
        [],
        "The lowest and highest possible rating, such as 1 7. Other numbers are set aside. "
        "If empty, the scale is worked out from the ratings.",
    )
    prime_study: bool = setting(
        True, "False makes the study use nothing of the model-labelled set."
    )
    vectors_name: str = setting(
        ENCODER,
        "For perceived healthiness: an ONNX encoder on Hugging Face, as NAME or NAME@COMMIT, "
        "or a gensim name.",
    )
    vectors_path: str | None = setting(
        None, "In place of that name: a vector file, or a spaCy or ONNX model folder."
    )
    trust_pickle: bool = setting(
        False, "Load a vector file that is a pickle, which can run any code."
    )

    bootstraps: int = setting(
        25, "Resamples of people for a diet word's stability.", ge=2, le=10_000
    )
    food_groups: str | None = setting(
        None,
        "A table of food_id (or food_name) and category, for the usual method only. Auto "
        "(null) takes the foods' own category.",
    )
    survey_weight_column: str = setting("survey_weight", DESIGN_COLUMN.format("survey weights"))
    stratum_column: str = setting("stratum", DESIGN_COLUMN.format("strata"))
    psu_column: str = setting("psu", DESIGN_COLUMN.format("primary sampling units"))

    @field_validator("cutoff")
    @classmethod
    def _is_a_date(cls, text: str | None) -> str | None:
        try:
            return None if text is None else date.fromisoformat(text).isoformat()
        except ValueError:
            raise ValueError("write a date such as 2025-04-01") from None

    @field_validator("ratings_scale")
    @classmethod
    def _has_two_ends(cls, scale: list[float]) -> list[float]:
        if scale and not (len(scale) == 2 and scale[0] < scale[1]):
            raise ValueError("give the lowest rating, then the highest")
        return scale
