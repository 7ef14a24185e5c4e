"""Where the input is, how it is read, and how the hierarchy is trained."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

MAX_WORDS = 50_000
WordCount = Annotated[int | None, Field(ge=1, le=MAX_WORDS)]


class SourceSettings(BaseModel, use_attribute_docstrings=True):
    columns: dict[str, str] = {}
    """Plain column names, each with the header that your files use for it."""
    date_order: Literal["auto", "day-first", "month-first"] = "auto"
    """How to read a date such as 03/04/2025."""
    decimal: Literal["auto", "point", "comma"] = "auto"
    """The decimal mark, which settles a number such as 1,250."""
    weight_unit: Literal["auto", "kg", "lb"] = "auto"
    """The unit of weigh-ins whose file does not state one."""


class HierarchySettings(BaseModel, use_attribute_docstrings=True):
    paths: list[str] = []
    """Files or folders to read. None means the demo."""
    meal_gap_minutes: int = Field(default=45, ge=1, le=720)
    """Without meal labels, a longer gap starts a new meal."""
    food_words: WordCount = None
    """Number of food words. Auto (null) lets the size of the data decide."""
    meal_words: WordCount = None
    """Number of meal words. Auto (null) lets the size of the data decide."""
    diet_words: WordCount = None
    """Number of diet words. Auto (null) lets the size of the data decide."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Seed of every random choice in training."""
    name_weight: float = Field(default=0.2, gt=0, lt=1)
    """The name's share of the squared distance between foods."""
    name_size: int = Field(default=24, ge=2, le=55)
    """Dimensions of a food name's vector."""
    meal_size: int = Field(default=32, ge=2, le=256)
    """Dimensions of DBOW over food words."""
    diet_size: int = Field(default=64, ge=2, le=256)
    """Dimensions of a diet's vector."""
    food_names: dict[str, str] = {}
    """Your own names for food words, by the word's id."""
    meal_names: dict[str, str] = {}
    """Your own names for meal words, by the word's id."""
    diet_names: dict[str, str] = {}
    """Your own names for diet words, by the word's id."""
