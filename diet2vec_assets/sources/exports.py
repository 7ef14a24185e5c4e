"""Exports of one person each: whose they are, and which one counts where they overlap."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.archives import File
from diet2vec_assets.sources.columns import Column, recognise
from diet2vec_assets.sources.reader import read
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.store.names import is_frame

_DATE = r"(19|20)\d\d[-_.][01]\d([-_.][0-3]\d)?"
# What apps, browsers and dates add to the end of a name. None of it says whose the file is.
IMPERSONAL = re.compile(
    rf"(\.(csv|tsv|txt|parquet|xlsx|zip|gz)| ?\(\d+\)|( -)? copy( \d+)?"
    r"|[-_ ](to|20\d\d[01]\d[0-3]\d)"
    rf"|(^|[-_ ]+)({_DATE}|(food|exercise)[-_ ]?logs?|servings|weights|biometrics"
    r"|(lose[-_ ]?it[-_ ])?export|weekly ?summary ?\d*|daily ?report))+$",
    re.IGNORECASE,
)


def _personal(parts: Iterable[str]) -> list[str]:
    return [name for part in parts if (name := IMPERSONAL.sub("", part))]


def person(file: File) -> str:
    """The id of an export's owner. It depends on the file's own path alone."""
    if is_frame(file.path):
        raise Refusal("Nothing says whose diary this is. Add a user_id column.", file.name)
    parts = _personal(file.inside.parts) or _personal(file.location.parts[1:])[-1:] or ["me"]
    return str(tidy_ids(pl.Series(["/".join(parts)])).item() or "me")


def ids_or_owner(sheet: Sheet, given: Given) -> tuple[dict[str, Column], dict[str, str]]:
    """A source's first columns and constants: ids if someone added them, or else its `person`."""
    if found := recognise(sheet.header, given.settings.columns).get("user_id"):
        return {"user_id": found}, {}
    return {}, {"user_id": person(sheet.file)}


def refuse_identical_exports(sources: list[Source], copies: Mapping[File, File]) -> None:
    """Of two identical files only the shorter name is read, so the other person would vanish."""
    personal = {
        s.sheet.file: s for s in sources if s.table == "entries" and "user_id" in s.constants
    }
    for copy, original in copies.items():
        has_rows = original in personal and len(personal[original].sheet.sample)
        if has_rows and person(original) not in person(copy):
            raise Refusal(
                "Two exports are identical, but named after different people. Delete the copy.",
                f"{original.name} and {copy.name}",
            )


def without_overlaps(sources: list[Source], settings: Settings) -> list[Source]:
    """Take each of a person's days from the export that reaches furthest in time."""
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, source in enumerate(sources):
        if "user_id" in source.constants:
            groups[source.table, source.constants["user_id"]].append(number)
    settled = list(sources)
    for numbers in (numbers for numbers in groups.values() if len(numbers) > 1):
        if len({tuple(_personal(sources[n].sheet.file.location.parts)) for n in numbers}) > 1:
            raise _two_people("are in unrelated folders", sources[numbers[-1]])
        logged = {number: _logged(sources[number], settings) for number in numbers}
        reach = {
            n: (max(days, default=date.min), sources[n].sheet.file.size)
            for n, days in logged.items()
        }
        taken: dict[date, set[str]] = {}
        for number in sorted(numbers, key=reach.__getitem__, reverse=True):
            source, days = sources[number], logged[number]
            repeated = days.keys() & taken.keys()
            agreeing = sum(bool(days[day] & taken[day]) for day in repeated)
            # An export made at noon may share nothing with the day as it ended.
            excused = len(repeated) == 1 and len(days) > 1
            if source.table == "entries" and agreeing < len(repeated) / 2 and not excused:
                raise _two_people("have other foods on the same days", source)
            # A day that was cut in two has most of its foods in one part only.
            again = {day for day in repeated if len(days[day] & taken[day]) >= len(days[day]) / 2}
            settled[number] = replace(source, superseded=frozenset(again))
            taken = days | taken
    return settled


def _two_people(sign: str, source: Source) -> Refusal:
    return Refusal(
        f"Two exports would get the same user id, but they {sign}. "
        "Give each person a file or folder name of their own.",
        source.sheet.name,
    )


def _logged(source: Source, settings: Settings) -> dict[date, set[str]]:
    """The foods of each day. A weigh-in has none."""
    days: dict[date, set[str]] = defaultdict(set)
    for rows, _ in read(source, settings):
        if "date" in rows:
            food = "food_id" if "food_id" in rows else pl.lit("")
            for day, food_id in rows.select("date", food).drop_nulls("date").unique().iter_rows():
                days[day].add(food_id)
    return dict(days)
