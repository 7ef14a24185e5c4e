import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from diet2vec_assets.healthiness import levels
from diet2vec_assets.healthiness.api import word_healthiness
from diet2vec_assets.healthiness.levels import find_halos
from diet2vec_assets.healthiness.perception import starter_ratings
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.store.home import Home


def test_the_real_encoder_scores_names_on_a_new_home(cli, tmp_path):
    good = ["steamed green lentils with herbs", "brocoli", "rutabaga greens"]
    bad = ["pork scratchings", "double chocolate fudge doughnut", "choclate cake"]
    gibberish = ["xqzvbk", "asdfgh qwerty", "", "123", "the and"]
    assert set(starter_ratings()["food_name"]) & {*good, *bad} == {"pork scratchings"}
    rows = cli("healthiness", *good, *bad, *gibberish, "--json", "--home", tmp_path).json
    assert [*rows[0]] == ["food_name", "perceived", "ratings_source"]
    assert "model-labelled" in rows[0]["ratings_source"]
    scores = {row["food_name"]: row["perceived"] for row in rows}
    assert min(map(scores.get, good)) > 60 > 30 > max(map(scores.get, bad))
    assert [scores[name] for name in gibberish] == [None] * 5


def test_the_starter_set_has_over_1000_distinct_foods():
    assert starter_ratings()["food_name"].n_unique() == len(starter_ratings()) > 1000


def test_a_halo_seems_healthy_and_is_not():
    foods = pl.DataFrame(
        [
            ("kale", 95, 80, False),
            ("granola", 80, 30, True),
            ("beans", 60, 84, False),
            ("lard", 5, 20, True),
            ("roll", 40, 66, False),
            ("toffee", 10, 40, True),
            ("tea", 90, None, None),
        ],
        ["food_name", "perceived", "nutrient_score", "less_healthy"],
        orient="row",
    )
    assert find_halos(foods.with_row_index("food_id"))["food_name"].to_list() == ["granola"]


def test_words_are_the_means_of_their_members_within_the_limit(
    build, cli, home, planted, monkeypatch
):
    monkeypatch.setattr(levels, "MOST_SCORED", 1500)
    build(home, "meal_word_healthiness", vectors_path=planted.path)
    diets = cli("healthiness", "--level", "diet", "--json", "--home", home).json
    with duckdb.connect(Home(home).path / "diet2vec.duckdb", read_only=True) as connection:
        foods = connection.sql("FROM food_healthiness JOIN foods USING (food_id)").pl()
        people = connection.sql("FROM diet_words").pl()
    assert len(foods) == 1500
    columns = ("drink", "less_healthy", "fat_light")
    milk, cola, coffee = (
        foods.filter(food_name=name).select(columns).row(0)
        for name in ("Whole milk", "Cola", "Black coffee")
    )
    assert (milk[0], cola, coffee) == (True, (True, True, "green"), (True, False, "green"))
    words = word_healthiness("food", home)
    assert set(foods["word"].drop_nulls()) == set(words.filter(pl.col("size") > 0)["word"])
    top = words.sort("foods_scored").row(-1, named=True)
    members = foods.filter(word=top["word"]).drop_nulls("perceived")
    weights = members["entries"] + 1
    mean = (members["perceived"] * weights).sum() / weights.sum()
    assert top["perceived"] == pytest.approx(mean, abs=0.01)

    builds = Home(home).published()
    scores = builds["food_healthiness"].read("_food_scores")
    meals = builds["meals"].scan("meals").select("user_id", "_foods").collect()
    meals = meals.hstack(builds["meal_words"].scan("meal_words").select("word").collect())
    by_number = dict(scores.select("_food_number", "perceived").rows())
    meals = meals.with_columns(
        perceived=pl.col("_foods")
        .list.eval(pl.element().replace_strict(by_number, default=None))
        .list.mean()
    )
    expected = dict(meals.group_by("word").agg(pl.col("perceived").mean()).rows())
    for word, score in word_healthiness("meal", home).select("word", "perceived").rows():
        assert score == pytest.approx(expected[word], abs=0.01)
    each = meals.group_by("user_id").agg(pl.col("perceived").mean())
    each = people.cast({"user_id": pl.String}).join(each, on="user_id")
    expected = dict(each.group_by("word").agg(pl.col("perceived").mean()).rows())
    assert {row["word"]: row["perceived"] for row in diets} == pytest.approx(
        {word: score for word, score in expected.items() if word is not None}, abs=0.01
    )


@pytest.fixture(scope="module")
def typed_home(build, planted, tmp_path_factory):
    """Everyone types one shared name at lunch, and a name of their own at dinner."""
    shared, *private = planted.foods["food_name"].head(9)
    rows = [
        (f"u{i}", 1, meal, name)
        for i, own in enumerate(private)
        for meal, name in (("lunch", shared), ("dinner", own))
    ]
    diary = pl.DataFrame(rows, ["user_id", "day", "meal", "food_name"], orient="row")
    home = tmp_path_factory.mktemp("typed")
    build(home, paths=diary, food_words=2)
    build(home, "meal_word_healthiness", vectors_path=planted.path)
    return home


def test_a_private_name_is_not_scored_but_takes_its_words_score(typed_home, planted):
    words, builds = word_healthiness("food", typed_home), Home(typed_home).published()
    assert words["foods_scored"].to_list() == [1, 0]
    listed = builds["food_healthiness"].read("food_healthiness")
    assert listed["food_name"].to_list() == [planted.foods["food_name"][0]]
    scores = builds["food_healthiness"].read("_food_scores")["perceived"].drop_nulls()
    assert words["size"][0] > 1
    assert scores.to_list() == [listed["perceived"].item()] * words["size"][0]


def test_naming_a_word_only_relabels(build, typed_home, tmp_path):
    home = shutil.copytree(typed_home, tmp_path / "home")
    built = Home(home).published()
    session = build(home, **{f"{level}_names": {"1": "Mine"} for level in LEVELS})
    assert {*session.seconds} >= {"food_healthiness", "meal_word_healthiness"}
    # Computed again with another name, a build would have another version.
    assert all(session.builds[name].version == built[name].version for name in session.seconds)
    for level in LEVELS:
        before, after = (word_healthiness(level, each) for each in (typed_home, home))
        assert_frame_equal(after.drop("name"), before.drop("name"))
        assert after.filter(word=1)["name"].item() == "Mine"
