import logging
from dataclasses import replace

import diaries
import numpy as np
import polars as pl
import pytest
from diaries import query
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.api import GRAPH
from diet2vec_assets.hierarchy.succession import are_the_same_people

LEVELS = ("food", "meal", "diet")
NAMES = {"diet_names": {"1": "Prudent"}}


def word_ids(home):
    return [{*query(home, f"FROM {level}_word_profiles")["word"]} for level in LEVELS]


def is_named(home):
    return "Prudent" in query(home, "FROM diet_word_profiles")["name"]


def replace_diary(home, entries):
    for path in (home / "input").glob("entries-*"):
        path.unlink()
    entries.write_csv(home / "input" / "entries-new.csv")


def other_people(home):
    """The same foods, ids and dates, but the odd numbers no longer all eat plants."""
    ids = {f"person-{old:03}": f"person-{new:03}" for new, old in enumerate([1, 0, 3, 2, 5, 4])}
    replace_diary(home, diaries.entries("2024-01").with_columns(pl.col("user_id").replace(ids)))


def other_foods(home):
    foods = diaries.foods().with_columns(pl.col("food_name").str.reverse(), pl.col("calories") + 5)
    foods.write_csv(home / "input" / "foods.csv")


@pytest.mark.parametrize("change", [other_people, other_foods])
def test_other_data_with_the_same_ids_gets_new_words(small, build, change):
    before = word_ids(small)
    change(small)
    build(small, **NAMES)
    assert all(old.isdisjoint(new) for old, new in zip(before, word_ids(small), strict=True))
    assert not is_named(small)
    events = query(small, "SELECT event FROM diet_word_history WHERE training = 2")["event"]
    assert {*events} == {"appeared", "retired"}


@given(st.integers(0, 10_000))
def test_people_are_known_by_their_habits_and_not_by_their_ids(seed):
    rng = np.random.default_rng(seed)

    def diary(ways):
        rows = [
            (str(n), way * 10 + rng.integers(10)) for n, way in enumerate(ways) for _ in "abcdef"
        ]
        return pl.DataFrame(rows, ["user_id", "food"], orient="row").group_by(pl.all()).len("times")

    ways, others = rng.integers(3, size=(2, 60))
    assert are_the_same_people(diary(ways), diary(ways))
    assert not are_the_same_people(diary(ways), diary(others))


def test_the_same_people_in_a_later_month_keep_the_frozen_models(small, build):
    replace_diary(small, diaries.entries("2024-06"))
    assert not any(GRAPH[name].trained for name in build(small, **NAMES).seconds)
    assert is_named(small)


def test_an_upgrade_keeps_ids_and_names_and_says_why_it_trains(small, build, monkeypatch, caplog):
    before = word_ids(small)
    for name in GRAPH.hierarchy:
        monkeypatch.setitem(GRAPH, name, replace(GRAPH[name], revision=99))
    foods = diaries.foods().with_columns(alcohol_g=0, fiber_g=1)
    foods.write_csv(small / "input" / "foods.csv")
    monkeypatch.setattr(logging.getLogger("diet2vec"), "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "diet2vec"):
        build(small, **NAMES)
    assert word_ids(small)[1:] == before[1:]
    assert len(word_ids(small)[0] & before[0]) >= 7
    assert is_named(small)
    assert "diet_centroids: training again, because diet2vec was upgraded" in caplog.messages


def test_foods_that_lose_their_ids_keep_their_words(small, build):
    before = word_ids(small)[0]
    named = diaries.entries("2024-01").join(diaries.foods(), on="food_id").drop("food_id")
    replace_diary(small, named)
    (small / "input" / "foods.csv").unlink()
    build(small)
    assert len(word_ids(small)[0] & before) >= 6
