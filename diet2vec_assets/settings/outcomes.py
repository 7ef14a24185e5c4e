"""Settings of the outcome models and support messages."""

from datetime import date

from pydantic import BaseModel, Field, field_validator


class OutcomeSettings(BaseModel):
    cutoff: str | None = Field(
        default=None,
        description="Outcomes are predicted from what was logged before this date (2025-04-01). "
        "Auto (null) is one horizon before the diary ends.",
    )
    horizon_days: int | None = Field(
        default=None,
        ge=7,
        le=3650,
        description="How far ahead outcomes are predicted. Auto (null) is 84, or what fits.",
    )
    churn_days: int = Field(
        default=14, ge=1, le=365, description="A person who logs nothing this long has churned."
    )
    outcome_columns: list[str] = Field(
        default=[],
        description="Columns of the users table to predict. NAME:category reads numbers as codes.",
    )
    outcome_covariates: list[str] = Field(
        default=[],
        description="Columns of the users table, or weight_trend, to add to the baseline.",
    )
    message_templates: str | None = Field(
        default=None, description="A TOML file of message templates. Auto (null) is the built-in."
    )

    @field_validator("cutoff")
    @classmethod
    def _is_a_date(cls, text: str | None) -> str | None:
        try:
            return None if text is None else date.fromisoformat(text).isoformat()
        except ValueError:
            raise ValueError("write a date such as 2025-04-01") from None
