import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from diet2vec_assets.advice.copies import with_originals
from diet2vec_assets.advice.evaluation import ease, recall
from diet2vec_assets.advice.goals import parse_goal
from diet2vec_assets.advice.names import NameMatcher, with_terms
from diet2vec_assets.advice.tastes import Tastes, daily_rates

NAMES = ["Apple juice", "Apple, raw", "Pie, apple", "Hot dog", "Tomato catsup", "Cake", "Cola"]


@pytest.fixture(scope="module")
def matcher():
    return NameMatcher(with_terms(pl.DataFrame({"food_name": NAMES, "people": 1})))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("apples", 1), ("aplpe pie", 2), ("hotdog", 3), ("ketchup", 4), ("coke", 6)],
)
def test_the_best_match_comes_first(matcher, typed, meant):
    assert matcher.ranked(typed)["food_name"][0] == NAMES[meant]


@given(st.text(max_size=30))
def test_any_text_can_be_searched_for(matcher, text):
    assert matcher.ranked(text)["cover"].is_between(0, 1).all()


def test_brands_and_typos_make_copies_but_qualifiers_do_not():
    plain = [f"{letter * 3}food" for letter in "abcdefghijkl"]
    names = [*plain, *(f"{kind} {name}" for kind in ("Acme", "Light") for name in plain), "aaafod"]
    kinds = np.arange(len(names)) % len(plain)
    people = [50] * len(plain) + [1] * (len(names) - len(plain))
    foods = with_terms(pl.DataFrame({"food_name": names, "word": kinds, "people": people}))
    originals = with_originals(foods, np.eye(len(plain))[kinds])["original"].to_list()
    assert originals == [*range(12), *range(12), *range(24, 36), 0]


def test_a_goal_is_not_met_by_a_smaller_portion_or_an_unknown_amount():
    swaps = pl.DataFrame({"sodium_mg": [100, 200, None, 390], "grams": [100, 50, 100, 100]})
    swaps = swaps.with_columns(for_sodium_mg=400, for_grams=100, calories=200, for_calories=200)
    assert swaps.filter(parse_goal("Low salt").is_met())["sodium_mg"].to_list() == [100]


def test_tastes_find_a_food_that_like_people_eat_on_other_days():
    rng = np.random.default_rng(0)
    rows = [
        (person, day, 2 * person + day, int(food))
        for person in range(400)
        for day in range(2)
        for food in 5 * (person % 2) + rng.choice(5, 2, replace=False)
    ]
    items = pl.DataFrame(rows, ["person", "dated", "meal", "food"], orient="row")
    tastes = Tastes.train(items, np.arange(10))
    newcomer = pl.DataFrame({"person": [0, 0], "dated": 0, "food": [5, 6]})
    expected = tastes.predict(daily_rates(newcomer, "person", (1, 10)))[0]
    assert expected[7:].min() > 0.3 > 0.1 > expected[:5].max()


def test_recall_counts_the_top_ten():
    eaten = np.zeros((2, 20), bool)
    eaten[0, [0, 9, 10, 19]] = True
    assert recall(np.tile(np.arange(20.0), (2, 1)), eaten) == pytest.approx(
        [0.5, np.nan], nan_ok=True
    )


def test_ease_is_a_ridge_regression_of_each_food_on_the_others():
    eats = (np.random.default_rng(0).random((40, 5)) < 0.4).astype(np.float32)
    others = eats[:, 1:]
    ridge = np.linalg.solve(others.T @ others + 3 * np.eye(4), others.T @ eats[:, 0])
    assert ease(sparse.csr_array(eats), 3)[:, 0] == pytest.approx([0, *ridge], abs=1e-4)


def test_the_evaluations_run_on_the_demo(build, home):
    builds = build(home, "swap_scores", "recommend_scores").builds
    assert builds["swap_scores"].report.figures["share_in_own_group"] > 0.5
    assert builds["swap_scores"].report.figures["share_of_foods_with_varied_swaps"] == 1
    scores = builds["recommend_scores"].read("recommend_scores").filter(foods="all")
    found = dict(scores.select("method", "recall").rows())
    assert found.keys() == {"diet2vec", "popularity", "personal frequency", "EASE"}
    assert found["diet2vec"] > 1.5 * found["popularity"]
