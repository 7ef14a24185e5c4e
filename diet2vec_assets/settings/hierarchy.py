"""Where the input is, and how the hierarchy is trained."""

from typing import Any

from pydantic import BaseModel, Field

MAX_WORDS = 50_000


def _word_count(level: str) -> Any:
    description = f"Number of {level} words. Auto (null) lets the size of the data decide."
    return Field(default=None, ge=1, le=MAX_WORDS, description=description)


def _own_names(level: str) -> Any:
    return Field(default={}, description=f"Your own names for {level} words, by the word's id.")


class HierarchySettings(BaseModel):
    paths: list[str] = Field(
        default=[], description="Files or folders to read. None means the demo."
    )
    meal_gap_minutes: int = Field(
        default=45, ge=1, le=720, description="Without meal labels, a longer gap starts a new meal."
    )
    food_words: int | None = _word_count("food")
    meal_words: int | None = _word_count("meal")
    diet_words: int | None = _word_count("diet")
    seed: int = Field(
        default=0, ge=0, lt=2**31, description="Seed of every random choice in training."
    )
    name_weight: float = Field(
        default=0.2,
        gt=0,
        lt=1,
        description="The name's share of the squared distance between foods.",
    )
    name_size: int = Field(
        default=24, ge=2, le=55, description="Dimensions of a food name's vector."
    )
    meal_size: int = Field(
        default=32, ge=2, le=256, description="Dimensions of DBOW over food words."
    )
    diet_size: int = Field(default=64, ge=2, le=256, description="Dimensions of a diet's vector.")
    food_names: dict[str, str] = _own_names("food")
    meal_names: dict[str, str] = _own_names("meal")
    diet_names: dict[str, str] = _own_names("diet")
