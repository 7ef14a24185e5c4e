"""The settings of a home. Command-line flags and Dagster's launchpad are both made from these."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from diet2vec_assets.errors import Refusal

MAX_WORDS = 50_000


def _word_count(level: str) -> Any:
    description = f"Number of {level} words. Null lets the size of the data decide."
    return Field(None, ge=1, le=MAX_WORDS, description=description)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    paths: list[str] = Field([], description="Files or folders to read. None means the demo.")
    columns: dict[str, str] = Field(
        {}, description="Plain column names, each with the header that your files use for it."
    )
    date_order: Literal["auto", "day-first", "month-first"] = Field(
        "auto", description="How to read a date such as 03/04/2025."
    )
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", description="The decimal mark, which settles a number such as 1,250."
    )
    meal_gap_minutes: int = Field(
        45, ge=1, le=720, description="Without meal labels, a longer gap starts a new meal."
    )
    food_words: int | None = _word_count("food")
    meal_words: int | None = _word_count("meal")
    diet_words: int | None = _word_count("diet")
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of every random choice in training.")
    name_weight: float = Field(
        0.2, gt=0, lt=1, description="The name's share of the squared distance between foods."
    )
    name_size: int = Field(24, ge=2, le=56, description="Dimensions of a food name's vector.")
    meal_size: int = Field(32, ge=2, le=256, description="Dimensions of DBOW over food words.")
    diet_size: int = Field(32, ge=2, le=256, description="Dimensions of DBOW over meal words.")

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        try:
            return Settings.model_validate({**self.model_dump(), **changes})
        except ValidationError as error:
            faults = (f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
            raise Refusal(f"Invalid setting. {'; '.join(faults)}.") from None


READER_SETTINGS = ("columns", "date_order", "decimal")
