"""Settings of the nutrient groups."""

from typing import Literal

from pydantic import BaseModel, Field


class NutritionSettings(BaseModel):
    nutrient_groups: int | None = Field(
        default=None,
        ge=2,
        le=50,
        description="Number of nutrient groups. Auto (null) takes the best silhouette.",
    )
    missing_nutrients: Literal["unknown", "zero"] = Field(
        default="unknown",
        description="What a blank nutrient means to the nutrient groups: unknown or zero.",
    )
