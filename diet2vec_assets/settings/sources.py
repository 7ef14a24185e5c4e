"""How the input files are read."""

from typing import Literal

from pydantic import BaseModel, Field


class SourceSettings(BaseModel):
    columns: dict[str, str] = Field(
        default={},
        description="Plain column names, each with the header that your files use for it.",
    )
    date_order: Literal["auto", "day-first", "month-first"] = Field(
        default="auto", description="How to read a date such as 03/04/2025."
    )
    decimal: Literal["auto", "point", "comma"] = Field(
        default="auto", description="The decimal mark, which settles a number such as 1,250."
    )
    weight_unit: Literal["auto", "kg", "lb"] = Field(
        default="auto", description="The unit of weigh-ins whose file does not state one."
    )
