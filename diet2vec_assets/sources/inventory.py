"""Decide what every file under a user's paths is, before any of them is read through."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.archives import File, copies, members
from diet2vec_assets.sources.columns import check_mapping
from diet2vec_assets.sources.exports import without_overlaps
from diet2vec_assets.sources.files import open_sheets
from diet2vec_assets.sources.formats import FORMATS
from diet2vec_assets.sources.paths import find_files
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable


@dataclass(frozen=True)
class Inventory:
    sources: list[Source]
    unrecognised: list[str]
    copies: list[str] = field(default_factory=list)

    def of(self, table: str) -> list[Source]:
        return [source for source in self.sources if source.table == table]


def take_inventory(
    paths: Sequence[Path], settings: Settings, skip: Collection[Path] = ()
) -> Inventory:
    check_mapping(settings.columns)
    files = _files(paths, skip)
    repeats = copies(files)
    # A copy is not read for itself, but a format may need it beside another file.
    given = Given([s for file in files for s in open_sheets(file, settings.columns)], settings)
    sources: list[Source] = []
    unusable: list[Unusable] = []
    by_path: dict[Path, list[Unusable | None]] = defaultdict(list)
    for sheet in (sheet for sheet in given.sheets if sheet.file not in repeats):
        try:
            sources += _recognise(sheet, given)
            by_path[sheet.file.path].append(None)
        except Unusable as fault:
            unusable.append(fault)
            by_path[sheet.file.path].append(fault)
    # A stray file in a folder is passed over with a warning, but not one that was asked for.
    for path in paths:
        if (faults := by_path[path.resolve()]) and all(faults) and faults[0]:
            raise faults[0]
    if not any(source.table in ("entries", "foods") for source in sources):
        if unusable:
            raise unusable[0]
        raise Refusal(
            "The input is empty: no diary entries or food table were found.",
            ", ".join(map(str, paths)),
        )
    return Inventory(
        without_overlaps(sources, settings),
        [fault.place for fault in unusable],
        sorted(file.name for file in repeats),
    )


def _files(paths: Sequence[Path], skip: Collection[Path]) -> list[File]:
    folders = sorted(path.resolve() for path in paths if path.is_dir())
    return [
        member
        for path in find_files(paths, skip)
        for member in members(File.at(path, next(filter(path.is_relative_to, folders), None)))
    ]


def _recognise(sheet: Sheet, given: Given) -> list[Source]:
    try:
        for recognise in FORMATS:
            if (found := recognise(sheet, given)) is not None:
                return found
    except Refusal as refusal:
        raise type(refusal)(refusal.cause, refusal.place or sheet.name) from None
    if not sheet.header:
        raise Unusable("The file is empty.", sheet.name)
    raise Unusable(
        "These are not the columns of a diary (user_id, date, meal, food_name) or of a food "
        "table (food_id, food_name). Name yours with `--column food_name=HEADER` and so on.",
        sheet.name,
    )
