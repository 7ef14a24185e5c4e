"""A made-up home of version 0.1, which stored no alcohol.

Commit 11264d5 built `home_of_0.1.zip` from `diaries.write(months=["2024-01"])`, a file for
person-011, and one in which each meat eater has 600 kcal of lager a day. It then named diet word 1
"Ours", forgot person-011, wrote support messages, and exported the tables in `answers`.
"""

import shutil
import zipfile
from pathlib import Path

import diaries
import pytest

import diet2vec_assets as diet2vec
from diet2vec_assets.api import GRAPH
from diet2vec_assets.layout import LEVELS, RATIOS
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.asset import Context
from diet2vec_assets.stages.runner import run_asset
from diet2vec_assets.store.home import Home

LAGER_ALCOHOL_KCAL = 600 - 4 * 52 - 4 * 6


@pytest.fixture
def older(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("home_of_0.1.zip")) as archive:
        archive.extractall(tmp_path / "older")
    Home(tmp_path / "older").repair()
    return tmp_path / "older"


def check_alcohol(home):
    for person in diaries.query(home, "FROM diets").to_dicts():
        kcal = LAGER_ALCOHOL_KCAL * (diaries.way_of(person["user_id"]) == "meat")
        assert person["alcohol_ratio"] == pytest.approx(kcal / person["calories"], abs=0.005)
        assert sum(person[ratio] for ratio in RATIOS) == pytest.approx(1)


def check_words(home):
    """Against what version 0.1 exported."""
    for level in LEVELS:
        for table, columns in (
            (f"{level}_words", "*"),
            (f"{level}_word_profiles", "word, name, size"),
        ):
            tables = (table, f"read_csv('{home / 'answers' / table}.csv')")
            now, then = (
                diaries.query(home, f"SELECT {columns} FROM {t} ORDER BY ALL") for t in tables
            )
            assert now.rows() == then.rows(), table
    assert "Ours" in diet2vec.words("diet", home=home)["name"]


def test_it_opens_with_its_words_ids_names_and_forgotten_people(older):
    check_words(older)
    assert len(diaries.query(older, "FROM support_messages")) == 10
    assert diet2vec.check(older / "input", home=older)["forgotten"] == 6 * 6


def test_it_answers_before_any_run_and_shows_shares_of_all_energy(older, cli, tmp_path):
    for word in cli("words", "diet", "--json", "--home", older).json:
        assert word["fat_ratio"] == pytest.approx(9 * word["fat_g"] / word["calories"], abs=0.01)
        assert word["alcohol_ratio"] is None and word["alcohol_g"] is None
    for command in (
        ("status",),
        ("swap", "rice"),
        ("recommend", "person-002"),
        ("assign", older / "input" / "drinks.csv"),
        ("groups", "--protein", 40),
        ("report", "--user", "person-002", "--out", tmp_path / "page.html"),
        ("export", tmp_path / "results"),
    ):
        result = cli(*command, "--home", older)
        assert result.status == 0, (command, result.err)


def test_its_days_can_be_summarised_again_as_outcomes_do(older, tmp_path):
    builds = Home(older).published()
    diets = run_asset(GRAPH["diets"], Context(Settings()), builds, tmp_path)
    calories = [build.scan("diets").collect()["calories"] for build in (diets, builds["diets"])]
    assert calories[0].equals(calories[1])


@pytest.mark.usefixtures("without_dagster")
def test_forget_rebuilds_it_without_its_files_and_keeps_its_words(older, cli):
    foods, _, diets = diaries.words(older)
    shutil.rmtree(older / "input")
    result = cli("forget", "person-002", "--home", older)
    assert result.status == 0, result.err
    people = diaries.query(older, "SELECT DISTINCT user_id FROM entries")["user_id"]
    assert len(people) == len(diaries.query(older, "FROM diets")) == 9
    assert Home(older).published()["entries"].scan("entries").collect()["alcohol_g"].count() == 0
    assert diaries.words(older)[::2] == [foods, [row for row in diets if row[0] != "person-002"]]
    check_alcohol(older)


def test_a_run_brings_it_up_to_date_under_the_same_words_and_names(older, cli):
    before = diaries.words(older)
    assert "diet2vec run" in cli("name", "food", 1, "Mine", "--home", older).err
    assert "meal_centroids: training again" in cli("run", "--home", older).err
    assert not diet2vec.status(older)["pending"]
    assert diaries.words(older) == before
    assert "Ours" in diaries.query(older, "FROM support_messages WHERE diet_word = 1")["diet_name"]
    assert diaries.query(older, "FROM entries WHERE user_id = 'person-011'").is_empty()
    check_alcohol(older)
