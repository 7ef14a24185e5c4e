import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.healthiness.nutrient_score import SCORE_NEEDS, nutrient_score, traffic_lights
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


def test_lights_change_just_above_their_thresholds():
    on = food(fat_g=3, saturated_fat_g=5, sugar_g=None, sodium_mg=600)
    above = food(fat_g=3.1, saturated_fat_g=5.1, sugar_g=0, sodium_mg=601)
    assert on.select(traffic_lights()).row(0) == ("green", "amber", None, "amber")
    assert above.select(traffic_lights()).row(0) == ("amber", "red", "green", "red")


def test_large_portions_and_drinks_have_their_own_limits():
    assert food(serving_g=400, fat_g=22).select(traffic_lights())["fat_light"].item() == "red"
    cola = food(sugar_g=12)
    assert cola.select(traffic_lights())["sugars_light"].item() == "amber"
    assert cola.select(traffic_lights(pl.lit(True)))["sugars_light"].item() == "red"
