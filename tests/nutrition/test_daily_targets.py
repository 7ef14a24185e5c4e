import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.errors import Refusal
from diet2vec_assets.nutrition.targets import GOALS, Person, daily_targets, shares

MAN = Person("male", 30, 180, 80, "moderate")  # rests at 1780 kcal
WOMAN = Person("female", 40, 165, 60, "sedentary")  # rests at 1270.25 kcal


@pytest.mark.parametrize(
    ("goal", "person", "calories"),
    [("maintain", MAN, 2759), ("lose", MAN, 2259), ("gain", WOMAN, 1924)],
)
def test_energy_is_worked_out(goal, person, calories):
    assert daily_targets(goal, person=person).calories == calories


def test_given_energy_is_used_as_it_is():
    targets = daily_targets("lose", calories=1800, person=MAN)
    assert targets.grams() == {"carbs_g": 202.5, "fat_g": 60, "protein_g": 112.5}
    assert targets.limits() == {"fiber_g": 25.2, "saturated_fat_g": 20, "sodium_mg": 2300}


@given(st.sampled_from(list(GOALS)), st.integers(0, 100))
def test_open_shares_fill_the_rest(goal, protein):
    percents = shares(goal, None, None, protein)
    assert percents[2] == protein
    assert sum(percents) == pytest.approx(100, abs=0.11)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"calories": 1199}, "floor of 1200"),
        ({"goal": "lose", "person": WOMAN}, "1024 kcal a day is below the floor"),
        ({"calories": 1800, "person": Person(age=12)}, "for adults"),
        ({"person": Person("male", 30)}, "--height, --weight"),
        ({"person": Person("male", 30, 1.8, 80)}, "Height in cm"),
        ({"calories": float("nan")}, "Energy"),
        ({"calories": 2000, "carbs": 30, "fat": 30, "protein": 30}, "add up to 90%"),
        ({"calories": 2000, "sodium_mg": -1}, "sodium"),
        ({"calories": 2000, "goal": "bulk"}, "no goal .bulk"),
    ],
)
def test_unsafe_or_unclear_requests_are_refused(request_, words):
    with pytest.raises(Refusal, match=words):
        daily_targets(**request_)


def test_a_child_can_have_a_dietitians_own_targets():
    own = {"carbs": 52, "fat": 32, "protein": 16, "fiber_g": 22, "saturated_fat_g": 18}
    targets = daily_targets(calories=1700, sodium_mg=1800, person=Person(age=12), **own)
    assert (targets.protein_percent, targets.sodium_mg) == (16, 1800)
