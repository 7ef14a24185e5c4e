"""What the input assets share: reading a source, keeping its audit, and judging the result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from diet2vec_assets.settings import READER_SETTINGS
from diet2vec_assets.sources.audit import (
    AUDIT_SCHEMA,
    FLAGGED,
    REPAIRED,
    SET_ASIDE,
    Tally,
    audit_of,
)
from diet2vec_assets.sources.reader import read
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import Source
from diet2vec_assets.stages.asset import INPUT, Check, Report, Step, asset
from diet2vec_assets.stages.facts import InputFacts
from diet2vec_assets.stages.repeats import note_days
from diet2vec_assets.store.builds import digest, merged_key_types

SOURCE = "\0source"

input_asset = partial(
    asset,
    INPUT,
    settings=("paths", *READER_SETTINGS),
    blocking={"most_rows_kept": "At least half of each file's rows can be read."},
    revision=2,
)


def kept_rows(step: Step, number: int, source: Source, tally: Tally) -> Iterator[pl.DataFrame]:
    """A source's good rows. Its audit goes to the draft; a forgotten person's rows go nowhere."""
    forgotten = step.context.forgotten
    for batch, (all_kept, all_audit) in enumerate(read(source, step.settings)):
        kept, audit = forgotten.remove_from(all_kept), forgotten.remove_from(all_audit)
        tally.count(len(kept), audit)
        tally.forgotten += len(all_kept) + _set_aside(all_audit) - len(kept) - _set_aside(audit)
        if len(audit):
            step.draft.write("audit", audit, f"{number:06}-{batch:06}")
        if len(kept):
            if source.table in ("entries", "weights"):
                note_days(kept, tally)
            yield kept


def _set_aside(audit: pl.DataFrame) -> int:
    return int((audit["action"] == SET_ASIDE).sum())


def conclude(step: Step, sources: Sequence[Source], tallies: Sequence[Tally]) -> Report:
    if "audit" not in step.draft.shards:
        step.draft.write("audit", pl.DataFrame(schema=AUDIT_SCHEMA))
    reasons = {
        action: dict(sorted(sum((tally.reasons[action] for tally in tallies), Counter()).items()))
        for action in (SET_ASIDE, REPAIRED, FLAGGED)
    }
    kept = sum(tally.kept for tally in tallies)
    set_aside = sum(reasons[SET_ASIDE].values())
    forgotten = sum(tally.forgotten for tally in tallies)
    formats = sorted({source.format for source in sources})
    integer_keys = merged_key_types(source.integer_keys() for source in sources)
    step.draft.set_facts(InputFacts(formats=formats, integer_keys=integer_keys, reasons=reasons))
    return Report(
        figures={
            "rows": kept,
            "set_aside": set_aside,
            "repaired": sum(reasons[REPAIRED].values()),
            "forgotten": forgotten,
            "share_kept": kept / max(kept + set_aside, 1),
        },
        preview=[
            {"action": "kept", "reason": "", "rows": kept},
            *(
                {"action": action, "reason": reason, "rows": rows}
                for action, counts in reasons.items()
                for reason, rows in counts.items()
            ),
        ],
        checks={"most_rows_kept": _most_rows_kept(sources, tallies)},
    )


def people(tallies: Sequence[Tally]) -> pl.Series:
    return pl.Series([*set().union(*(tally.people for tally in tallies))], dtype=pl.String)


def ids_differ_beyond_case(ids: pl.Series) -> Check:
    alike = int(ids.str.to_lowercase().is_duplicated().sum())
    if not alike:
        return Check(True, "No two user ids differ in letter case alone.")
    message = f"{alike:,} user ids differ from another only in letter case."
    return Check(False, f"{message} Each is taken for a person of their own.")


def _most_rows_kept(sources: Sequence[Source], tallies: Sequence[Tally]) -> Check:
    for source, tally in zip(sources, tallies, strict=True):
        if tally.faults.total() > tally.kept + tally.forgotten:
            reason, _ = tally.faults.most_common(1)[0]
            message = (
                f"{tally.set_aside:,} of a file's {tally.set_aside + tally.kept:,} rows were set "
                f"aside, most often for: {reason}. `diet2vec check` shows them."
            )
            return Check(False, message, source.sheet.name)
    return Check(True, "Most rows of every file were kept.")


def read_whole(step: Step, sources: list[Source]) -> tuple[list[pl.DataFrame], list[Tally]]:
    """One frame for each source that has rows."""
    frames, tallies = [], [Tally() for _ in sources]
    for number, source in enumerate(sources):
        if batches := list(kept_rows(step, number, source, tallies[number])):
            rows = pl.concat(batches, how="diagonal_relaxed").cast({LINE: pl.Int64})
            frames.append(rows.with_columns(pl.lit(number).alias(SOURCE)))
    return frames, tallies


def audit_rows(
    step: Step,
    sources: list[Source],
    tallies: list[Tally],
    number: int,
    rows: pl.DataFrame,
    *,
    action: str,
    reason: str,
) -> None:
    """Record what befell some of a source's rows once all of them had been read."""
    source, lines = sources[number], rows[LINE]
    wanted = pl.col(LINE).cast(pl.Int64).is_in(lines.implode())
    raw = pl.concat((batch.filter(wanted) for batch in source.sheet.batches()), how="diagonal")
    raw = raw.unique(LINE).cast({LINE: pl.Int64})
    raw = rows.select(LINE).join(raw, on=LINE, maintain_order="left")
    ids = rows.get_column("user_id", default=None)
    audit = audit_of(raw, ids, source.table, source.sheet, action, reason)
    step.draft.write("audit", audit, f"{number:06}-{digest(reason)}")
    tallies[number].count(-len(audit) if action == SET_ASIDE else 0, audit)
