"""Where the input is, how it is read, and how the hierarchy is trained."""

from typing import Any, Literal

from pydantic import BaseModel, Field

MAX_WORDS = 50_000
OWN_NAMES = "Your own names for {} words, by the word's id."


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default=default, description=description, **limits)


def _word_count(level: str) -> Any:
    description = f"Number of {level} words. Auto (null) lets the size of the data decide."
    return setting(None, description, ge=1, le=MAX_WORDS)


class SourceSettings(BaseModel):
    columns: dict[str, str] = setting(
        {}, "Plain column names, each with the header that your files use for it."
    )
    date_order: Literal["auto", "day-first", "month-first"] = setting(
        "auto", "How to read a date such as 03/04/2025."
    )
    decimal: Literal["auto", "point", "comma"] = setting(
        "auto", "The decimal mark, which settles a number such as 1,250."
    )
    weight_unit: Literal["auto", "kg", "lb"] = setting(
        "auto", "The unit of weigh-ins whose file does not state one."
    )


class HierarchySettings(BaseModel):
    paths: list[str] = setting([], "Files or folders to read. None means the demo.")
    meal_gap_minutes: int = setting(
        45, "Without meal labels, a longer gap starts a new meal.", ge=1, le=720
    )
    food_words: int | None = _word_count("food")
    meal_words: int | None = _word_count("meal")
    diet_words: int | None = _word_count("diet")
    seed: int = setting(0, "Seed of every random choice in training.", ge=0, lt=2**31)
    name_weight: float = setting(
        0.2, "The name's share of the squared distance between foods.", gt=0, lt=1
    )
    name_size: int = setting(24, "Dimensions of a food name's vector.", ge=2, le=55)
    meal_size: int = setting(32, "Dimensions of DBOW over food words.", ge=2, le=256)
    diet_size: int = setting(64, "Dimensions of a diet's vector.", ge=2, le=256)
    food_names: dict[str, str] = setting({}, OWN_NAMES.format("food"))
    meal_names: dict[str, str] = setting({}, OWN_NAMES.format("meal"))
    diet_names: dict[str, str] = setting({}, OWN_NAMES.format("diet"))
