"""Recognise a column, and its unit, from a header as people write it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS

KJ_PER_KCAL = 4.184
SODIUM_MG_PER_SALT_G = 400
KG_PER_POUND = 0.45359237

_IN_GRAMS = {"g": 1, "gm": 1, "gram": 1, "grams": 1, "mg": 1e-3, "mcg": 1e-6, "ug": 1e-6}
GRAMS = {"": 1, **_IN_GRAMS}
MILLIGRAMS = {"": 1} | {unit: 1000 * grams for unit, grams in _IN_GRAMS.items()}
ENERGY = {"": 1, "kcal": 1, "cal": 1, "calories": 1, "kj": 1 / KJ_PER_KCAL}
PORTION = {"g": 1, "gm": 1, "gram": 1, "grams": 1, "kg": 1000, "oz": 28.349523125}
BODY = {"kg": 1, "lb": KG_PER_POUND, "lbs": KG_PER_POUND, "pounds": KG_PER_POUND}
NO_UNIT = {"": 1}
HELPERS = ("alcohol_g", "available_carbs_g")

# Plain name, its spellings from the most to the least certain, and the factor of each unit.
SPELLINGS: list[tuple[str, str, Mapping[str, float]]] = [
    ("user_id", "userid user participantid participant personid subjectid clientid", NO_UNIT),
    ("date", "date logdate entrydate datetime timestamp loggedat", NO_UNIT),
    ("day", "day daynumber recallday", NO_UNIT),
    ("meal", "meal mealname mealtype", NO_UNIT),
    ("occasion", "occasion eatingoccasion", NO_UNIT),
    ("time", "time mealtime timeofday", NO_UNIT),
    ("food_id", "foodid foodcode", NO_UNIT),
    ("food_name", "foodname food fooddescription fooditem item name description", NO_UNIT),
    ("category", "category foodcategory foodgroup", NO_UNIT),
    ("servings", "servings numberofservings", NO_UNIT),
    ("grams", "grams", {"": 1, "g": 1}),
    ("serving_g", "serving servingsize servingweight", PORTION),
    ("weight_kg", "weight bodyweight", BODY),
    ("grams", "weight amount portion quantity", PORTION),
    ("calories", "calories energy kcal calorie", ENERGY),
    ("calories", "kj kilojoules", {"": 1 / KJ_PER_KCAL}),
    ("fat_g", "fat totalfat fats fattotal", GRAMS),
    ("carbs_g", "carbs carbohydrate carbohydrates carb totalcarbohydrate totalcarbs", GRAMS),
    ("protein_g", "protein proteins", GRAMS),
    ("saturated_fat_g", "saturatedfat saturates saturated satfat ofwhichsaturates", GRAMS),
    ("cholesterol_mg", "cholesterol", MILLIGRAMS),
    ("sodium_mg", "sodium", MILLIGRAMS),
    ("sodium_mg", "salt", {unit: SODIUM_MG_PER_SALT_G * grams for unit, grams in GRAMS.items()}),
    ("fiber_g", "fiber fibre dietaryfiber dietaryfibre", GRAMS),
    ("sugar_g", "sugar sugars totalsugars totalsugar ofwhichsugars", GRAMS),
    # These two only help to read the others.
    ("alcohol_g", "alcohol", GRAMS),
    ("available_carbs_g", "availablecarbohydrate availablecarbs carbohydrateavailable", GRAMS),
]


@dataclass(frozen=True)
class Column:
    """Where a plain column's values are, and what converts them to its unit."""

    header: str
    factor: float = 1
    per_100g: bool = False
    unit: str = ""  # as cells may repeat it: "12 g"


def _known_headers() -> dict[str, tuple[str, float, str, int]]:
    known: dict[str, tuple[str, float, str, int]] = {}
    for name, spellings, units in SPELLINGS:
        usual = next((unit for unit, factor in units.items() if unit and factor == 1), "")
        for spelling in spellings.split():
            for unit, factor in units.items():
                known.setdefault(spelling + unit, (name, factor, unit or usual, len(known)))
    return known


KNOWN_HEADERS = _known_headers()


def simplified(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[^\w%]|_", "", header.casefold().replace("\u03bc", "u"))


def _lookup(header: str) -> tuple[str, Column, int] | None:
    # "Date (DD/MM/YYYY)" and "Sodium (in mg)" say no more than "Date" and "Sodium (mg)".
    key = simplified(re.sub(r"(?i)[(\[][dmyh\W]{5,}[)\]]|\bin\b|per[\s_]serving", "", header))
    key, per_100g = re.subn(r"(per)?100g", "", key)
    if key not in KNOWN_HEADERS:
        return None
    name, factor, unit, rank = KNOWN_HEADERS[key]
    if per_100g and name not in (*NUTRIENTS, *HELPERS):
        return None
    return name, Column(header, factor, bool(per_100g), unit), rank + 10_000 * per_100g


def recognise(headers: Iterable[str], mapping: Mapping[str, str]) -> dict[str, Column]:
    """The plain columns among these headers. `mapping` gives the header of any other."""
    meant = {simplified(header): plain for plain, header in mapping.items()}
    best: dict[str, tuple[int, Column]] = {}
    for header in headers:
        plain = meant.get(simplified(header))
        if found := _lookup(plain or header):
            name, column, rank = found
            rank = -1 if plain else rank
            if name in best and best[name][0] == rank:
                raise Refusal(f"Two columns hold {name}. Remove or rename one of them.")
            if name not in best or rank < best[name][0]:
                best[name] = (rank, Column(header, column.factor, column.per_100g, column.unit))
    return {name: column for name, (_, column) in best.items()}


def familiarity(headers: Iterable[str], mapping: Mapping[str, str]) -> int:
    """How many different columns these cells would be the headers of."""
    short = [cell for cell in headers if len(cell) < 99]
    mapped = {*map(simplified, mapping.values())} & {*map(simplified, short)}
    return len(mapped | {found[0] for found in map(_lookup, short) if found})


def check_mapping(mapping: Mapping[str, str]) -> None:
    for plain in mapping:
        if not _lookup(plain):
            names = ", ".join(dict.fromkeys(name for name, _, _ in SPELLINGS))
            raise Refusal(f"The column mapping names {plain!r}, which is not one of: {names}.")
