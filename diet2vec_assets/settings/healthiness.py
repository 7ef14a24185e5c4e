"""Settings of perceived healthiness."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator

ENCODER = "Xenova/all-MiniLM-L6-v2"
# Not a setting's default, since a home would remember that and never take up a new pin.
ENCODER_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"


class HealthinessSettings(BaseModel):
    ratings: str | None = Field(
        default=None,
        description="A table of healthiness ratings, in place of the model-labelled set.",
    )
    ratings_decimal: Literal["auto", "point", "comma"] = Field(
        default="auto", description="The decimal mark of the ratings file."
    )
    ratings_scale: list[float] = Field(
        default=[],
        description="The lowest and highest possible rating, such as 1 7. Other numbers are set "
        "aside. If empty, the scale is worked out from the ratings.",
    )
    prime_study: bool = Field(
        default=True, description="False makes the study use nothing of the model-labelled set."
    )
    vectors_name: str = Field(
        default=ENCODER,
        description="For perceived healthiness: an ONNX encoder on Hugging Face, as NAME or "
        "NAME@COMMIT, or a gensim name.",
    )
    vectors_path: str | None = Field(
        default=None,
        description="In place of that name: a vector file, or a spaCy or ONNX model folder.",
    )
    trust_pickle: bool = Field(
        default=False, description="Load a vector file that is a pickle, which can run any code."
    )

    @field_validator("ratings_scale")
    @classmethod
    def _has_two_ends(cls, scale: list[float]) -> list[float]:
        if scale and not (len(scale) == 2 and scale[0] < scale[1]):
            raise ValueError("give the lowest rating, then the highest")
        return scale
