"""The record of every row that was set aside, repaired or flagged."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from diet2vec_assets.sources.sheet import LINE, Sheet

SET_ASIDE, REPAIRED, FLAGGED = "set_aside", "repaired", "flagged"
# A sound file may well consist mostly of these rows, so they never fail a run.
ROUTINE = (
    DELETED := "deleted in the app",
    EXERCISE := "exercise, not food",
    NOTHING_LOGGED := "a day with no dishes",
    SUPERSEDED := "the day is in a later export",
    IN_ANOTHER_FILE := "the same row is in another file",
    TOTALS := "a row of totals",
    NOT_A_WEIGH_IN := "another measurement than weight",
    OLD_RECORD := "an older record of the same food",
    UNRELIABLE := "the survey did not rate the recall reliable",
    LAB_SAMPLE := "a lab sample, not a food",
    REPEATED := "repeated food_id",
    NO_WEIGHT_UNIT := "the weight has no unit: pass --weight-unit",
)
AUDIT_SCHEMA = {
    "table": pl.String,
    "action": pl.String,
    "reason": pl.String,
    "file": pl.String,
    "line": pl.Int64,
    "text": pl.String,
    "_user_id": pl.String,
}


@dataclass
class Notes:
    """What is to be done with the rows of one batch. A row's first reason to go is the one kept."""

    rows: int
    marks: list[tuple[str, str, pl.Series]] = field(default_factory=list)

    def add(self, action: str, reason: str, mask: pl.Series) -> None:
        if mask.any():
            self.marks.append((action, reason, mask.fill_null(False)))

    def settle(
        self, table: str, sheet: Sheet, raw: pl.DataFrame, values: pl.DataFrame
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The values to keep, and the audit rows."""
        kept = pl.repeat(True, self.rows, eager=True)
        audit = [pl.DataFrame(schema=AUDIT_SCHEMA)]
        for action, reason, marked in sorted(self.marks, key=_precedence):
            mask = marked & kept
            rows = raw.filter(mask)
            ids = values["user_id"].filter(mask) if "user_id" in values else None
            if len(rows):
                audit.append(audit_of(rows, ids, table, sheet, action, reason))
            if action == SET_ASIDE:
                kept &= ~mask
        return (values if kept.all() else values.filter(kept)), pl.concat(audit)


def audit_of(
    raw: pl.DataFrame, ids: pl.Series | None, table: str, sheet: Sheet, action: str, reason: str
) -> pl.DataFrame:
    """The audit's rows for these rows of a sheet."""
    cells = (table, action, reason, sheet.name, raw[LINE].cast(pl.Int64), sheet.original_text(raw))
    return pl.DataFrame(dict(zip(AUDIT_SCHEMA, (*cells, ids), strict=True)), schema=AUDIT_SCHEMA)


def _precedence(mark: tuple[str, str, pl.Series]) -> tuple[bool, bool]:
    """A row of totals often lacks a date too, which is no fault."""
    action, reason, _ = mark
    return action != SET_ASIDE, reason != TOTALS


@dataclass
class Tally:
    """One source's rows. Rows read = rows kept + set aside + forgotten."""

    kept: int = 0
    forgotten: int = 0
    people: set[str] = field(default_factory=set)
    filled: set[str] = field(default_factory=set)  # the columns that have any value
    days: list[pl.Series] = field(default_factory=list)  # a hash of each person's day
    reasons: dict[str, Counter[str]] = field(
        default_factory=lambda: {action: Counter() for action in (SET_ASIDE, REPAIRED, FLAGGED)}
    )

    @property
    def set_aside(self) -> int:
        return self.reasons[SET_ASIDE].total()

    @property
    def read(self) -> int:
        return self.kept + self.set_aside + self.forgotten

    @property
    def faults(self) -> Counter[str]:
        """The rows that were set aside because something is wrong with them."""
        counts = self.reasons[SET_ASIDE]
        return Counter({reason: counts[reason] for reason in counts if reason not in ROUTINE})

    def count(self, kept: int, audit: pl.DataFrame) -> None:
        self.kept += kept
        for action, reason, rows in audit.group_by("action", "reason").len().iter_rows():
            self.reasons[action][reason] += rows
