"""Settings of the evidence for the diet words."""

from pydantic import BaseModel


class EvidenceSettings(BaseModel):
    pass
