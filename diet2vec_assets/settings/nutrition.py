"""Settings of the nutrient groups."""

from pydantic import BaseModel


class NutritionSettings(BaseModel):
    pass
