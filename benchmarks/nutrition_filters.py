"""List the foods that pass a diet filter although their category says that they should not.

python benchmarks/nutrition_filters.py FOODS.parquet [CATEGORIES.parquet]

The categories are USDA's (WWEIA or branded), which the filter never sees. They are coarse:
tofu is among "Other Meats". So read the list, and do not only count it.
"""

import sys

import polars as pl

from diet2vec_assets.foods.contents import suits

FLESH = (
    r"(?i)meat|beef|pork|lamb|chicken|turkey|poultry|sausage|frankfurter|bacon|cold cuts|burger"
    r"|fish|seafood|tuna"
)
ANIMAL = rf"{FLESH}|^(cheese|milk,|yogurt|ice cream|eggs?\b|cream|butter|flavored milk|pizza)"

foods = pl.read_parquet(sys.argv[1])
if len(sys.argv) > 2:
    foods = foods.join(pl.read_parquet(sys.argv[2]), on="food_id")
for diet, pattern in (("vegetarian", FLESH), ("vegan", ANIMAL)):
    passed = foods.filter(suits(foods, diet))
    category = pl.col("category")
    suspect = category.str.contains(pattern) & ~category.str.contains("(?i)vegetarian|substitute")
    slipped = passed.filter(suspect)
    print(
        f"{diet}: {len(passed):,} of {len(foods):,} foods pass, {len(slipped):,} of them among "
        f"the {len(foods.filter(suspect)):,} in a suspect category"
    )
    for group, name in slipped.select("category", "food_name").unique().sort(pl.all()).rows():
        print(f"  {group}: {name}")
