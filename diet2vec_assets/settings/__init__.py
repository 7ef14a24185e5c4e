"""The settings of a home. Command-line flags and Dagster's launchpad are both made from these."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, ValidationError

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings.features import FeatureSettings
from diet2vec_assets.settings.hierarchy import HierarchySettings, SourceSettings

READER_SETTINGS = tuple(SourceSettings.model_fields)
NAME_SETTINGS = ("food_names", "meal_names", "diet_names")
FILE_SETTINGS = ("paths", "food_groups", "ratings", "vectors_path", "message_templates")
# What shapes the data also shapes the models, so a change in it trains them again.
FOOD_MODEL_SETTINGS = ("seed", *READER_SETTINGS)
MEAL_MODEL_SETTINGS = (*FOOD_MODEL_SETTINGS, "meal_gap_minutes")


# Pydantic lists the fields of the last base first.
class Settings(FeatureSettings, SourceSettings, HierarchySettings):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        try:
            return Settings.model_validate({**self.model_dump(), **changes})
        except ValidationError as error:
            faults = (f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
            raise Refusal(f"Invalid setting. {'; '.join(faults)}.") from None
