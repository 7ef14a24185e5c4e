"""Which headers are read, in any format. A mapping wins, and no nutrient is passed over."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.sources.columns import (
    IGNORED,
    NO_HEADER,
    Column,
    mapped,
    plain_name,
    recognise,
    resembled_nutrient,
    simplified,
    words,
)
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import SCHEMAS, Source, stored_as

AVAILABLE_CARBS = "available_carbs_g"
NUTRIENT_COLUMNS = (*STORED_NUTRIENTS, AVAILABLE_CARBS)
# No format gives these a meaning of its own, so any header for them will do.
SAME_IN_ANY_FORMAT = ("food_name", "time", *NUTRIENT_COLUMNS)


def flag(name: str, header: str) -> str:
    """A mapping as it must be typed."""
    return "--column " + shlex.quote(f"{name.strip()}={header.strip()}")


def without_ignored(sheet: Sheet, mapping: Mapping[str, str]) -> Sheet:
    ignored = {simplified(header) for header, value in mapping.items() if value == IGNORED}
    kept = tuple(header for header in sheet.header if simplified(header) not in ignored)
    return sheet if kept == sheet.header else replace(sheet, header=kept)


def readable(table: str, found: Mapping[str, Column]) -> dict[str, Column]:
    """Those of these columns that the table has."""
    has_nutrients = "calories" in SCHEMAS[table]
    names = (*SCHEMAS[table], *([AVAILABLE_CARBS] if has_nutrients else []))
    return {name: found[name] for name in names if name in found}


def with_mapping(source: Source, mapping: Mapping[str, str]) -> Source:
    """A format's own columns, overruled by the mapping and filled in from the other headers."""
    sheet = source.sheet
    told = readable(source.table, mapped(sheet.header, mapping))
    taken = {column.header for name, column in told.items() if name in NUTRIENT_COLUMNS}
    columns = {name: c for name, c in source.columns.items() if c.header not in taken} | told
    if AVAILABLE_CARBS in told:
        columns.pop("carbs_g", None)
    lacking = {name for name in SAME_IN_ANY_FORMAT if not _has(columns, name)}
    spare = [h for h in _unread(replace(source, columns=columns)) if plain_name(h) in lacking]
    added = readable(source.table, recognise(spare, {}))
    constants = {name: value for name, value in source.constants.items() if name not in told}
    columns = all_per_100g(columns | added) if source.per_100g else columns | added
    return replace(source, columns=columns, constants=constants)


def all_per_100g(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Take every nutrient to be per 100 g, unless its header says that it is per serving."""
    return {
        name: replace(c, per_100g=True) if name in NUTRIENT_COLUMNS and not c.per_serving else c
        for name, c in columns.items()
    }


def _has(columns: Mapping[str, Column], nutrient: str) -> bool:
    return any(stored_as(name) == stored_as(nutrient) for name in columns)


def _unread(source: Source) -> list[str]:
    read = source.read_as()
    return [header for header in source.sheet.header if header not in read]


def refuse_unread_nutrients(source: Source) -> None:
    """A column that looks like a nutrient is never skipped in silence."""
    if "calories" not in SCHEMAS[source.table]:
        return
    doubtful: dict[str, str] = {}  # of several headers, that with the fewest qualifiers
    for header in sorted(_unread(source), key=lambda header: len(words(header).split())):
        nutrient = resembled_nutrient(header)
        if nutrient and not _has(source.columns, nutrient) and source.sheet.is_numeric(header):
            doubtful.setdefault(nutrient, header)
    if doubtful:
        flags = " ".join(
            flag(_with_unit(name, header), header) for name, header in doubtful.items()
        )
        raise Refusal(
            f"These columns look like nutrients, but their headers leave room for doubt. "
            f"To read them, pass `{flags}`. To leave one out, pass "
            f"`{flag(next(iter(doubtful.values())), IGNORED)}`."
        )


def _with_unit(nutrient: str, header: str) -> str:
    """The mapping's name for a nutrient, in the unit that its header seems to have."""
    said = words(header).split()
    if nutrient == "calories":
        in_kj = any(word.endswith(("kj", "joule", "joules")) for word in said)
        return "energy_kj" if in_kj else nutrient
    stem = "salt" if "salt" in said else nutrient.rsplit("_", 1)[0]
    if nutrient == "carbs_g" and any(word.startswith("avail") for word in said):
        stem = "available_carbs"
    usual = "g" if stem == "salt" else nutrient.rsplit("_", 1)[1]
    amounts = " ".join(said).replace("100 g", "").split()
    return f"{stem}_{next((unit for unit in ('mg', 'g') if unit in amounts), usual)}"


def unmatched(mapping: Mapping[str, str], sheets: Iterable[Sheet]) -> list[str]:
    """The headers in the mapping that no file has."""
    present = {simplified(header) for sheet in sheets for header in sheet.header}
    given = (name if value == IGNORED else value for name, value in mapping.items())
    return [h for h in given if h not in NO_HEADER and simplified(h) not in present]
