"""Compare the diary's files with the last load's. A failed export must not pass for deleted rows.

A file is known by a hash of its path under the input folder, since its name may be a person's.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.archives import File
from diet2vec_assets.sources.audit import Tally
from diet2vec_assets.sources.source import Source
from diet2vec_assets.stages.asset import Check, Step
from diet2vec_assets.stages.facts import DiaryFileFacts
from diet2vec_assets.store.builds import Build, digest
from diet2vec_assets.store.forgotten import path_terms

OPENING_BYTES = [4**power for power in range(3, 10)]
NAMES_SHOWN = 5
# A file's name with any other word or number may be a person's.
IMPERSONAL = (
    r"(?i)(?>\W|_|20\d\d(\W?\d\d){0,2}|entries|diar(y|ies)|foods?|users|weights|logs?|export"
    r"|notes|data|new|old|january|february|march|april|may|june|july|august"
    r"|(septem|octo|novem|decem)ber|csv|tsv|txt|gz|parquet|xlsx|xpt)+"
)


def _last_load(step: Step) -> Build | None:
    last = step.draft.previous or step.context.published.get("entries")
    return None if last is None or last.report.skipped else last


def refuse_lost_diary(step: Step) -> None:
    last = _last_load(step)
    if last and last.made_with.settings["paths"]:  # or it was the demo
        _refuse_emptied(step, last, Counter())
        raise Refusal("The diary is gone from the input. Restore it, or use a new home.")


def diary_files(
    step: Step, sources: Sequence[Source], tallies: Sequence[Tally]
) -> list[dict[str, Any]]:
    """What the next load needs to know of each file, once none is found to be spoiled."""
    rows = Counter[File]()
    for source, tally in zip(sources, tallies, strict=True):
        rows[source.sheet.file] += tally.read
    for copy, original in step.context.inventory().copies.items():
        rows[copy] = rows[original]
    records = {file: _record(file, count) for file, count in rows.items() if count}
    step.draft.set_facts(DiaryFileFacts(sources=sorted(r["mark"] for r in records.values())))
    if last := _last_load(step):
        _refuse_emptied(step, last, rows)
        earlier = defaultdict(list)
        for record in last.report.files:
            earlier[record["mark"]].append(record)
        for file, now in records.items():
            if earlier[now["mark"]] and all(_was_cut(now, old) for old in earlier[now["mark"]]):
                raise Refusal(
                    "This diary file has been cut short since the last run. Restore it, or give "
                    "it another name if that is meant.",
                    file.name,
                )
    return [*records.values()]


def _mark(file: File) -> str:
    return digest(file.inside.as_posix())


def _record(file: File, rows: int) -> dict[str, Any]:
    record: dict[str, Any] = {"mark": _mark(file), "rows": rows}
    # Any other kind of file is damaged by being cut.
    if not file.member and file.suffix in (".csv", ".tsv", ".txt"):
        with file.open() as stream:
            top = stream.read(OPENING_BYTES[-1])
            stream.seek(max(file.size - 64, 0))
            end = stream.read()
        record["opening"] = [zlib.crc32(top[:size]) for size in OPENING_BYTES if size <= len(top)]
        record["ended"] = end.rstrip(b"\0").endswith((b"\n", b"\r"))
        record["bytes"] = file.size - len(end) + len(end.rstrip(b"\r\n\0"))
    return record


def _was_cut(now: dict[str, Any], old: dict[str, Any]) -> bool:
    """Whether a text file is the start of its old self: ending mid-line, or not half as long."""
    if "bytes" not in now or now["bytes"] >= old["bytes"]:
        return False
    starts_alike = now["opening"] == old["opening"][: len(now["opening"])]
    return starts_alike and (now["rows"] < old["rows"] / 2 or (old["ended"] and not now["ended"]))


def _refuse_emptied(step: Step, last: Build, rows: Counter[File]) -> None:
    files = step.context.inventory().files
    with_rows = Counter(_mark(file) for file in files if rows[file])
    missing = Counter(DiaryFileFacts.of(last).sources) - with_rows
    for file in files:
        if not rows[file] and missing[_mark(file)]:
            cause = "This file held diary entries, and now is empty or has other columns."
            raise Refusal(f"{cause} Restore it, or delete it if that is meant.", file.name)


def every_file_read(step: Step, people: pl.Series) -> Check:
    """The message is stored and logged, so it leaves out a name that may be a person's."""
    inventory = step.context.inventory()
    if not inventory.unrecognised:
        return Check(True, "Every file was recognised.")
    ids, forgotten = {user.lower() for user in people}, step.context.forgotten
    names = [Path(place).name for place in inventory.unrecognised]
    names = [n for n in names if re.fullmatch(IMPERSONAL, n) and not forgotten.named_in(n)]
    names = [name for name in names if ids.isdisjoint(path_terms(name.lower()))]
    shown = f": {', '.join(names[:NAMES_SHOWN])}" if names else ""
    return Check(
        False,
        f"{len(inventory.unrecognised):,} of the files could not be recognised, and any entries "
        f"there were not read{shown}. `diet2vec check` lists them; the `columns` setting names "
        "other headers.",
    )
