"""What a long diary never holds, advice does not offer: no chicken for a vegetarian."""

from functools import cache

import polars as pl

LEAST_DAYS, LEAST_ENTRIES = 7, 50
STRAY_SHARE = 0.004  # of entries, for the odd mistake in logging
# Model-written lists. They only steer suggestions, and prove nothing about a food.
MEAT = (
    "bacon barbacoa beef birria bologna bolognese brisket bulgogi burger carne carnitas chicken "
    "chorizo dog duck frankfurter gelatin gravy gyro ham jerky kebab keema kofta lamb lard liver "
    "meat meatball meatloaf mince mutton pastor pastrami pepperoni pho pollo pork prosciutto rib "
    "salami sausage shawarma sirloin steak turkey veal venison wing"
)
FISH = (
    "anchovy anchovies bass calamari ceviche clam cod crab fish haddock halibut herring lobster "
    "mackerel mussel oyster prawn salmon sardine sashimi scallop seafood shrimp squid sushi "
    "tilapia trout tuna"
)
KINDS = ("has_meat", "has_fish", "has_cholesterol")


@cache
def kinds() -> list[pl.Expr]:
    """A sausage without cholesterol is made of plants."""
    animal = pl.col("cholesterol_mg") > 0

    def named(terms: str) -> pl.Expr:
        pattern = rf"(?-u)({terms.replace(' ', '|')})s?\b"
        return pl.col("food_name").str.to_lowercase().str.contains(pattern) & animal.fill_null(True)

    flags = (named(MEAT), named(FISH), animal)
    return [flag.fill_null(False).alias(kind) for kind, flag in zip(KINDS, flags, strict=True)]


def avoided(foods: pl.DataFrame, days: int) -> list[str]:
    """The KINDS that a person does without, from their foods and the `times` they had each."""
    entries = foods["times"].sum()
    if days < LEAST_DAYS or entries < LEAST_ENTRIES:
        return []
    return [
        k for k in KINDS if foods["times"].filter(foods[k]).sum() <= STRAY_SHARE * float(entries)
    ]
