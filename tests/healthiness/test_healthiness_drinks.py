import polars as pl
import pytest

from diet2vec_assets.foods.drinks import is_drink
from diet2vec_assets.layout import NUTRIENTS

SCHEMA = dict.fromkeys(["food_name", "category"], pl.String) | dict.fromkeys(
    ["serving_g", *NUTRIENTS], pl.Float64
)


def drinks(*foods):
    return pl.DataFrame(foods, SCHEMA).select(is_drink()).to_series().to_list()


DRINKS = [
    *("Milk, whole", "chocolate milk", "Orange juice, from concentrate", "coffee black"),
    *("Tea with milk and sugar", "Coke Zero 330ml", "Acme - Oat Latte (Grande)", "Yogurt drink"),
    *("Cocoa, dry mix, made with water", "White wine, dry", "ice cream soda", "LEMONADE"),
]
FOODS = [
    *("milk chocolate", "coffee cake", "Cake, coffee", "tuna in water", "water chestnuts"),
    *("Peaches, canned, juice pack", "Yogurt, whole milk", "Oatmeal, made with milk"),
    *("cereal and milk", "fruit cocktail", "red wine vinegar", "watermelon", "steak", "marmalade"),
    *("Milk, dry, not reconstituted", "Coffee, instant, powder", "Milk, condensed", "", None),
]


def test_a_name_is_a_drink_if_that_is_what_it_ends_in():
    names = [*DRINKS, *FOODS]
    found = drinks(*({"food_name": name} for name in names))
    assert [name for name, drink in zip(names, found, strict=True) if drink] == DRINKS
    assert None not in found


@pytest.mark.parametrize(
    ("category", "expected"),
    [
        ("Milk, reduced fat", True),
        ("Citrus juice", True),
        ("Coffee and tea", True),
        ("Sport and energy drinks", True),
        ("non-alcoholic-beverages", True),
        ("Plant-based foods and beverages", False),
        ("Beverages and snacks", False),
        ("Fruits and Fruit Juices", False),
        ("Milk, yogurt and cheese", False),
        ("Milk chocolates", False),
        ("Light", False),
    ],
)
def test_a_category_counts_if_it_holds_only_drinks(category, expected):
    unknown, juice = ({"food_name": name, "category": category} for name in ("Acme", "Pear juice"))
    assert drinks(unknown, juice) == [expected, True]


def test_powders_and_sweets_are_too_rich_to_be_drinks():
    cocoa = {"food_name": "Hot chocolate", "category": "Beverages", "sugar_g": 20}
    sweets = {"food_name": "Gummies, cola", "serving_g": 30, "carbs_g": 23}
    powder, cup = cocoa | {"serving_g": 28}, cocoa | {"serving_g": 250}
    assert drinks(powder, cup, sweets) == [False, True, False]
