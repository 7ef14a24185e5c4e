"""Test the rule for what is a drink against USDA's WWEIA categories.

    python benchmarks/drinks.py HOME

The home is built from a table with those categories, such as FNDDS's nutrient values.
"""

import argparse

import polars as pl

from diet2vec_assets.foods.drinks import is_drink
from diet2vec_assets.store.home import Home

WWEIA_DRINKS = (
    r"(?i)(juice|water|drinks|beverages|cocktails)$|^(beer|wine|coffee|tea)$"
    r"|^(formula|milk|flavored milk|human milk|plant-based milk)\b"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    foods = Home(parser.parse_args().home).published()["foods"].scan("foods").collect()
    foods = foods.drop_nulls("category")
    truth = foods["category"].str.contains(WWEIA_DRINKS)
    print(f"{len(foods):,} foods, of which {truth.sum():,} are in a category of drinks")
    unsorted = foods.with_columns(category=pl.lit(None, pl.String))
    for label, rows in {"with categories": foods, "without": unsorted}.items():
        found = rows.select(is_drink()).to_series()
        right = (found & truth).sum()
        print(f"  {label}: precision {right / found.sum():.3f}, recall {right / truth.sum():.3f}")


if __name__ == "__main__":
    main()
