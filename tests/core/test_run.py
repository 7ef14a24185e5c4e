import dagster as dg
import diaries
import polars as pl
import pytest
from diaries import query, stored, words
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from diet2vec_assets.errors import Refusal

SIX = [f"{level}_{kind}" for level in ("food", "meal", "diet") for kind in ("vectors", "words")]


def test_the_diet_words_are_the_two_ways_of_eating(small):
    people = query(small, "FROM diet_words JOIN diet_word_profiles USING (word)")
    assert adjusted_rand_score([*map(diaries.way_of, people["user_id"])], people["word"]) == 1
    for person in people.iter_rows(named=True):
        eats_plants = diaries.way_of(person["user_id"]) == "plants"
        assert (person["carbs_ratio"] > 0.55) if eats_plants else (person["carbs_ratio"] < 0.02)
        assert ("steak" in " ".join(person["top_meals"][:2])) != eats_plants


def test_the_demos_diets_recover_its_simulated_ways_of_eating(demo_home):
    people = query(demo_home, "FROM diet_words JOIN users USING (user_id)")
    assert adjusted_rand_score(people["simulated_way_of_eating"], people["word"]) > 0.5
    for level in ("food", "meal", "diet"):
        profiles = query(demo_home, f"FROM {level}_word_profiles")
        assert profiles["name"].is_unique().all()
        sizes = query(
            demo_home, f"SELECT word, count(*) FROM {level}_words WHERE word > 0 GROUP BY 1"
        )
        assert dict(sizes.rows()) == dict(profiles.select("word", "size").rows())


def test_meal_totals_agree_with_sql_on_the_input(demo_home, demo_input):
    wrong = query(
        demo_home,
        f"""SELECT count(*) FROM meals FULL JOIN (
            SELECT user_id, date, meal, count(*) AS n, sum(servings * sodium_mg) AS sodium
            FROM '{demo_input}/entries.parquet' LEFT JOIN foods USING (food_id) GROUP BY ALL
        ) USING (user_id, date, meal)
        WHERE n IS DISTINCT FROM entries OR (sodium IS NULL) != (sodium_mg IS NULL)
            OR abs(sodium - sodium_mg) > 0.01""",
    )
    assert wrong.item() == 0


def test_meals_of_the_same_foods_get_the_same_word(demo_home):
    most = query(
        demo_home,
        """SELECT max(words) FROM (SELECT count(DISTINCT word) AS words FROM meal_words JOIN (
            SELECT user_id, date, meal, list_sort(list(food_id)) AS foods FROM entries GROUP BY ALL
        ) USING (user_id, date, meal) GROUP BY foods)""",
    )
    assert most.item() == 1


@pytest.mark.usefixtures("without_dagster")
def test_row_order_and_file_boundaries_change_no_word(demo_home, demo_input, tmp_path, build):
    (folder := tmp_path / "input").mkdir()
    for table in ("entries", "foods"):
        rows = pl.read_parquet(demo_input / f"{table}.parquet").sample(
            fraction=1, shuffle=True, seed=1
        )
        rows[:999].write_parquet(folder / f"{table}-1.parquet")
        rows[999:].write_parquet(folder / f"{table}-2.parquet")
    build(tmp_path / "home", paths=[str(folder)])
    assert words(tmp_path / "home") == words(demo_home)


def test_each_asset_reports_to_dagster_without_any_user_id(small):
    with dg.DagsterInstance.from_config(str(small / "dagster")) as instance:
        assert not instance.telemetry_enabled
        [run] = instance.get_runs()
        checks = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        checked = {c.dagster_event.event_specific_data.asset_key.path[0] for c in checks}
        for name in SIX:
            event = instance.get_latest_materialization_event(dg.AssetKey(name))
            metadata = event.asset_materialization.metadata
            assert metadata["rows"].value == len(query(small, f"FROM {name}"))
            assert metadata["preview"].records
            assert name in checked
    files = [path for path in (small / "dagster").rglob("*") if path.is_file()]
    assert not any(b"person-0" in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", (), "empty"),
        ("user_id,date,meal,food_name\n", (), "empty"),
        ("date,meal,food_name\n2024-01-01,lunch,tea\n", (), "user_id"),
        ("user_id,date,meal,food_name\nana,never,lunch,tea\n", (), "set aside"),
        (None, ("--words", 8, 4, 11), "more diet words (11) than people (10)"),
        (None, ("--words", 0, 4, 2), "food_words"),
        (None, ("--select", "nothing"), "no asset or group"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(small, cli, tmp_path, text, flags, cause):
    before, paths = stored(small), []
    if text is not None:
        paths = [tmp_path / "entries.csv"]
        paths[0].write_text(text)
    result = cli("run", *paths, *flags, "--home", small)
    assert result.status == 1
    assert cause in result.err.splitlines()[-1]
    assert stored(small) == before


def test_one_entry_by_name_alone_gets_all_three_words(tmp_path, build):
    (tmp_path / "log.csv").write_text("user_id,date,meal,food_name\n007,2024-05-01,lunch,Tea\n")
    build(tmp_path / "home", paths=[str(tmp_path / "log.csv")])
    food, meal, diet = words(tmp_path / "home")
    assert (food, diet, meal[0][-1]) == ([("name:tea", 1)], [("007", 1)], 1)


@pytest.mark.usefixtures("without_dagster")
def test_a_food_table_alone_builds_the_food_level(tmp_path, cli):
    folder, home = diaries.write(tmp_path / "input", months=()), tmp_path / "home"
    assert "10 foods in" in cli("run", folder, "--home", home).out
    assert (
        cli("status", "--json", "--home", home).json["assets"]["diet_words"]["state"] == "skipped"
    )
    assert "no diary" in cli("words", "meal", "--home", home).err


def test_a_typed_name_is_in_a_label_only_if_five_people_logged_it(tmp_path, build):
    rows = [(f"p{n}", "2024-05-01", "lunch", "Tomato soup", 90, 20) for n in range(5)]
    rows += [(f"p{n}", "2024-05-01", "dinner", "Zebedee's stew", 400, 2) for n in range(4)]
    rows += [("p0", "2024-05-02", "lunch", "Quick Add", 300, None)]
    columns = ["user_id", "date", "meal", "food_name", "calories", "carbs_g"]
    pl.DataFrame(rows, columns, orient="row").write_csv(tmp_path / "log.csv")
    build(home := tmp_path / "home", paths=[str(tmp_path / "log.csv")], food_words=2)
    labels = str([query(home, f"FROM {level}_word_profiles").rows() for level in ("food", "meal")])
    assert "tomato soup" in labels
    assert "zebedee" not in labels.lower()
    assert query(
        home,
        "SELECT calories FROM meals JOIN meal_words USING (user_id, date, meal) WHERE word IS NULL",
    ).rows() == [(300,)]


entry = st.tuples(
    st.sampled_from(["a", "b", "007", "7"]),
    st.sampled_from(["1950-01-31", "2024-02-29"]),
    st.sampled_from(["lunch", "Lunch", "dinner"]),
    st.sampled_from([*diaries.FOODS]),
    st.sampled_from([0.5, 2, None]),
)


@settings(max_examples=8)
@given(st.lists(entry, min_size=1, max_size=25))
def test_meals_are_the_entries_grouped(build, tmp_path_factory, rows):
    folder = diaries.write(tmp_path_factory.mktemp("input"), months=())
    schema = {**dict.fromkeys(["user_id", "date", "meal", "food_id"], pl.String), "servings": float}
    pl.DataFrame(rows, schema, orient="row").write_parquet(folder / "entries.parquet")
    build(folder / "home", "meals", paths=folder)
    expected = {}
    for user, day, meal, food, servings in rows:
        amounts = expected.setdefault((user, day, meal.lower()), [])
        amounts += [servings * diaries.FOODS[food][1]] if servings else []
    found = query(folder / "home", "SELECT user_id, date::TEXT, lower(meal), calories FROM meals")
    assert {row[:3]: row[3] for row in found.rows()} == {
        key: sum(amounts) if amounts else None for key, amounts in expected.items()
    }
    assert len(found) == len(expected)


def test_a_diary_whose_foods_are_not_in_the_table_is_refused(tmp_path, build):
    folder = diaries.write(tmp_path / "input", months=())
    diaries.entries("2024-01").with_columns(food_id=pl.lit("x")).write_csv(folder / "entries.csv")
    with pytest.raises(Refusal, match="no food table lists"):
        build(tmp_path / "home", paths=[str(folder)])


@pytest.mark.parametrize(
    "columns",
    [
        {"food_name": ["123", "456"] * 3, "calories": [50, 90] * 3, "fat_g": [1, 9] * 3},
        {"food_name": [f"Private dish {letter}" for letter in "abcdef"]},
        {"food_name": ["Tea", "Toast"] * 3, "food_id": [7, None] * 3},
    ],
    ids=["no letters", "no public name", "integer ids with gaps"],
)
def test_odd_small_diaries_get_every_word(tmp_path, build, columns):
    days = {"user_id": [*"abcdef"], "day": [1] * 6, "meal": ["lunch"] * 6}
    pl.DataFrame(days | columns).write_parquet(tmp_path / "log.parquet")
    build(tmp_path / "home", paths=[str(tmp_path / "log.parquet")])
    assert all(row[-1] is not None for level in words(tmp_path / "home") for row in level)


@pytest.mark.parametrize("at_once", [40, 10**6])
def test_a_named_food_takes_its_commonest_spelling_and_portion(
    tmp_path, build, monkeypatch, at_once
):
    monkeypatch.setattr("diet2vec_assets.stages.named_foods.ENTRIES_AT_ONCE", at_once)
    logged = diaries.entries("2024-01").join(diaries.foods(), on="food_id").with_row_index()
    unusual = pl.col("index") % 7 == 0
    logged.select(
        "user_id",
        "date",
        "meal",
        food_name=pl.when(unusual)
        .then(pl.col("food_name").str.to_uppercase())
        .otherwise("food_name"),
        calories=pl.col("calories") * (1 + unusual),
    ).write_csv(tmp_path / "log.csv")
    build(tmp_path / "home", paths=[str(tmp_path / "log.csv")])
    foods = query(tmp_path / "home", "SELECT food_name, calories FROM foods WHERE public")
    assert sorted(foods.rows()) == sorted(food[:2] for food in diaries.FOODS.values())
