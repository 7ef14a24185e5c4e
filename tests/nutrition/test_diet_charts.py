import csv
import io
from collections import Counter
from dataclasses import replace
from importlib.resources import files

import duckdb
import polars as pl
import pytest

from diet2vec_assets.errors import Refusal
from diet2vec_assets.nutrition import Impossible, plan

MACROS = {"carbs_g": 4, "fat_g": 9, "protein_g": 4}


def query(home, sql):
    with duckdb.connect(home / "diet2vec.duckdb", read_only=True) as connection:
        return connection.execute(sql).fetchall()


def meals_of(chart):
    return [meal for day in chart["days"] for meal in day["meals"]]


def check_days(chart, calories, percents):
    for day in chart["days"]:
        total = pl.DataFrame(item for meal in day["meals"] for item in meal["items"]).sum()
        total = total.row(0, named=True)
        assert total["calories"] == pytest.approx(calories, rel=0.03)
        assert day["totals"]["calories"] == pytest.approx(total["calories"], abs=0.01)
        for (name, kcal), percent in zip(MACROS.items(), percents, strict=True):
            assert 100 * kcal * total[name] / total["calories"] == pytest.approx(percent, abs=3)
        assert total["fiber_g"] >= 0.014 * calories
        assert 9 * total["saturated_fat_g"] < 0.1 * calories
        assert total["sodium_mg"] <= 2300
        assert [meal["slot"] for meal in day["meals"]][:3] == ["breakfast", "lunch", "dinner"]
    uses = Counter(frozenset(item["food_id"] for item in meal["items"]) for meal in meals_of(chart))
    assert max(uses.values()) <= 2


@pytest.fixture(scope="module")
def week(demo_home):
    return plan("lose", calories=1500, home=demo_home)


def test_a_week_meets_its_targets_and_varies(week):
    chart = week.to_dict()
    assert len(chart["days"]) == 7
    check_days(chart, 1500, (45, 30, 25))
    assert week.items["food_id"].n_unique() > 40


def test_each_meal_was_logged_in_that_slot_at_those_portions(week, demo_home):
    rows = query(
        demo_home,
        """SELECT any_value(slot), list((food_id::VARCHAR, round(servings::DOUBLE, 2))) FROM (
            SELECT user_id, date, meal, food_id, sum(servings) AS servings FROM entries GROUP BY ALL
        ) JOIN meals USING (user_id, date, meal) GROUP BY user_id, date, meal""",
    )
    logged = {(slot, frozenset(items)) for slot, items in rows}
    for meal in meals_of(week.to_dict()):
        items = frozenset((str(i["food_id"]), round(i["servings"], 2)) for i in meal["items"])
        assert (meal["slot"], items) in logged


def test_hard_targets_use_only_portions_that_were_logged(demo_home):
    chart = plan("high-protein", calories=2400, diet="vegetarian", days=2, home=demo_home)
    check_days(chart.to_dict(), 2400, (40, 30, 30))
    assert "resized" in chart.items["source"]
    logged = query(demo_home, "SELECT DISTINCT food_id, round(servings::DOUBLE, 2) FROM entries")
    assert set(chart.items.select("food_id", pl.col("servings").round(2)).rows()) <= set(logged)
    assert any("cannot prove an allergen" in note for note in chart.notes)


def test_a_chart_repeats_until_the_seed_changes(cli, demo_home):
    flags = ("plan", "--calories", 2000, "--days", 1, "--json", "--home", demo_home)
    assert cli(*flags).json == cli(*flags).json != cli(*flags, "--seed", 1).json


def test_a_users_chart_stays_near_their_habits(demo_home):
    user = query(demo_home, "SELECT mode(user_id) FROM entries")[0][0]
    theirs = [
        row[0] for row in query(demo_home, f"SELECT food_id FROM entries WHERE user_id = '{user}'")
    ]
    charts = (plan(calories=2000, days=2, user=who, home=demo_home) for who in (user, None))
    personal, general = (chart.items["food_id"].is_in(theirs).mean() for chart in charts)
    assert personal > max(0.6, general + 0.2)
    with pytest.raises(Refusal, match="no such user"):
        plan(calories=2000, user="nobody", home=demo_home)


def test_an_impossible_request_names_only_the_targets_that_conflict(demo_home):
    with pytest.raises(Impossible, match=r"No chart is possible.*sodium of at most 5 mg") as caught:
        plan(calories=2000, sodium_mg=5, home=demo_home)
    assert "saturated_fat_g" not in caught.value.conflict


def test_the_terminal_and_files_show_the_same_chart(cli, demo_home, tmp_path):
    flags = ("plan", "--calories", 2000, "--days", 1, "--home", demo_home, "--out")
    shown = cli(*flags, tmp_path / "chart.csv").out
    rows = list(csv.DictReader((tmp_path / "chart.csv").open(encoding="utf-8")))
    assert all(row["food_name"] in shown for row in rows)
    assert f"{sum(float(row['calories']) for row in rows):,.0f}" in shown


def test_names_stay_text_and_an_unknown_total_stays_unknown(week):
    name = '=HYPERLINK("x")<script>'
    items = week.items.with_columns(
        food_name=pl.lit(name), sodium_mg=pl.when(pl.col("meal") > 1).then("sodium_mg")
    )
    chart = replace(week, items=items)
    assert next(csv.DictReader(io.StringIO(chart.to_csv())))["food_name"] == f"'{name}"
    page = chart.to_html()
    assert "<script>" not in page
    assert page.count("&lt;script&gt;") == len(items)
    assert page.count("≤ 2,300") == page.count("<td>unknown</td>") / 2 + 1 == 8


def test_a_food_table_alone_gives_plain_meals(build, tmp_path):
    source = files("diet2vec_assets.sources.demo") / "catalogue.csv"
    foods = pl.read_csv(source.read_bytes(), comment_prefix="#", infer_schema_length=None)
    foods = foods.with_columns(food_id=pl.int_range(pl.len()).cast(pl.String).str.zfill(4))
    foods.write_parquet(tmp_path / "foods.parquet")
    build(tmp_path / "home", paths=[tmp_path / "foods.parquet"])
    build(tmp_path / "home", "nutrient_groups")
    chart = plan(calories=2000, diet="vegan", days=3, home=tmp_path / "home")
    check_days(chart.to_dict(), 2000, (50, 30, 20))
    served = chart.items.join(foods.select("food_id", "origin"), on="food_id", how="left")
    assert set(served["origin"]) == {"plant"}
    assert served["grams"].is_between(5, 300).all()


def small_diary(folder):
    """Six adults share four meals. Each other food is one that they must not be offered."""
    shared = {"breakfast": "porridge", "lunch": "sandwich", "dinner": "stew", "snack": "yogurt"}
    rows = [(f"adult{n}", meal, name, 400) for n in range(6) for meal, name in shared.items()]
    rows += [(f"adult{n}", "dinner", "mystery pie", None) for n in range(6)]
    rows += [(f"adult{n}", "dinner", "beef in red wine", 400) for n in range(6)]
    rows += [(f"child{n}", "dinner", "fish fingers", 400) for n in range(6)]
    rows += [("adult0", "dinner", "secret recipe", 400)]
    entries = pl.DataFrame(rows, ["user_id", "meal", "food_name", "sodium_mg"], orient="row")
    size = pl.when(meal="snack").then(0.4).otherwise(1)
    entries.with_columns(
        day=pl.int_range(pl.len()),
        calories=600 * size,
        carbs_g=75 * size,
        fat_g=20 * size,
        protein_g=30 * size,
        saturated_fat_g=4 * size,
    ).write_csv(folder / "entries.csv")
    users = entries.select("user_id").unique()
    age = pl.when(pl.col("user_id").str.starts_with("child")).then(9).otherwise(40)
    users.with_columns(age=age).write_csv(folder / "users.csv")


def test_what_is_private_unknown_or_for_children_is_left_out(build, tmp_path):
    (folder := tmp_path / "input").mkdir()
    small_diary(folder)
    build(tmp_path / "home", paths=[folder])

    def dinners(ignore=("fiber",), **request):
        chart = plan(calories=2000, days=1, ignore=ignore, home=tmp_path / "home", **request)
        return chart.items.filter(slot="dinner")["food_name"].to_list()

    assert dinners() == ["stew"]
    with pytest.raises(Impossible, match="0 for dinner"):
        dinners(avoid=["stew"])
    assert dinners(avoid=["stew"], ignore=["fiber", "sodium"]) == ["mystery pie"]
    assert dinners(avoid=["stew", "wine"], user="adult0") == ["secret recipe"]
    assert dinners(avoid=["stew"], user="adult1") == ["beef in red wine"]
    with pytest.raises(Refusal, match="--ignore fiber"):
        dinners(ignore=[])
    with pytest.raises(Refusal, match="for adults"):
        dinners(user="child0")


def test_a_chart_replaces_a_chart_but_no_diary_or_home(week, demo_home, tmp_path):
    (diary := tmp_path / "a.csv").write_text("mine")
    for path in (diary, demo_home / "state.json"):
        before = path.read_bytes()
        with pytest.raises(Refusal):
            week.save(path)
        assert path.read_bytes() == before
    for _ in range(2):
        week.save(tmp_path / "chart.csv")
    assert (tmp_path / "chart.csv").read_text("utf-8") == week.to_csv()
