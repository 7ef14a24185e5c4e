"""Settings of the evidence for the diet words."""

from typing import Any

from pydantic import BaseModel, Field


def _design_column(default: str, holds: str) -> Any:
    description = f"The users table's column of {holds}, used if it is there. Empty ignores it."
    return Field(default=default, description=description)


class EvidenceSettings(BaseModel):
    bootstraps: int = Field(
        default=25, ge=2, le=10_000, description="Resamples of people for a diet word's stability."
    )
    food_groups: str | None = Field(
        default=None,
        description="A table of food_id (or food_name) and category, for the usual method only. "
        "Auto (null) takes the foods' own category.",
    )
    survey_weight_column: str = _design_column("survey_weight", "survey weights")
    stratum_column: str = _design_column("stratum", "strata")
    psu_column: str = _design_column("psu", "primary sampling units")
