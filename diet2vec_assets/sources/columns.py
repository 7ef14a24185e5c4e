"""Recognise a column, and its unit, from a header as people write it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.spellings import (
    ANOTHER_MEASURE,
    ASIDES,
    LABELS,
    NUTRIENT_LABELS,
    RESEMBLES,
    Units,
)

# What a mapping may give in place of a header.
NO_HEADER = FROM_FILE_NAME, WHOLE_DAY, IGNORED = "@file", "@day", "@ignore"
LONGEST_HEADER = 99
PER_100G = re.compile(
    r"(per|pro|pour|por)?100(grams?|gr?|ml)(ofediblepart|ediblepart|food)?|per100"
)
PER_SERVING = re.compile(r"per(serving|serve|portion)")


@dataclass(frozen=True)
class Column:
    """Where a plain column's values are, and what converts them to its unit."""

    header: str
    factor: float = 1
    per_100g: bool = False
    per_serving: bool = False
    unit: str = ""  # as cells may repeat it: "12 g"
    units: Units = field(default_factory=dict)  # any that a cell, or `unit_header`, may state
    unit_header: str = ""  # the column that has each row's unit
    loose: bool = False  # an amount such as "2 slices", which may well give no number


class _Match(NamedTuple):
    name: str
    column: Column  # with no header yet
    rank: tuple[int, ...]  # of several headers for one column, the lowest is read
    states_unit: bool = True


def simplified(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[^\w%]|_", "", header.casefold().replace("\u03bc", "u"))


def words(header: str) -> str:
    """A header as lower-case words without accents, however they were joined."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", header))
    apart = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", bare)
    return " ".join(re.findall(r"[^\W\d_]+|\d+|%", apart.casefold()))


def _labels() -> dict[str, _Match]:
    known: dict[str, _Match] = {}
    for name, spellings, units in LABELS:
        for spelling in spellings.split():
            for unit, factor in units.items():
                match = _Match(name, Column("", factor, unit=unit), (len(known),))
                known.setdefault(spelling + unit, match)
    return known


def _any_of(spellings: Iterable[str]) -> str:
    return "|".join(sorted({*spellings}, key=lambda spelling: (-len(spelling), spelling)))


_LABELS = _labels()
_NUTRIENTS = {
    spelling: (name, units, usual)
    for name, spellings, units, usual in NUTRIENT_LABELS
    for spelling in spellings.split()
}
_UNIT = _any_of(unit for _, units, _ in _NUTRIENTS.values() for unit in units)
_ASIDE = _any_of(ASIDES.split())
_NUTRIENT = re.compile(
    rf"(?:{_ASIDE}|(?P<before>{_UNIT})(?:of)?)*?(?P<spelling>{_any_of(_NUTRIENTS)})"
    rf"(?:{_ASIDE}|(?P<after>{_UNIT}))*"
)


def _key(header: str) -> str:
    # "Date (DD/MM/YYYY)" and "Sodium (in mg)" say no more than "Date" and "Sodium (mg)".
    return simplified(re.sub(r"(?i)[(\[][dmyh\W]{5,}[)\]]|\bin\b", "", header))


def _with_basis(column: Column, header: str) -> Column:
    per_100g, per_serving = (bool(p.search(simplified(header))) for p in (PER_100G, PER_SERVING))
    return replace(column, per_100g=per_100g, per_serving=per_serving)


@lru_cache(maxsize=10_000)
def _lookup(header: str) -> _Match | None:
    if len(header) > LONGEST_HEADER:
        return None
    key = PER_SERVING.sub("", _key(header))
    if key in _LABELS:
        return _LABELS[key]
    found = _NUTRIENT.fullmatch(PER_100G.sub("", key))
    if not found or re.search("100gfa(ttyacids)?g?$", key):  # per 100 g of fatty acids, not food
        return None
    name, units, usual = _NUTRIENTS[found["spelling"]]
    stated = found["after"] or found["before"]
    if (unit := stated or usual) not in units:
        return None
    column = _with_basis(Column("", units[unit], unit=unit, units=units), header)
    basis = column.per_100g, column.per_serving
    place = [*_NUTRIENTS].index(found["spelling"])
    asides = len(found[0]) - len(found["spelling"]) - len(stated or "")
    rank = (*basis, units[unit] != 1, "without" in key, asides, place, len(key))
    return _Match(name, column, rank, bool(stated) or found["spelling"] in units.keys() - {name})


def plain_name(header: str) -> str | None:
    return match.name if (match := _lookup(header)) else None


def mapped(headers: Iterable[str], mapping: Mapping[str, str]) -> dict[str, Column]:
    """The columns that `mapping` names among these headers. Of two for one column, the later."""
    present = {simplified(header): header for header in reversed([*headers])}
    found = {}
    for plain, given in mapping.items():
        header = present.get(simplified(given))
        if header and given not in NO_HEADER and (match := _lookup(plain)):
            found[match.name] = _mapped_column(match, header)
    return found


def _mapped_column(match: _Match, header: str) -> Column:
    """A mapping's name settles the unit and the basis. Where it is silent, the header does."""
    column = replace(match.column, header=header)
    if not column.units:
        return column
    stated = [word for word in words(header).split() if word in column.units]
    if not match.states_unit and len(stated) == 1:
        column = replace(column, factor=column.units[stated[0]], unit=stated[0])
    return column if column.per_100g or column.per_serving else _with_basis(column, header)


def recognise(headers: Iterable[str], mapping: Mapping[str, str]) -> dict[str, Column]:
    """The plain columns among these headers. `mapping` gives the header of any other."""
    headers = [*headers]
    told = mapped(headers, mapping)
    taken = {column.header for column in told.values()}
    best: dict[str, tuple[tuple[int, ...], str, Column]] = {}
    for header in headers:
        if header not in taken and (match := _lookup(header)) and match.name not in told:
            ranked = (match.rank, _key(header), replace(match.column, header=header))
            if match.name in best and best[match.name][1] == ranked[1]:
                raise Refusal(f"Two columns hold {match.name}. Remove or rename one of them.")
            if match.name not in best or ranked[:2] < best[match.name][:2]:
                best[match.name] = ranked
    found = {name: column for name, (*_, column) in best.items()} | told
    if "available_carbs_g" in found and "carbs_g" in found:
        del found["carbs_g" if "available_carbs_g" in told else "available_carbs_g"]
    return {name: _with_unit_header(column, headers) for name, column in found.items()}


def _with_unit_header(column: Column, headers: list[str]) -> Column:
    """Such as `sodium_unit`, beside `sodium` or `sodium_value`."""
    wanted = simplified(column.header).removesuffix("value") + "unit"
    beside = (header for header in headers if simplified(header) == wanted)
    return replace(column, unit_header=next(beside, "")) if column.units else column


def names_among(headers: Iterable[str], mapping: Mapping[str, str]) -> set[str]:
    """The plain columns that `recognise` would find, without judging them."""
    headers = [*headers]
    told = mapped(headers, mapping)
    rest = {*headers} - {column.header for column in told.values()}
    return {*told, *filter(None, map(plain_name, rest))}


def resembled_nutrient(header: str) -> str | None:
    """The nutrient that a header may well stand for, though it is not spelled in a known way."""
    spaced = re.sub(r" with(out)? (sugar alcohols?|(dietary )?fib\w+)", "", words(header))
    if re.search(ANOTHER_MEASURE, spaced):
        return None
    return next((name for name, pattern in RESEMBLES.items() if re.search(pattern, spaced)), None)


def count_known_headers(headers: Iterable[str], mapping: Mapping[str, str]) -> int:
    """How many different columns these cells would be the headers of."""
    short = [cell for cell in headers if len(cell) <= LONGEST_HEADER]
    given = {simplified(header) for header in mapping.values() if header not in NO_HEADER}
    told = given & {*map(simplified, short)}
    return len(told | {*filter(None, map(plain_name, short))})


def check_mapping(mapping: Mapping[str, str]) -> None:
    for plain, header in mapping.items():
        if header != IGNORED and not _lookup(plain):
            names = ", ".join(dict.fromkeys(str(row[0]) for row in (*LABELS, *NUTRIENT_LABELS)))
            raise Refusal(f"The column mapping names {plain!r}, which is not one of: {names}.")
