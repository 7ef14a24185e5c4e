import json

import duckdb
import pytest

from diet2vec_assets.layout import NUTRIENTS

HEAD = "user_id,date,meal,time,food_id,food_name,servings,grams,calories"


def test_check_agrees_with_run(write, cli, tmp_path):
    write(
        "in/foods.csv",
        "food_id,food_name,serving_g,calories,fat_g",
        "1,Rye bread,40,100,1",
        "2,Hard cheese,,120,10",
        "2,Hard cheese,,,",
    )
    write(
        "in/first.csv",
        HEAD,
        "ann,2024-01-31,Lunch,,1,,2,,",
        "ann,2024-01-31,lunch,,1,,,100,",
        "ann,2024-02-01,,08:00,2,,1,,6000",
        "ann,2024-02-01,,15:00,2,,,30,",
        "bo,2024-02-01,dinner,,9,,1,,",
        "bo,2024-02-01,dinner,,1,,-1,,",
    )
    write(
        "in/second.csv",
        HEAD,
        "ann,2024-02-01,,08:05,,Pear,,,60",
        "cy,2024-02-02,tea,,,Quick add,,,700",
    )
    checked = cli("check", tmp_path / "in", "--json", "--home", tmp_path / "home").json
    assert not (tmp_path / "home").exists()
    assert checked["totals"]["calories"] == 200 + 250 + 6000 + 60 + 700
    assert checked["unknown_foods"] == 1

    assert cli("run", tmp_path / "in", "--select", "input", "--home", tmp_path / "home").status == 0
    with duckdb.connect(tmp_path / "home/diet2vec.duckdb", read_only=True) as stored:
        sums = ", ".join(f"sum({name})" for name in NUTRIENTS)
        totals = stored.sql(f"SELECT {sums} FROM meals").fetchall()[0]
        meals = stored.sql(
            "SELECT sum(entries), count(DISTINCT user_id), count(*) FROM meals"
        ).fetchall()[0]
        days = stored.sql("SELECT count(*), count_if(implausible) FROM days").fetchall()[0]
        reasons = stored.sql("SELECT reason, count(*) FROM audit GROUP BY ALL").fetchall()
    assert [checked["totals"][name] for name in NUTRIENTS] == pytest.approx(list(totals))
    assert (checked["entries"], checked["users"], checked["meals"]) == meals == (7, 3, 5)
    assert (checked["days"], checked["implausible_days"]) == days == (4, 2)
    assert checked["set_aside"] == dict(reasons) == {"negative servings": 1, "repeated food_id": 1}


def test_a_mostly_bad_file_is_shown_and_fails_both_commands(write, cli, tmp_path):
    bad = ["ann,someday,lunch,,,Pear\x1b[2J,,,60"] * 5
    path = write("a.csv", HEAD, "ann,2024-02-01,lunch,,,Pear,,,60", *bad)
    shown = cli("check", path)
    assert shown.status == 1
    assert f"{path}, line 3: unreadable date" in shown.out
    assert "\x1b" not in shown.out
    assert "5 of a file's 6 rows were set aside" in shown.err
    result = json.loads(cli("check", path, "--json").out)
    assert [row["line"] for row in result["examples"]] == [3, 4, 5]
    assert "set aside" in cli("run", path, "--home", tmp_path / "home").err


@pytest.mark.parametrize(
    ("rows", "cause"), [([], "empty"), (["ann,2024-02-01,lunch,,1,,1,,"], "no food table lists")]
)
def test_check_fails_where_run_would(write, cli, rows, cause):
    result = cli("check", write("a.csv", HEAD, *rows))
    assert result.status == 1
    assert cause in result.err
