"""A crowd-sourced food database: each catalogue food entered many times, imperfectly."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Flags, Floats
from diet2vec_assets.layout import KCAL_PER_GRAM, NUTRIENTS
from diet2vec_assets.sources.audit import Notes
from diet2vec_assets.sources.demo.sampling import expand
from diet2vec_assets.sources.rules import apply_rules

MICROS = NUTRIENTS[4:]  # all but energy and the macros
QUICK_ADD_NAME = "Quick add calories"
QUICK_ADD_CALORIES = 100.0

# Invented brands: every stem goes with every ending.
BRAND_STEMS = (
    "Brindlewick", "Corvessa", "Dunmarrow", "Elvermoor", "Fennibrook", "Glimmerton", "Hobbleworth",
    "Jorvale", "Kestwick", "Lumbervale", "Marrowfen", "Nettlecombe", "Orlaveen", "Pellowby",
    "Quillamere", "Ruddlestow", "Sorrelby", "Tansywick", "Umberlow", "Vellamont", "Wrenhollow",
    "Yarrowmede", "Zelvano", "Ambrellow",
)  # fmt: skip
BRAND_ENDINGS = ("", "", "", "'s", " Farms", " Kitchen", " Market", " Select")
NOTES = ("generic", "homemade", "regular", "1 serving", "store bought", "my usual")


def make_foods(rng: np.random.Generator, catalogue: pl.DataFrame) -> pl.DataFrame:
    """The variants of each catalogue food, clean one first, and quick add in the last row.

    Beside the plain layout's columns: `food` (the catalogue row), `catalogue_name`, and `size`
    (the variant's serving, in catalogue servings).
    """
    counts = rng.choice([8, 9, 10, 11, 12], len(catalogue), p=[0.55, 0.25, 0.1, 0.05, 0.05])
    food, rank = expand(counts)
    source, messy = catalogue[food], rank > 0
    names = [
        name
        for clean, count in zip(catalogue["food_name"], counts, strict=True)
        for name in name_variants(rng, clean, int(count))
    ]
    grams = source["serving_g"].to_numpy()
    serving_g = _serving_g(rng, grams, messy)
    size = serving_g / grams
    true = {name: source[name].to_numpy() * size for name in NUTRIENTS}
    typed = _rounded(_as_typed(rng, true, messy))
    # A slip that the reader would catch is undone, so that the demo's audit is clean.
    caught = _breaks_a_rule(typed.with_columns(serving_g=serving_g))
    right = _rounded(true)
    variants = pl.DataFrame(
        {
            "food_name": names,
            "serving_g": serving_g,
            "category": source["category"],
            **{name: right[name].zip_with(caught, typed[name]) for name in NUTRIENTS},
            "food": food,
            "catalogue_name": source["food_name"],
            "size": size,
        }
    )
    quick_add = pl.DataFrame({"food_name": [QUICK_ADD_NAME], "calories": [QUICK_ADD_CALORIES]})
    foods = pl.concat([variants, quick_add], how="diagonal")
    # Shuffled, so that an id gives away nothing about which foods are the same.
    return foods.with_columns(food_id=rng.permutation(len(foods)) + 1)


def _serving_g(rng: np.random.Generator, grams: Floats, messy: Flags) -> Floats:
    roll = rng.random(len(grams))
    other = np.maximum((grams * rng.choice([0.5, 0.5, 2.0], len(grams))).round(), 1)
    per_100_g = messy & (roll < 0.12) & (grams >= 10)
    return np.where(per_100_g, 100.0, np.where(messy & (roll > 0.78), other, grams))


def _as_typed(rng: np.random.Generator, true: dict[str, Floats], messy: Flags) -> dict[str, Floats]:
    count = len(messy)
    value: dict[str, Floats] = {n: true[n] * rng.lognormal(0, 0.08 * messy) for n in NUTRIENTS}
    # Another recipe still adds up: its calories follow its macros, and no part exceeds its whole.
    value["calories"] = true["calories"] + sum(
        kcal * (value[name] - true[name]) for name, kcal in KCAL_PER_GRAM.items()
    )
    value["saturated_fat_g"] = np.minimum(value["saturated_fat_g"], value["fat_g"])
    for name in ("fiber_g", "sugar_g"):
        value[name] = np.minimum(value[name], value["carbs_g"])

    macros_only = rng.random(count) < 0.1
    for name in MICROS:
        value[name][messy & (macros_only | (rng.random(count) < 0.06))] = np.nan
    for name in NUTRIENTS:
        slipped_decimal = messy & (rng.random(count) < 0.001)
        value[name] *= np.where(slipped_decimal, rng.choice([0.1, 10.0], count), 1)
    return value


def _rounded(values: dict[str, Floats]) -> pl.DataFrame:
    rounded = {name: values[name].round(1 if name.endswith("_g") else 0) for name in NUTRIENTS}
    return pl.DataFrame(rounded, nan_to_null=True)


def _breaks_a_rule(foods: pl.DataFrame) -> pl.Series:
    notes = Notes(len(foods))
    apply_rules(foods, notes)
    marked = (rows for _, _, rows in notes.marks)
    return foods.with_columns(broken=pl.any_horizontal(False, *marked))["broken"]


def name_variants(rng: np.random.Generator, clean: str, count: int) -> list[str]:
    """`count` different names for a food, the clean one first."""
    names = [clean]
    while len(names) < count:
        name = _mangle(rng, clean)
        if name not in names:
            names.append(name)
    return names


def _mangle(rng: np.random.Generator, name: str) -> str:
    reorder, typo, label, case = rng.random(4)
    if reorder < 0.25:
        name = _reorder(name)
    if typo < 0.15:
        name = _typo(rng, name)
    if label < 0.55:
        brand = _pick(rng, BRAND_STEMS) + _pick(rng, BRAND_ENDINGS)
        name = _pick(rng, (f"{brand} {name}", f"{brand} - {name}", f"{name} ({brand})"))
    elif label < 0.7:
        name = f"{name}, {_pick(rng, NOTES)}"
    if case < 0.25:
        return name.lower()
    if case < 0.5:
        return " ".join(word[:1].upper() + word[1:] for word in name.split())
    return name.upper() if case < 0.55 else name


def _reorder(name: str) -> str:
    """Turn "Milk, 2%" into "2% milk", and "Scrambled eggs" into "Eggs, scrambled"."""
    if ", " in name:
        head, tail = name.split(", ", 1)
        return f"{tail} {head}".capitalize()
    rest, _, last = name.rpartition(" ")
    return f"{last}, {rest}".capitalize() if rest else name


def _typo(rng: np.random.Generator, name: str) -> str:
    """Drop, double or swap a letter, never the first of a word."""
    places = [i for i in range(1, len(name) - 1) if name[i - 1 : i + 2].isalpha()]
    if not places:
        return name
    i = places[rng.integers(len(places))]
    this, following = name[i], name[i + 1]
    slip = _pick(rng, (following, this * 2 + following, following + this))
    return name[:i] + slip + name[i + 2 :]


def _pick(rng: np.random.Generator, choices: tuple[str, ...]) -> str:
    return choices[rng.integers(len(choices))]
