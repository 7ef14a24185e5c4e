"""Decide what every file under a user's paths is, before any of them is read through."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.columns import check_mapping
from diet2vec_assets.sources.files import open_sheets
from diet2vec_assets.sources.formats import FORMATS
from diet2vec_assets.sources.paths import find_files, without_copies
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Source


@dataclass(frozen=True)
class Inventory:
    sources: list[Source]
    unrecognised: list[str]

    def of(self, table: str) -> list[Source]:
        return [source for source in self.sources if source.table == table]


def take_inventory(
    paths: Sequence[Path], settings: Settings, skip: Collection[Path] = ()
) -> Inventory:
    check_mapping(settings.columns)
    files = without_copies(find_files(paths, skip))
    sheets = [sheet for file in files for sheet in open_sheets(file, settings.columns)]
    named = {str(path.resolve()) for path in paths}
    sources, unrecognised = [], []
    for sheet in sheets:
        found = _recognise(sheet, sheets, settings)
        if found is not None:
            sources += found
        elif sheet.name in named or len(sheets) == 1:
            raise _not_a_table(sheet)
        else:
            unrecognised.append(sheet.name)
    inventory = Inventory(sources, unrecognised)
    if not inventory.of("entries") and not inventory.of("foods"):
        raise Refusal(
            "The input is empty: no diary entries or food table were found.",
            ", ".join(map(str, paths)),
        )
    return inventory


def _recognise(sheet: Sheet, sheets: list[Sheet], settings: Settings) -> list[Source] | None:
    try:
        for recognise in FORMATS:
            if (found := recognise(sheet, sheets, settings)) is not None:
                return found
    except Refusal as refusal:
        raise Refusal(refusal.cause, refusal.place or sheet.name) from None
    return None


def _not_a_table(sheet: Sheet) -> Refusal:
    if not sheet.header:
        return Refusal("The file is empty.", sheet.name)
    return Refusal(
        "These are not the columns of a diary (user_id, date, meal, food_name) or of a food "
        "table (food_id, food_name). Name yours with `--column food_name=HEADER` and so on.",
        sheet.name,
    )
