import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import diet2vec_assets as diet2vec
from diet2vec_assets.advice import Advisor
from diet2vec_assets.diary.following import Follower
from diet2vec_assets.diary.lookup import FoodTable
from diet2vec_assets.diary.meals import People, sample
from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.store.home import Home

pytestmark = pytest.mark.usefixtures("without_dagster")

TABLES = ("food_words", "meal_words", "diet_words")
SECRET = "Aunt Zenobia's rice"
MEALS = {
    "breakfast": ["Oat porridge", "Rye toast", "Boiled egg", "Orange juice", "Black tea"],
    "dinner": ["White rice", "Brown rice", "Grilled chicken", "Baked salmon", "Green salad"],
}


def assert_stored_words(result, stored):
    for table in TABLES:
        ours = getattr(result, table).select(stored[table].columns)
        keys = [name for name in ours.columns if name != "word"]
        theirs = stored[table].join(ours, on=keys, how="semi", nulls_equal=True)
        assert len(ours)
        assert_frame_equal(ours, theirs, check_row_order=False)


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_a_diary_of_only_ids_gets_its_stored_words(advisor, stored, eaters, home, tmp_path, cli):
    diary = stored["entries"].filter(pl.col("user_id").is_in(eaters))
    diary.select(c for c in diary if c.null_count() < len(diary)).write_parquet(
        tmp_path / "d.parquet"
    )
    result = advisor.assign(tmp_path / "d.parquet")
    assert_stored_words(result, stored)
    assert sorted(result.diet_words["user_id"]) == eaters

    Home(home).repair()
    before = snapshot(home)
    printed = cli(
        "assign", tmp_path / "d.parquet", "--out", tmp_path / "o", "--home", home, "--json"
    )
    assert printed.json["recognised"]["entries"]["rows"] == len(diary)
    assert snapshot(home) == before
    for table in TABLES:
        assert_frame_equal(
            pl.read_parquet(tmp_path / "o" / f"{table}.parquet"), getattr(result, table)
        )
    for folder in (home, tmp_path):
        assert cli("assign", tmp_path / "d.parquet", "--out", folder, "--home", home).status == 1

    centroids = Home(home).published()["diet_centroids"].model()["centroids"]
    people = result.diet_words.join(stored["diet_vectors"], on="user_id")
    gaps = np.sort(np.linalg.norm(people["vector"].to_numpy()[:, None] - centroids, axis=2))
    assert people["distance"].to_numpy() == pytest.approx(gaps[:, 0], abs=1e-3)
    assert people["margin"].to_numpy() == pytest.approx(gaps[:, 1] - gaps[:, 0], abs=1e-3)


def test_new_foods_get_words_and_strange_ones_are_counted(advisor, stored, tmp_path):
    banana = advisor.food("Banana").row(0, named=True)
    rows = [
        # The client's app uses the same id for another food.
        {**banana, "food_id": advisor.food("Bacon")["food_id"][0], "food_name": "Ripe banana"},
        {"food_id": -1, "food_name": "Xqzzy"},
    ]
    diary = pl.DataFrame(rows).select(
        "food_id", "food_name", *NUTRIENTS, user_id=pl.lit("007"), day=1, meal=pl.lit("lunch")
    )
    diary.write_csv(tmp_path / "client.csv")
    result = advisor.assign([tmp_path / "client.csv"])
    assert dict(result.food_words.select("food_name", "word").rows()) == {
        "Ripe banana": banana["word"],
        "Xqzzy": None,
    }
    assert result.unrecognised()["food_name"].to_list() == ["Xqzzy"]
    assert result.recognised.filter(level="entries")["recognised"][0] == 0.5
    assert result.diet_words["user_id"].to_list() == ["007"]


@pytest.fixture(scope="module")
def typed(tmp_path_factory, build):
    """A home of eight people's typed names. Only person 0 logs SECRET."""
    rng, folder, rows = random.Random(0), tmp_path_factory.mktemp("typed"), []
    for user in range(8):
        for day in range(6):
            for meal, foods in MEALS.items():
                secret = [SECRET] if user == 0 and meal == "dinner" else []
                for name in rng.sample(foods, 2) + secret:
                    size = rng.uniform(0.8, 1.2)
                    fat, protein = len(name) % 5 + rng.random(), ord(name[1]) % 9
                    rows.append((user, day, meal, name, size * (120 + 9 * fat), fat, 25, protein))
    columns = ["user_id", "day", "meal", "food_name", *NUTRIENTS[:4]]
    diary = pl.DataFrame(rows, columns, orient="row")
    diary.write_parquet(folder / "diary.parquet")
    build(folder / "home", paths=[folder / "diary.parquet"])
    return diary, folder / "home"


@pytest.mark.parametrize("as_frame", [pl.DataFrame.clone, pl.DataFrame.to_pandas])
def test_part_of_a_typed_diary_gets_its_stored_words(typed, as_frame, monkeypatch):
    diary, home = typed
    with Home(home).connect() as connection:
        stored = {table: connection.sql(f"FROM {table}").pl() for table in TABLES}
    monkeypatch.setenv("DIET2VEC_HOME", str(home))
    assign = diet2vec.assign if as_frame is pl.DataFrame.clone else Advisor().assign
    assert_stored_words(assign(as_frame(diary.filter(user_id=3))), stored)


def test_a_number_is_one_person_however_it_is_written(typed):
    advisor = Advisor(typed[1])
    for ask in (advisor.recommend, advisor.similar_users):
        for spelling in ("4", "4.0", 4.0, " 4 "):
            assert_frame_equal(ask(spelling), ask(4))
        for nobody in ("04", "4.5", ""):
            with pytest.raises(Refusal, match="no such user"):
                ask(nobody)


def test_the_diary_hands_a_private_name_only_to_its_owner(typed):
    builds = Home(typed[1]).published()
    table, people = FoodTable(builds), People(builds)
    everything = np.arange(table.size)
    for diaries in (None, sample(builds), people.recent(1)):
        assert "zenobia" not in str(table.by_number(everything, diaries).to_dicts()).lower()
    assert SECRET in table.by_number(everything, people.recent(0))["food_name"]
    entry = {"user_id": 9, "day": 1, "meal": "lunch", "servings": 1}
    by_id = pl.DataFrame(entry | {"food_id": f"name:{SECRET.lower()}"})
    assert diet2vec.assign(by_id, home=typed[1]).food_words["food_name"].to_list() == [None]


def test_an_open_advisor_follows_runs_a_rename_and_a_forget(typed, build, tmp_path):
    diary, home = typed[0], shutil.copytree(typed[1], tmp_path / "home")
    advisor = Advisor(home)
    for added in (8, 9, 10):
        diary = pl.concat([diary, diary.filter(user_id=1).with_columns(pl.col("user_id") * added)])
        build(home, paths=diary)
    assert {8, 9, 10} <= {*advisor.similar_users(1, count=3)["user_id"]}

    word = advisor.similar_users(1)["word"][0]
    build(home, diet_names={str(word): "Plain fare"})
    assert advisor.similar_users(1)["word_name"][0] == "Plain fare"

    assert advisor.food("zenobia", user=0)["food_name"][0] == SECRET
    diet2vec.forget(0, home=home)
    assert 0 not in advisor.similar_users(1, count=99)["user_id"]
    with pytest.raises(Refusal, match="no such user"):
        advisor.recommend(0)


def test_threads_get_whole_answers_while_runs_publish(typed, build, tmp_path):
    diary, home = typed[0], shutil.copytree(typed[1], tmp_path / "home")
    advisor, done = Advisor(home), threading.Event()

    def people():
        return tuple(advisor.similar_users(1, count=99).rows())

    def keep_asking():
        seen = {people()}
        while not done.wait(0.05):
            seen.add(people())
            assert len(advisor.recommend(1))
        return seen

    published = {people()}
    with ThreadPoolExecutor(3) as pool:
        askers = [pool.submit(keep_asking) for _ in range(3)]
        try:
            for gone in (7, 6):
                build(home, paths=diary.filter(pl.col("user_id") < gone))
                published.add(tuple(Advisor(home).similar_users(1, count=99).rows()))
        finally:
            done.set()
    assert len(published) == 3
    assert people() in published
    assert len(people()) == 5
    assert all(asker.result() <= published for asker in askers)


def test_a_question_whose_builds_go_is_asked_again(typed, build, tmp_path):
    diary, home = typed[0], shutil.copytree(typed[1], tmp_path / "home")
    loads = []

    def load(store):
        loads.append(store.published())
        return loads[-1]

    def count_people(builds):
        if len(loads) == 1:
            for gone in (7, 6):
                build(home, paths=diary.filter(pl.col("user_id") < gone))
        return len(builds["diets"].scan("diets").collect())

    follower = Follower(Home(home), load)
    assert follower.answer(count_people) == follower.answer(count_people) == 6
    assert len(loads) == 2


def test_an_advisor_opens_while_a_run_with_another_seed_has_the_home(typed, tmp_path):
    home = Home(shutil.copytree(typed[1], tmp_path / "home"))
    expected = Advisor(home.path).swap("rice")
    with home.locked():
        home.save(replace(home.state(), settings=home.state().settings | {"seed": 5}))
        assert_frame_equal(Advisor(home.path).swap("rice"), expected)


def test_a_name_that_few_typed_is_shown_only_to_them(typed):
    advisor = Advisor(typed[1])
    shown = [advisor.similar("rice", count=99), advisor.similar_meals(["rice"], count=99)]
    shown += [advisor.swap("rice", count=99), advisor.food(SECRET.replace("Aunt ", ""))]
    shown += [advisor.recommend(user, count=99) for user in range(1, 8)]
    shown += [advisor.swap("white rice", user=1), advisor.swap(user=1)]
    assert "zenobia" not in str([frame.to_dicts() for frame in shown]).lower()
    with pytest.raises(Refusal) as refusal:
        advisor.similar("zenobya")
    assert "zenobia" not in str(refusal.value).lower()
    assert SECRET in str(advisor.recommend(0, "dinner").to_dicts())
    assert advisor.food("zenobia", user=0)["food_name"][0] == SECRET
    with pytest.raises(Refusal, match="sodium"):
        advisor.swap("rice", goal="less-sodium")
