from importlib.resources import files

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.foods.contents import animal_contents, has_alcohol, is_for_everyone, suits
from diet2vec_assets.foods.portions import written

DIETS = ("vegan", "vegetarian", "pescatarian")


def passing(names, diet=None, avoid=(), cholesterol=None):
    foods = pl.DataFrame({"food_name": names}).with_columns(
        calories=150.0, cholesterol_mg=pl.lit(cholesterol, pl.Float64)
    )
    return foods.filter(suits(foods, diet, avoid))["food_name"].to_list()


@pytest.mark.parametrize(
    ("strictest", "names"),
    [
        ("vegan", ["PEANUT BUTTER", "Milk, soy", "Jalapeños", "Kidney beans", "Vegan chili"]),
        ("vegetarian", ["Egg, fried", "Honey", "Bread", "Peas, fat added", "Lasagna, meatless"]),
        ("pescatarian", ["Baked salmon", "Tuna salad", "Rice with shrimp"]),
        (None, ["Refried beans", "Caesar salad", "Gelatin", "Vegetable soup", "Marshmallows"]),
        (None, ["Fried rice", "Egg roll", "Kidney", "Sweet breads", "Burrito, not vegetarian"]),
        (None, ["Arroz con pollo", "Rice 鶏肉", "Rice 🍗", "Original", "123", None]),
    ],
)
def test_a_name_passes_from_its_strictest_diet_on(strictest, names):
    allowed = DIETS[DIETS.index(strictest) :] if strictest else ()
    for diet in DIETS:
        assert passing(names, diet) == (names if diet in allowed else []), diet


def test_cholesterol_must_be_explained_by_the_name():
    names = ["Pinto beans, fat added", "Rice", "Bread", "Rice with cheese"]
    assert passing(names, "vegetarian", cholesterol=2) == ["Bread", "Rice with cheese"]
    assert passing(names, "vegetarian", cholesterol=30) == ["Rice with cheese"]
    assert passing(["Rice", "Vegan chili"], "vegan", cholesterol=1) == []


def test_the_demo_catalogue_agrees_even_without_its_cholesterol():
    source = files("diet2vec_assets.sources.demo") / "catalogue.csv"
    foods = pl.read_csv(source.read_bytes(), comment_prefix="#", infer_schema_length=None)
    origins = ["plant", "animal_product", "fish"]
    for count, diet in enumerate(DIETS, 1):
        fitting = set(foods.filter(pl.col("origin").is_in(origins[:count]))["food_name"])
        passed = set(passing(foods["food_name"], diet))
        assert passed <= fitting
        assert len(passed) > len(fitting) / 2


@given(
    st.lists(st.sampled_from(["rice", "soy", "sauce", "vegan", "cheese", "no", ","]), max_size=4),
    st.sampled_from(["chicken", "lard", "jamón", "xyzzy"]),
    st.integers(0, 4),
)
def test_one_word_that_is_not_known_safe_keeps_a_food_out(words, word, place):
    name = " ".join([*words[:place], word, *words[place:]])
    assert not any(passing([name], diet) for diet in DIETS)


def test_foods_to_avoid_are_found_in_any_form():
    names = ["Blueberries", "Soup, MUSHROOM", "Crème brûlée", "Butter, peanut", "Butter"]
    assert passing(names, avoid=["berry, mushrooms", "creme", "peanut butter"]) == ["Butter"]


def test_an_allergen_also_leaves_out_what_may_hide_it():
    names = ["Cheddar", "Pancakes", "Beef stroganoff", "Cashews", "Granola", "Grilled chicken"]
    assert passing(names, avoid=["dairy"]) == ["Cashews", "Grilled chicken"]
    assert passing(names[:1] + names[2:], avoid=["nuts"]) == ["Cheddar", "Grilled chicken"]


def test_alcohol_baby_food_and_supplements_are_not_for_everyone():
    names = ["Root beer", "Red wine", "Pears, baby food", "Whey protein", "Baby spinach", "Gibson"]
    foods = pl.DataFrame({"food_name": names, "calories": [80.0] * 5 + [200.0]})
    foods = foods.with_columns(fat_g=0.0, carbs_g=20.0, protein_g=0.0, alcohol_g=0.0, grams=200.0)
    stated = foods.head(1).with_columns(food_name=pl.lit("Eggnog"), alcohol_g=2.0)
    foods = pl.concat([foods, stated])
    assert foods.filter(is_for_everyone("grams"))["food_name"].to_list() == [
        "Root beer",
        "Baby spinach",
    ]


@pytest.mark.parametrize(
    ("name", "cholesterol", "meat", "fish"),
    [
        ("Collards, cooked with butter", 5, False, False),
        ("Graham crackers", None, False, False),
        ("Veggie sausage", None, False, False),
        ("Beans with lard", 5, True, None),
        ("Cheeseburger", None, True, None),
        ("Sausage", 0, None, None),
        ("Vegetable soup", 0, None, None),
        ("Baked salmon", 60, False, True),
        ("Monkfish", 30, None, True),
    ],
)
def test_meat_and_fish_are_named_absent_or_in_doubt(name, cholesterol, meat, fish):
    foods = pl.DataFrame({"food_name": name, "calories": 150.0})
    foods = foods.with_columns(cholesterol_mg=pl.lit(cholesterol, pl.Float64))
    assert animal_contents(foods).row(0) == (meat, fish)
    assert suits(foods, "vegetarian").item() == (meat is fish is False)


@pytest.mark.parametrize(
    ("name", "calories", "carbs", "verdict"),
    [
        ("Red wine", 125, 4, True),
        ("Red wine", None, None, None),
        ("Rum cake", 120, 30, None),
        ("Whiskey and ginger ale", 120, 30, None),
        ("House special", 200, 10, None),
        ("Ginger ale", 120, 30, False),
        ("Toast", None, None, False),
    ],
)
def test_alcohol_is_certain_absent_or_in_doubt(name, calories, carbs, verdict):
    figures = {"calories": calories, "carbs_g": carbs, "fat_g": 0, "protein_g": 0, "grams": 150}
    foods = pl.DataFrame(figures | {"alcohol_g": None}).cast(pl.Float64)
    assert foods.with_columns(food_name=pl.lit(name)).select(has_alcohol("grams")).item() is verdict


def test_a_portion_is_written_as_a_weight_or_else_in_servings():
    portions = [(1234.4, 2), (0.25, 1), (None, 1), (0, 1.3333), (None, None)]
    texts = ["1,234 g", "0.25 g", "1 serving", "1.33 servings", "as logged"]
    assert [written(*portion) for portion in portions] == texts
