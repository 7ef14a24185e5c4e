import shutil

import diaries
import polars as pl
import pytest
from diaries import query, stored, words

from diet2vec_assets import forget, run, status
from diet2vec_assets.api import GRAPH
from diet2vec_assets.stages.assets import HIERARCHY
from diet2vec_assets.stages.runner import run_assets
from diet2vec_assets.store.home import Home

pytestmark = pytest.mark.usefixtures("without_dagster")

MODELS = [name for name in GRAPH.hierarchy if GRAPH[name].trained]


def built(outcome):
    return [name for name in outcome.seconds if name in GRAPH.hierarchy]


def months(home):
    sql = "SELECT strftime(date, '%Y-%m'), count(*) FROM meal_words GROUP BY 1"
    return dict(query(home, sql).rows())


def add_month(home, month, people=range(10)):
    diaries.entries(month, people).write_csv(home / "input" / f"entries-{month}.csv")


def test_with_nothing_changed_run_does_no_work(small, cli):
    before = stored(small)
    assert cli("run", "--json", "--home", small).json["built"] == {}
    assert stored(small) == before


def test_the_number_of_diet_words_rebuilds_only_them(small):
    assert built(run(small, {"diet_words": 1})) == ["diet_centroids", "diet_words"]
    assert query(small, "SELECT count(DISTINCT word) FROM diet_words").item() == 1


def test_queries_never_mix_levels_from_different_builds(small):
    before = words(small)
    outcome = run(small, {"food_words": 3}, select=["food_words"])
    assert built(outcome) == ["food_centroids", "food_words"]
    assert "meal_words" in outcome.pending
    assert status(small)["assets"]["diet_words"]["state"] == "stale"
    assert words(small) == before
    assert run(small).pending == []
    assert query(small, "SELECT count(DISTINCT word) FROM food_words").item() == 3


def test_a_new_month_is_encoded_under_the_frozen_models_and_no_old_meal_is(small, tmp_path, build):
    add_month(small, "2024-02", range(12))
    with (small / "input" / "foods.csv").open("a") as foods:
        foods.write("kefir,Whole milk kefir,150,8,12,8,110\n")
    assert status(small)["assets"]["entries"]["reason"] == "its files changed"
    assert status(small)["assets"]["food_centroids"]["state"] == "fresh"
    outcome = run(small)
    assert not {*MODELS} & {*outcome.seconds}
    for name in ("meals", "meal_vectors", "meal_words"):
        assert outcome.builds[name].report.figures["reused"] == 240
    assert months(small) == {"2024-01": 120, "2024-02": 144, "2024-03": 120}
    given = {name: outcome.builds[name] for name in [*MODELS, "entries", "food_tables"]}
    stages = [stage for stage in HIERARCHY if not stage.reads_input]
    afresh = run_assets(stages, build(small).context, given, tmp_path)
    for name in ("food_words", "meal_words", "diet_words"):
        rows = [b[name].scan(name).select(pl.exclude("^_.*$")) for b in (afresh, outcome.builds)]
        assert set(rows[0].collect().rows()) == set(rows[1].collect().rows())


def test_corrected_rows_and_foods_and_removed_files_are_followed(small, build):
    (small / "input" / "entries-2024-03.csv").unlink()
    diaries.foods().with_columns(pl.col("sodium_mg") * 2).write_csv(small / "input" / "foods.csv")
    build(small)
    eaten = diaries.entries("2024-01").join(diaries.foods(), on="food_id")
    expected = 2 * (eaten["servings"] * eaten["sodium_mg"]).sum()
    assert query(small, "SELECT sum(sodium_mg) FROM meals").item() == expected


def test_a_backfill_loads_only_its_months_and_repeating_it_changes_nothing(small, cli):
    for month in ("1987-06", "2024-02", "2024-04"):
        add_month(small, month)
    assert cli("backfill", "2024-01", "2024-02", "--home", small).status == 0
    assert months(small).keys() == {"2024-01", "2024-02", "2024-03"}
    assert "entries" in status(small)["pending"]
    before = stored(small)
    assert built(run(small, months=("2024-01", "2024-02"))) == ["entries"]
    assert stored(small) == before
    assert run(small, months=("undated", "2024-04")).pending == []
    assert len(months(small)) == 5


def test_words_keep_their_ids_and_own_names_through_retraining(small, cli):
    word = query(small, "SELECT word FROM diet_words WHERE user_id = 'person-001'").item()
    assert cli("name", "diet", word, "Prudent", "--home", small).status == 0
    before = query(small, "FROM diet_words ORDER BY user_id")
    add_month(small, "2024-02", range(1, 30, 2))
    assert {*MODELS} <= {*run(small, {"seed": 5}, retrain=True).seconds}
    after = query(small, "FROM diet_words WHERE user_id < 'person-010' ORDER BY user_id")
    assert after.equals(before)
    assert (
        query(small, f"SELECT name FROM diet_word_profiles WHERE word = {word}").item() == "Prudent"
    )
    events = query(small, "SELECT event FROM diet_word_history WHERE training = 2")
    assert events["event"].to_list() == ["continued"] * 2


def test_an_id_is_never_reused(small, build):
    build(small, meal_words=2)
    kept = {*query(small, "FROM meal_word_profiles")["word"]}
    build(small, meal_words=4)
    assert {*query(small, "FROM meal_word_profiles")["word"]} == kept | {5, 6}


def test_drift_warns_when_new_foods_fit_no_word(small, build):
    assert not status(small)["assets"]["food_words"]["warnings"]
    with (small / "input" / "foods.csv").open("a") as foods:
        foods.writelines(f"s{n},Salted banana milk,{50 + n},5,1,0,4000\n" for n in range(25))
    build(small)
    [warning] = status(small)["assets"]["food_words"]["warnings"]
    assert "100% of the newer foods" in warning


def test_other_foods_altogether_train_new_models(small, build):
    shutil.rmtree(small / "input")
    (small / "log.csv").write_text("user_id,date,meal,food_name\nana,2024-05-01,lunch,Tea\n")
    sizes = dict.fromkeys(["food_words", "meal_words", "diet_words"])
    assert {*MODELS} <= {*build(small, paths=[str(small / "log.csv")], **sizes).seconds}
    assert Home(small).state().settings["paths"] == ["log.csv"]
    assert query(small, "SELECT name FROM food_word_profiles").item() == "tea"


def test_a_food_that_leaves_and_returns_is_still_in_its_meals(small, build):
    typed = small / "input" / "typed.csv"
    text = "user_id,date,meal,food_name\nperson-001,2024-05-01,lunch,Rolled oats with milk\n"
    typed.write_text(text)
    build(small)
    before = words(small)
    typed.unlink()
    build(small, "entries", "foods")
    typed.write_text(text)
    build(small)
    assert words(small) == before


def test_ids_are_not_reused_after_a_spell_without_a_diary(tmp_path, build):
    folder, home = diaries.write(tmp_path / "input", months=()), tmp_path / "home"
    diaries.entries("2024-01", [0]).write_csv(folder / "entries.csv")
    build(home, paths=folder)
    forget("person-000", home=home)
    diaries.entries("2024-01", [1]).write_csv(folder / "entries.csv")
    build(home)
    assert [*query(home, "FROM diet_word_profiles")["word"]] == [2]


def test_a_food_table_alone_does_not_replace_a_diary(small, cli):
    before = diaries.stored(small)
    assert "diary is gone" in cli("run", small / "input" / "foods.csv", "--home", small).err
    assert diaries.stored(small) == before
