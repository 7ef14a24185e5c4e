"""What a food holds, by its name and nutrients. Features ask here, and keep no lists of words.

A food suits a diet only if every word of its name is known to be safe.
"""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal, TypeAlias, get_args

import polars as pl

from diet2vec_assets.errors import Refusal, check_choice
from diet2vec_assets.foods import energy
from diet2vec_assets.foods.alcohol import mentions_alcohol
from diet2vec_assets.foods.terms import stemmed

Diet: TypeAlias = Literal["vegetarian", "vegan", "pescatarian"]
DIETS: tuple[Diet, ...] = get_args(Diet)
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
MAY_HIDE_ANYTHING = (UNKNOWN, "dish", "meat_dish", "fish_dish", "doubtful")
BABY_FOOD = (
    r"baby ?(food|cereal|water)|water, baby|milk, human|breast ?milk"
    r"|\b(infant|toddler|formula|gerber|similac|enfamil|pediasure)\b"
)
SUPPLEMENT = (
    r"supplement|meal replacement|protein (diet )?(powder|shake|drink|isolate|bar)"
    r"|nutrition(al)? (drink|powder|shake|bar)|high calorie beverage|fluid replacement"
    r"|\b(whey|casein|creatine|collagen|bcaa|ensure|boost|glucerna|slim ?fast|muscle milk"
    r"|multivitamins?|capsules?|instant breakfast|energy drink|red bull|monster)\b"
)
# Logged as part of a recipe, or not to be eaten as they are.
INGREDIENT = (
    r"as an? ingredient|not reconstituted|unprepared|, dry mix$|^yeast|chewing gum"
    r"|\b(rice|pasta|oats|bran|dough)\b.*\buncooked"
    r"|\b(lard|shortening|cornstarch|baking (powder|soda)$)"
    r"|\b(beef|pork|chicken|turkey|lamb|veal|egg|fish|liver)\b.*\braw\b"
    r"|\braw (beef|pork|chicken|turkey|lamb|veal|egg)"
)


def has_alcohol(weight: str) -> pl.Expr:
    """True for an alcoholic food, null for one that may be, and False for one that is safe.

    `weight` is the column of grams.
    """
    unstated = pl.col("alcohol_g").is_null() & (energy.alcohol_energy(weight) > 10)
    # Alcohol also shows as energy that the macronutrients do not account for.
    explained = energy.macro_energy()
    allowed = pl.min_horizontal(explained / 4 + 15, energy.CALORIES / 4).clip(10)
    has_gap = (energy.CALORIES - explained > allowed).fill_null(False)
    in_doubt = mentions_alcohol(pl.col("food_name")) | has_gap
    verdict = pl.when(energy.states_alcohol() | unstated).then(True).when(~in_doubt).then(False)
    return verdict.alias("has_alcohol")


def is_for_everyone(weight: str) -> pl.Expr:
    """False for what may be alcoholic, and for baby food, supplements and bare ingredients."""
    special = pl.col("food_name").str.contains(f"(?i){BABY_FOOD}|{SUPPLEMENT}|{INGREDIENT}")
    return has_alcohol(weight).eq_missing(False) & ~special


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))


def _spelled(names: pl.Series) -> pl.Series:
    """The name "Peas, raw" becomes "<pea><,><raw>", in which a phrase is plain text."""
    tokens = stemmed(pl.lit(names), TOKEN).list.eval("<" + pl.element() + ">")
    return pl.select(tokens.list.join("")).to_series()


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


def _read(foods: pl.DataFrame) -> pl.DataFrame:
    """Each name as `spelled`, with the `kinds` of word in it."""
    terms, spelled = _kinds_of_terms(), _spelled(foods["food_name"])
    marked = spelled.str.replace_many(
        list(terms), [f"{kind} " for kind in terms.values()], leftmost=True
    )
    marked = marked.str.replace_all("<[^>]*(fish|trout|bass|clam)>", "fish_dish ")
    kinds = marked.str.replace_all("<[^>]*>", f"{UNKNOWN} ").str.extract_all(r"\w+")
    return foods.select("calories", "cholesterol_mg", spelled=spelled, kinds=kinds)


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
            hiding = _has(*MAY_HIDE_ANYTHING, *allergen["kinds"].split())
            free &= ~hiding & ~pl.any_horizontal(parts) & ~_only(*HARMLESS)
    return free


def suits(foods: pl.DataFrame, diet: Diet | None = None, avoid: Sequence[str] = ()) -> pl.Series:
    """For each row, with `food_name`, `calories` and `cholesterol_mg`, whether it passes."""
    if diet is not None:
        check_choice("diet", diet, DIETS)
    texts = [avoid] if isinstance(avoid, str) else avoid
    wanted = [part for text in texts for part in text.split(",") if part.strip()]
    terms = _spelled(pl.Series(wanted, dtype=pl.String))
    if "" in terms:
        raise Refusal("Name each food to avoid in words, such as mushrooms.")
    rules = [*map(_free_of, terms), *([_fits(diet)] if diet else [])]
    if not rules:
        return pl.repeat(True, len(foods), eager=True)
    return _read(foods).select(pl.all_horizontal(*rules, pl.col("spelled") != "")).to_series()


def animal_contents(foods: pl.DataFrame) -> pl.DataFrame:
    """`has_meat` and `has_fish`: True if the name says so, False if the food is safe, else null."""
    # A sausage without cholesterol may be made of plants.
    is_animal = pl.col("cholesterol_mg").ne_missing(0)

    def holds(kind: str, diet_without: Diet) -> pl.Expr:
        is_named = _has(kind, f"{kind}_dish") & is_animal
        return pl.when(is_named).then(True).when(_fits(diet_without)).then(False)

    return _read(foods).select(
        has_meat=holds("meat", "pescatarian"), has_fish=holds("fish", "vegetarian")
    )
