"""Decide what every file under a user's paths is, before any of them is read through."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.archives import File, copies, members
from diet2vec_assets.sources.columns import check_mapping, count_known_headers
from diet2vec_assets.sources.dates import A_DATE
from diet2vec_assets.sources.exports import refuse_identical_exports, without_overlaps
from diet2vec_assets.sources.files import open_sheets
from diet2vec_assets.sources.food_ids import without_false_food_ids
from diet2vec_assets.sources.formats import DIARIES, FOOD_TABLES, plain
from diet2vec_assets.sources.mapping import (
    flag,
    refuse_unread_nutrients,
    unmatched,
    with_mapping,
    without_ignored,
)
from diet2vec_assets.sources.paths import find_files
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable


@dataclass(frozen=True)
class Inventory:
    sources: list[Source]
    unrecognised: list[str]
    files: list[File]
    copies: dict[File, File]  # each with its original
    headers: dict[str, tuple[str, ...]]  # by the sheet's name
    unmatched: list[str]  # headers that only the mapping has

    def of(self, table: str) -> list[Source]:
        return [source for source in self.sources if source.table == table]

    def columns(self) -> dict[str, dict[str, str | None]]:
        """For each sheet, what each header was read as."""
        read: dict[str, dict[str, str]] = defaultdict(dict)
        for source in self.sources:
            read[source.sheet.name] = source.read_as() | read[source.sheet.name]
        return {
            name: {header: read[name].get(header) for header in self.headers[name]}
            for name in [*read, *self.unrecognised]
        }

    def warnings(self) -> list[str]:
        """For the terminal, since a file's name may be a person's."""
        return [
            *(f"A copy of another file, so not read again: {file.name}" for file in self.copies),
            *(f"Not a table that diet2vec reads: {name}" for name in self.unrecognised),
            *(f"No file has the header {h!r} that --column gives." for h in self.unmatched),
        ]


def take_inventory(
    paths: Sequence[Path], settings: Settings, skip: Collection[Path] = ()
) -> Inventory:
    mapping = settings.columns
    check_mapping(mapping)
    files = _files(paths, skip)
    repeats = copies(files)
    # A copy is not read for itself, but a format may need it beside another file.
    sheets = [sheet for file in files for sheet in open_sheets(file, mapping)]
    given = Given([without_ignored(sheet, mapping) for sheet in sheets], settings)
    sources: list[Source] = []
    unusable: list[Unusable] = []
    by_path: dict[Path, list[Unusable | None]] = defaultdict(list)
    for sheet in (sheet for sheet in given.sheets if sheet.file not in repeats):
        try:
            sources += _recognise(sheet, given)
            by_path[sheet.file.path].append(None)
        except Refusal as refusal:
            placed = type(refusal)(refusal.cause, refusal.place or sheet.name)
            if not isinstance(placed, Unusable):
                raise placed from None
            unusable.append(placed)
            by_path[sheet.file.path].append(placed)
    # A stray file in a folder is passed over with a warning, but not one that was asked for.
    for path in paths:
        if (faults := by_path[path.resolve()]) and all(faults) and faults[0]:
            raise faults[0]
    if not any(source.table in ("entries", "foods") for source in sources):
        if unusable:
            raise unusable[0]
        cause = "The input is empty: no diary entries or food table were found."
        raise Refusal(cause, ", ".join(map(str, paths)))
    refuse_identical_exports(sources, repeats)
    sources = without_false_food_ids(sources, mapping)
    _refuse_weights_without_servings(sources)
    return Inventory(
        without_overlaps(sources, settings),
        [fault.place for fault in unusable],
        files,
        repeats,
        {sheet.name: sheet.header for sheet in sheets},
        unmatched(mapping, sheets),
    )


def _files(paths: Sequence[Path], skip: Collection[Path]) -> list[File]:
    folders = sorted(path.resolve() for path in paths if path.is_dir())
    return [
        member
        for path in find_files(paths, skip)
        for member in members(File.at(path, next(filter(path.is_relative_to, folders), None)))
    ]


def _recognise(sheet: Sheet, given: Given) -> list[Source]:
    mapping = given.settings.columns
    for recognise in DIARIES if given.has_people_and_days(sheet) else (*DIARIES, *FOOD_TABLES):
        if (found := recognise(sheet, given)) is not None:
            sources = [with_mapping(source, mapping) for source in found]
            break
    else:
        _refuse_missing_header(sheet, given)
        sources = [plain.describe(sheet, given)]
    for source in sources:
        refuse_unread_nutrients(source)
    return sources


def _refuse_missing_header(sheet: Sheet, given: Given) -> None:
    """A diary that has lost its top starts with a date, or with numbers and its sibling's width."""
    if len(sheet.header) < 3 or count_known_headers(sheet.header, given.settings.columns) >= 2:
        return
    siblings = (other for other in given.beside(sheet) if len(other.header) == len(sheet.header))
    data = [A_DATE, *([r"^[\d.,]+\s*$"] if any(map(given.names_foods, siblings)) else [])]
    for header, pattern in product(sheet.header, data):
        if re.search(pattern, header) and (
            not sheet.cells(header).count() or sheet.mostly(header, pattern)
        ):
            raise Refusal("The file starts with a row of data. Add its header row.")


def _refuse_weights_without_servings(sources: list[Source]) -> None:
    """Grams of a food give no nutrients unless its table says what weight they are for."""
    tables = [s for s in sources if s.table == "foods" and "calories" in s.columns]
    if any("serving_g" in table.columns or table.columns["calories"].per_100g for table in tables):
        return
    for diary in (source for source in sources if source.table == "entries"):
        weighed = "grams" in diary.columns and not diary.columns["grams"].loose
        if tables and weighed and not diary.columns.keys() & {"servings", "calories"}:
            header = tables[0].columns["calories"].header
            unit = tables[0].columns["calories"].unit or "kcal"
            raise Refusal(
                "The diary gives grams, but this food table does not say what weight its nutrients "
                f"are for. If it is 100 g, pass `{flag(f'energy_{unit}_per_100g', header)}`; "
                "otherwise add a serving_g column.",
                tables[0].sheet.name,
            )
