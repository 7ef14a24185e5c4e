"""Shares of energy, against figures worked out by hand."""

import diaries
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.diary.people import diets_with_words
from diet2vec_assets.foods import energy
from diet2vec_assets.foods.contents import has_alcohol
from diet2vec_assets.layout import RATIOS
from diet2vec_assets.nutrition import Chart
from diet2vec_assets.nutrition.targets import daily_targets
from diet2vec_assets.report import levels
from diet2vec_assets.sources.demo.menu import read_catalogue
from diet2vec_assets.store.home import Home

FIGURES = ("serving_g", "calories", "fat_g", "carbs_g", "protein_g", "alcohol_g")
SCHEMA = {"food_name": pl.String, **dict.fromkeys(FIGURES, pl.Float64)}
UNKNOWN = (None,) * 4


def foods(*rows):
    return pl.DataFrame(rows, SCHEMA, orient="row")


def shares(*row):
    return foods(row).select(energy.shares(energy.parts("serving_g"))).row(0)


@pytest.mark.parametrize(
    ("food", "expected"),
    [
        (("Beer", 355, 154, 0, 12, 2, 14), (0, 48 / 154, 8 / 154, 98 / 154)),
        (("Beer", 355, 154, 0, 12, 2, None), (0, 48 / 154, 8 / 154, 98 / 154)),
        (("Pivo", None, 154, 0, 12, 2, None), (0, 48 / 154, 8 / 154, 98 / 154)),
        (("Vodka and ginger ale", None, 97, 0, 0, 0, None), (0, 0, 0, 1)),
        (("Beer", 355, 80, 0, 12, 2, 0), (0, 48 / 56, 8 / 56, 0)),
        (("Crackers, rounded", 15, 70, 2, 10, 1, None), (18 / 62, 40 / 62, 4 / 62, 0)),
        (("Bran", 100, 216, 4, 64, 16, None), (36 / 356, 256 / 356, 64 / 356, 0)),
        (("Toast", None, None, 2, 20, 3, None), (18 / 110, 80 / 110, 12 / 110, 0)),
        (("Quick add", None, 500, 0, 0, 0, None), UNKNOWN),
        (("Beer battered cod", 200, 450, 0, 0, 0, None), UNKNOWN),
        (("Red wine vinegar", 15, 3, 0, 0, 0, None), UNKNOWN),
        (("Pizza, carbs only", None, 400, 0, 36, 0, None), UNKNOWN),
        (("Butter, no fat entered", 100, 717, 0, 0.1, 0.9, None), UNKNOWN),
        (("Wine", 150, 125, None, 4, 0, None), UNKNOWN),
        (("Wine", 150, None, 0, 4, 0, None), UNKNOWN),
        (("Water", 250, 0, 0, 0, 0, None), UNKNOWN),
    ],
)
def test_the_shares_of_a_food(food, expected):
    assert shares(*food) == pytest.approx(expected)


amounts = st.none() | st.integers(0, 900)


@given(st.sampled_from(["Beer", "Bread", None]), st.tuples(*[amounts] * len(FIGURES)))
def test_shares_are_all_unknown_or_add_up_to_one(name, figures):
    found = shares(name, *figures)
    assert found == UNKNOWN or (min(found) >= 0 and sum(found) == pytest.approx(1))


def test_hidden_alcohol_is_found_again_in_the_demos_catalogue():
    catalogue = read_catalogue()
    hidden = catalogue.with_columns(alcohol_g=pl.lit(None, pl.Float64))
    found = hidden.select(energy.alcohol_energy("serving_g") / 7).to_series()
    assert catalogue["alcohol_g"].sum() > 100
    assert found.to_list() == pytest.approx(catalogue["alcohol_g"].to_list(), abs=0.2)


def test_advice_counts_stated_alcohol_but_not_a_trace():
    rows = foods(
        ("Eggnog", 100, 113, 3.6, 7, 4, 5),
        ("Kvass", 100, None, None, None, None, 1),
        ("Stew", 100, 120, 6, 6, 10, 0.2),
    )
    assert rows.select(has_alcohol("serving_g")).to_series().to_list() == [True, True, False]


def test_a_charts_percents_add_up_with_fibre_and_with_wine():
    items = foods(("Bran", 100, 216, 4, 64, 16, None), ("Wine", 150, 125, 0, 4, 0, None))
    others = ("saturated_fat_g", "cholesterol_mg", "sodium_mg", "fiber_g", "sugar_g")
    items = items.rename({"serving_g": "grams"}).with_columns(
        **dict.fromkeys(("day", "meal", "food_id", "servings", *others), 1),
        slot=pl.lit("dinner"),
        source=pl.lit("logged"),
    )
    day = Chart("maintain", daily_targets(calories=2000), items, ()).summary()[1]
    shown = [float(day[f"{source} %"]) for source in ("fat", "carbs", "protein", "alcohol")]
    assert shown == pytest.approx([100 * kcal / 481 for kcal in (36, 272, 64, 109)], abs=0.05)


@pytest.fixture(scope="module")
def drinkers(tmp_path_factory, build):
    """Four people eat stew. One pair adds beer, stated or not, and the other quick-add calories."""
    folder = tmp_path_factory.mktemp("drinkers")
    listed = foods(
        ("Beef stew", 500, 680, 40, 50, 30, 0),
        ("Beer", 355, 154, 0, 12, 2, 14),
        ("Lager", 355, 154, 0, 12, 2, None),
        ("Quick add", None, 100, 0, 0, 0, None),
        ("Quick add calories", None, 100, None, None, None, None),
    )
    listed.with_columns(food_id="food_name").write_csv(folder / "foods.csv")
    extras = {"ann": "Beer", "bob": "Lager", "cat": "Quick add", "dan": "Quick add calories"}
    rows = [
        row
        for user, extra in extras.items()
        for row in (
            (user, 1, "dinner", "Beef stew", 1),
            (user, 2, "dinner", "Beef stew", 2),
            (user, 2, "dinner", extra, 5),
        )
    ]
    entries = pl.DataFrame(rows, ["user_id", "day", "meal", "food_id", "servings"], orient="row")
    entries.write_csv(folder / "entries.csv")
    paths = [str(folder / name) for name in ("foods.csv", "entries.csv")]
    build(folder / "home", paths=paths, food_words=2, meal_words=2, diet_words=2)
    return folder / "home"


def test_a_persons_shares_are_of_all_their_energy(drinkers):
    people = diaries.query(drinkers, "FROM diets ORDER BY user_id")
    drinking = [kcal / 2810 for kcal in (1080, 840, 400, 490)]
    dry = [kcal / 680 for kcal in (360, 200, 120, 0)]
    for found, expected in zip(people[RATIOS].rows(), [drinking] * 2 + [dry] * 2, strict=True):
        assert found == pytest.approx(expected)
    assert people["alcohol_g"].to_list() == [35, 0, 0, 0]


def test_grams_of_alcohol_are_only_those_stated(drinkers):
    days = diaries.query(drinkers, "FROM days WHERE day = 2 ORDER BY user_id")
    assert days["alcohol_g"].to_list() == [70, 0, 0, 0]
    assert (days["incomplete"] >= 512).to_list() == [False, True, True, True]


def test_a_source_without_alcohol_has_none_stated_and_no_gap_for_it(demo_home):
    query = "SELECT count(alcohol_g), max(incomplete) < 512, max(alcohol_ratio) > 0.2 FROM days"
    assert diaries.query(demo_home, query).row(0) == (0, True, True)


def test_the_drinkers_words_are_tagged_for_alcohol(drinkers):
    builds = Home(drinkers).published()
    profiles = builds["diet_words"].read("diet_word_profiles").sort("alcohol_ratio")
    assert profiles["alcohol_ratio"].to_list() == pytest.approx([0, 490 / 2810])
    tagged = levels._diet_words(profiles, diets_with_words(builds))
    assert tagged["kind"][1] == "more alcohol"
    kinds = levels._food_words(builds["food_words"].read("food_word_profiles"))["kind"]
    assert sorted(kinds) == ["mostly alcohol", "mostly fat"]
