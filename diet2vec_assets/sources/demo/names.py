"""The many ways that people write one food's name."""

import numpy as np

# Invented brands: every stem goes with every ending.
BRAND_STEMS = (
    "Brindlewick", "Corvessa", "Dunmarrow", "Elvermoor", "Fennibrook", "Glimmerton", "Hobbleworth",
    "Jorvale", "Kestwick", "Lumbervale", "Marrowfen", "Nettlecombe", "Orlaveen", "Pellowby",
    "Quillamere", "Ruddlestow", "Sorrelby", "Tansywick", "Umberlow", "Vellamont", "Wrenhollow",
    "Yarrowmede", "Zelvano", "Ambrellow",
)  # fmt: skip
BRAND_ENDINGS = ("", "", "", "'s", " Farms", " Kitchen", " Market", " Select")
NOTES = ("generic", "homemade", "regular", "1 serving", "store bought", "my usual")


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
