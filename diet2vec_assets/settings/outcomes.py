"""Settings of the outcome models and support messages."""

from pydantic import BaseModel


class OutcomeSettings(BaseModel):
    pass
