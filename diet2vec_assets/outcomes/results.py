"""The shape of the scores, which a look-up can read without importing the models."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

CHURN, WEIGHT_CHANGE = "churn", "weight_change"
ESTIMATES = ("baseline", "with_diet", "gain", "shuffled_gain")
SCORES = pl.Schema(
    {
        "outcome": pl.String(),
        "metric": pl.String(),
        "people": pl.Int64(),
        **{f"{name}{end}": pl.Float64() for name in ESTIMATES for end in ("", "_low", "_high")},
        "beats_chance": pl.Boolean(),
        "diet_adds": pl.Boolean(),
        "diet_adds_when_shuffled": pl.Boolean(),
        "verdict": pl.String(),
        "cutoff": pl.Date(),
        "horizon_days": pl.Int32(),
        "skipped": pl.String(),
    }
)
USERS_PREFIX = "users."


def outcome_name(column: str) -> str:
    """A users column may itself be called churn."""
    return USERS_PREFIX + column if column in (CHURN, WEIGHT_CHANGE) else column


def score_table(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=SCORES)


def skipped_row(outcome: str, reason: str) -> dict[str, Any]:
    return {"outcome": outcome, "verdict": f"Skipped. {reason}", "skipped": reason}
