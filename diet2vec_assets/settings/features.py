"""The settings of the features."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field, field_validator

ENCODER = "Xenova/all-MiniLM-L6-v2"
# Not a setting's default, since a home would remember that and never take up a new pin.
ENCODER_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"


class FeatureSettings(BaseModel, use_attribute_docstrings=True):
    nutrient_groups: int | None = Field(default=None, ge=2, le=50)
    """Number of nutrient groups. Auto (null) takes the best silhouette."""
    missing_nutrients: Literal["unknown", "zero"] = "unknown"
    """What a blank nutrient means to the nutrient groups: unknown or zero."""

    cutoff: str | None = None
    """Outcomes are predicted from what was logged before this date (2025-04-01). Auto (null) is
    one horizon before the diary ends."""
    horizon_days: int | None = Field(default=None, ge=7, le=3650)
    """How far ahead outcomes are predicted. Auto (null) is 84, or what fits."""
    churn_days: int = Field(default=14, ge=1, le=365)
    """A person who logs nothing this long has churned."""
    outcome_columns: list[str] = []
    """Columns of the users table to predict. NAME:category reads numbers as codes."""
    outcome_covariates: list[str] = []
    """Columns of the users table, or weight_trend, to add to the baseline."""
    message_templates: str | None = None
    """A TOML file of message templates. Auto (null) is the built-in."""

    ratings: str | None = None
    """A table of healthiness ratings, in place of the model-labelled set."""
    ratings_decimal: Literal["auto", "point", "comma"] = "auto"
    """The decimal mark of the ratings file."""
    ratings_scale: list[float] = []
    """The lowest and highest possible rating, such as 1 7. Other numbers are set aside. If empty,
    the scale is worked out from the ratings."""
    prime_study: bool = True
    """False makes the study use nothing of the model-labelled set."""
    vectors_name: str = ENCODER
    """For perceived healthiness: an ONNX encoder on Hugging Face, as NAME or NAME@COMMIT, or a
    gensim name."""
    vectors_path: str | None = None
    """In place of that name: a vector file, or a spaCy or ONNX model folder."""
    trust_pickle: bool = False
    """Load a vector file that is a pickle, which can run any code."""

    bootstraps: int = Field(default=25, ge=2, le=10_000)
    """Resamples of people for a diet word's stability."""
    food_groups: str | None = None
    """A table of food_id (or food_name) and category, for the usual method only. Auto (null) takes
    the foods' own category."""
    survey_weight_column: str = "survey_weight"
    """The users table's column of survey weights, used if it is there. Empty ignores it."""
    stratum_column: str = "stratum"
    """The users table's column of strata, used if it is there. Empty ignores it."""
    psu_column: str = "psu"
    """The users table's column of primary sampling units, used if it is there. Empty ignores it."""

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
