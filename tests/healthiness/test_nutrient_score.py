import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.foods.drinks import is_pure_juice
from diet2vec_assets.foods.nutrient_score import (
    SCORE_NEEDS,
    is_less_healthy,
    nutrient_score,
    traffic_lights,
)
from diet2vec_assets.layout import NUTRIENTS


def food(**amounts):
    row = dict.fromkeys(NUTRIENTS, 0.0) | {"serving_g": 100.0} | amounts
    return pl.DataFrame([row], schema=dict.fromkeys(row, pl.Float64))


def score(**amounts):
    return food(**amounts).select(nutrient_score()).item()


def test_points_are_those_of_the_uk_model():
    # 1 for 459 kJ, 1 for saturates, 2 for sugars, less 4 for protein.
    yogurt = {"calories": 109.7, "saturated_fat_g": 1.8, "sugar_g": 13.4, "protein_g": 6.5}
    assert score(**yogurt, sodium_mg=0.1, fiber_g=0.6) == 70 - 2 * 0
    # 2 + 6 + 4 is over 10, so the protein does not count.
    ice_cream = {"calories": 177, "saturated_fat_g": 6.1, "sugar_g": 18.7, "protein_g": 3.6}
    assert score(**ice_cream, sodium_mg=60) == 70 - 2 * 12


def test_a_sweet_drink_takes_nutri_scores_steps():
    assert score() == 70
    assert score(calories=42, sugar_g=10.6) == 70 - 2 * (6 + 8)
    assert score(calories=52, sugar_g=10.4, fiber_g=2.4) == 70 - 2 * (2 - 2)  # an apple


@pytest.mark.parametrize("nutrient", SCORE_NEEDS)
def test_an_unknown_nutrient_gives_no_score(nutrient):
    assert score(**{nutrient: None}) is None


def test_a_serving_of_unknown_weight_is_judged_per_200_kcal():
    assert score(serving_g=None, calories=100, sugar_g=10) == score(calories=200, sugar_g=20)
    assert score(serving_g=None, calories=0) is None


@given(st.lists(st.integers(0, 100), min_size=6, max_size=6), st.sampled_from([0.25, 0.5, 3]))
def test_the_score_ignores_the_size_of_the_serving(amounts, size):
    amounts = dict(zip(SCORE_NEEDS, amounts, strict=True)) | {"serving_g": 100}
    assert score(**amounts) == score(**{name: size * value for name, value in amounts.items()})


@pytest.mark.parametrize(
    ("drink", "amounts", "verdict"),
    [
        (False, {"sugar_g": 18}, False),  # 3 points
        (False, {"sugar_g": 18.1}, True),  # 4
        (True, {"calories": 18, "sugar_g": 4.5}, False),  # 0
        (True, {"calories": 18, "sugar_g": 4.6}, True),  # 1
        (True, {"calories": 1}, False),  # black coffee
        (True, {"calories": 34, "sugar_g": 5.1, "protein_g": 3.4}, False),  # skimmed milk: -1
        (True, {"calories": 80, "sugar_g": 10, "saturated_fat_g": 1.2, "protein_g": 3.3}, True),
        (False, {"calories": 60, "sugar_g": 13}, False),  # a jelly: 2, though it is watery
        (True, {"calories": 2, "sodium_mg": 40, "serving_g": None}, None),  # a can of diet cola
        (True, {"sugar_g": None}, None),
    ],
)
def test_a_drink_is_less_healthy_from_one_point_and_a_food_from_four(drink, amounts, verdict):
    assert food(**amounts).select(is_less_healthy(pl.lit(drink), pl.lit(False))).item() is verdict


@pytest.mark.parametrize(
    ("name", "verdict"), [("Apple juice, 100%", False), ("Apple juice drink", True), ("Cola", True)]
)
def test_juice_earns_the_points_for_fruit(name, verdict):
    drink = food(calories=46, sugar_g=9.6).with_columns(food_name=pl.lit(name), drink=True)
    assert drink.select(is_less_healthy(pl.col("drink"), is_pure_juice())).item() is verdict


@pytest.mark.parametrize(
    ("drink", "light", "green", "red", "portion"),
    [
        (False, "fat", 3, 17.5, 21),
        (False, "saturates", 1.5, 5, 6),
        (False, "sugars", 5, 22.5, 27),
        (False, "salt", 0.3, 1.5, 1.8),
        (True, "fat", 1.5, 8.75, 10.5),
        (True, "saturates", 0.75, 2.5, 3),
        (True, "sugars", 2.5, 11.25, 13.5),
        (True, "salt", 0.3, 0.75, 0.9),
    ],
)
def test_lights_change_just_above_the_published_grams(drink, light, green, red, portion):
    column = {"fat": "fat_g", "saturates": "saturated_fat_g", "sugars": "sugar_g"}.get(light)

    def colour(grams, serving_g=100):
        amount = {column: grams} if column else {"sodium_mg": grams * 1000 / 2.5}
        rows = food(serving_g=serving_g, **amount).cast(pl.Float32)
        return rows.select(traffic_lights(pl.lit(drink)))[f"{light}_light"].item()

    assert [colour(green), colour(green + 0.01)] == ["green", "amber"]
    assert [colour(red), colour(red + 0.01)] == ["amber", "red"]
    assert [colour(portion, 200), colour(portion + 0.01, 200)] == ["amber", "red"]
    assert colour(portion + 0.01, 150) == ("amber" if drink else "red")
    assert colour(green, None) is None
