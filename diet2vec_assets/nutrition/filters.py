"""Which foods suit a diet. A food passes only if every word of its name is known to be safe."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.terms import stem
from diet2vec_assets.nutrition.choices import DIETS, Diet

ALLERGY_NOTE = (
    "Foods are filtered by name, and a name cannot prove an allergen or ingredient absent. "
    "Check labels and recipes."
)
# Words, commas and pictures of food.
TOKEN = r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)?|,|[\x{1F300}-\x{1FAFF}]"  # noqa: RUF001
UNKNOWN = "unknown"
TRACE_MG_PER_KCAL = 0.02  # of cholesterol, as from the milk powder in bread
VEGETARIAN = ("plant", "mixed", "dairy", "egg", "rich")
FOOD_KINDS = {"vegan": ("plant",), "vegetarian": VEGETARIAN, "pescatarian": (*VEGETARIAN, "fish")}
HARMLESS = ("neutral", "says_vegetarian", "says_vegan")
HAS_CHOLESTEROL = ("dairy", "egg", "rich", "fish")


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))


def _spelled(names: pl.Series) -> pl.Series:
    """ "Peas, raw" becomes "<pea><,><raw>", in which phrases can be found as plain text."""
    tokens = names.fill_null("").str.to_lowercase().str.extract_all(TOKEN)
    return tokens.list.eval("<" + stem(pl.element()) + ">").list.join("")


@cache
def _kinds_of_terms() -> dict[str, str]:
    """Phrases come first, longest first."""
    kinds = {}
    for kind, text in _vocabulary()["words"].items():
        for term in _spelled(pl.Series(text.split())):
            kinds[term] = kind
            if term.count("<") == 2:
                first, second = term.replace("><", "> <").split()
                kinds.setdefault(f"{second}<,>{first}", kind)
    return dict(sorted({**kinds, "<,>": "neutral"}.items(), key=lambda pair: -len(pair[0])))


def _kinds(spelled: pl.Series) -> pl.Series:
    """The kinds of word in each name."""
    terms = _kinds_of_terms()
    marked = spelled.str.replace_many(
        list(terms), [f"{kind} " for kind in terms.values()], leftmost=True
    )
    return marked.str.replace_all("<[^>]*>", f"{UNKNOWN} ").str.extract_all(r"\w+")


def _has(*kinds: str) -> pl.Expr:
    return pl.col("kinds").list.eval(pl.element().is_in(kinds)).list.any()


def _only(*kinds: str) -> pl.Expr:
    return pl.col("kinds").list.eval(pl.element().is_in(kinds)).list.all()


def _fits(diet: Diet) -> pl.Expr:
    foods = FOOD_KINDS[diet]
    says = ("says_vegan",) if diet == "vegan" else ("says_vegan", "says_vegetarian")
    plain = _only(*foods, *HARMLESS) if diet == "vegan" else _only(*foods, *HARMLESS, "vague")
    declared = _has(*says) & _only(*foods, *HARMLESS, "vague", "mixed", "dish")
    # Plants have no cholesterol, so some word of the name must account for it.
    cholesterol = pl.col("cholesterol_mg").fill_null(0)
    explained = cholesterol == 0
    if diet != "vegan":
        trace = cholesterol <= TRACE_MG_PER_KCAL * pl.col("calories").fill_null(0)
        explained |= _has(*HAS_CHOLESTEROL, "says_vegetarian")
        explained |= trace & _has("mixed") & ~_has("vague")
    return ((plain & _has(*foods)) | declared) & explained


def _mentions(term: str) -> pl.Expr:
    """Also inside a longer word: "berry" finds "blueberries"."""
    words = term.replace("<,>", "").strip("<>").split("><")
    return pl.all_horizontal(pl.col("spelled").str.contains(word, literal=True) for word in words)


def _free_of(term: str) -> pl.Expr:
    free = ~_mentions(term)
    for allergen in _vocabulary()["allergens"]:
        if term in _spelled(pl.Series(allergen["names"].split())):
            parts = map(_mentions, _spelled(pl.Series(allergen["parts"].split())))
            hiding = _has(UNKNOWN, "dish", "doubtful", *allergen["kinds"].split())
            free &= ~hiding & ~pl.any_horizontal(parts) & ~_only(*HARMLESS)
    return free


def suits(foods: pl.DataFrame, diet: Diet | None = None, avoid: Sequence[str] = ()) -> pl.Series:
    """For each row, with `food_name`, `calories` and `cholesterol_mg`, whether it passes."""
    if diet is not None and diet not in DIETS:
        raise Refusal(f"There is no diet named {diet!r}. The diets are: {', '.join(DIETS)}.")
    texts = [avoid] if isinstance(avoid, str) else avoid
    wanted = [part for text in texts for part in text.split(",") if part.strip()]
    terms = _spelled(pl.Series(wanted, dtype=pl.String))
    if "" in terms:
        raise Refusal("Name each food to avoid in words, such as mushrooms.")
    rules = [*map(_free_of, terms), *([_fits(diet)] if diet else [])]
    if not rules:
        return pl.repeat(True, len(foods), eager=True)
    spelled = _spelled(foods["food_name"])
    read = foods.select("calories", "cholesterol_mg", spelled=spelled, kinds=_kinds(spelled))
    return read.select(pl.all_horizontal(*rules, pl.col("spelled") != "")).to_series()
