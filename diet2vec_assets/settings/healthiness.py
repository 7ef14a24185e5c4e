"""Settings of perceived healthiness."""

from pydantic import BaseModel


class HealthinessSettings(BaseModel):
    pass
