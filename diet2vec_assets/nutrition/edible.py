"""Foods that a chart should not offer unasked, and rows that cannot be trusted."""

import polars as pl

from diet2vec_assets.foods.alcohol import mentions_alcohol
from diet2vec_assets.foods.energy import macro_energy, states_alcohol
from diet2vec_assets.nutrition.composition import outweighed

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


def named(pattern: str) -> pl.Expr:
    return pl.col("food_name").str.contains(f"(?i){pattern}")


def for_everyone() -> pl.Expr:
    """False for alcohol, baby food, supplements and bare ingredients."""
    # Alcohol also shows as energy that the macronutrients do not account for.
    unexplained = pl.col("calories") > 1.25 * macro_energy() + 15
    alcohol = states_alcohol() | mentions_alcohol(pl.col("food_name")) | unexplained
    return ~(alcohol | named(f"{BABY_FOOD}|{SUPPLEMENT}|{INGREDIENT}"))


def believable(weight: str) -> pl.Expr:
    """Whether the nutrients agree with each other and with the weight."""
    understated = pl.col("calories") < 0.7 * macro_energy() - 15
    parts = (pl.col("saturated_fat_g") > pl.col("fat_g") + 0.5) | (
        pl.col("fiber_g") > pl.col("carbs_g") + 2
    )
    return ~(understated | outweighed(weight) | parts.fill_null(False))
