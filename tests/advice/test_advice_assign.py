import random

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from diet2vec_assets.advice import Advisor
from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.store.home import Home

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
def typed(tmp_path_factory, cli):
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
    result = cli("run", folder / "diary.parquet", "--home", folder / "home")
    assert result.status == 0, result.err
    return diary, folder / "home"


def test_part_of_a_typed_diary_gets_its_stored_words(typed, tmp_path):
    diary, home = typed
    diary.filter(user_id=3).write_parquet(tmp_path / "one.parquet")
    with Home(home).connect() as connection:
        stored = {table: connection.sql(f"FROM {table}").pl() for table in TABLES}
    assert_stored_words(Advisor(home).assign(tmp_path / "one.parquet"), stored)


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
