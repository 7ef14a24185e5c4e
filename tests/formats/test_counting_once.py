"""Rows of totals, and rows that several files hold, are not counted again."""

import os
import random
from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

HEAD = "user_id,date,meal,food_name,calories"
DAY = "ann,2024-05-20"
EATEN = [f"{DAY},lunch,Banana,100", f"{DAY},lunch,Banana,100", f"{DAY},dinner,Stew,400"]
IN_ANOTHER_FILE = "the same row is in another file"


@pytest.mark.parametrize(
    "total",
    [
        f"{DAY},Total,,600",
        f"{DAY},,Daily totals:,600",
        f"{DAY},,,600",
        f"{DAY},dinner,Total,600",
        f"{DAY},lunch,Lunch total,200",
        f"{DAY},lunch,TOTAL,200",
        "ann,Total for May,,,600",
        "Grand total,,,,600",
        f"{DAY},,Monday Total (kcal),600",
        f"{DAY},Total,-,600",
        f"{DAY},Goal,,2000",
    ],
)
def test_a_row_of_totals_is_set_aside(write, load, total):
    loaded = load(write("a.csv", HEAD, *EATEN, total))
    assert loaded.lines() == {5: "a row of totals"}


@pytest.mark.parametrize(
    "food", ["Total,110", "Total Greek yogurt,400", ",400", "Dim sum,400", "Total for Kids bar,90"]
)
def test_a_food_is_no_total(write, load, food):
    assert not load(write("a.csv", HEAD, *EATEN, f"{DAY},dinner,{food}")).lines()


def test_totals_are_neither_foods_nor_people(write, check):
    write("foods.csv", "food_id,food_name,calories", "1,Total,110", "2,Bun,140", "Total,,250")
    write("users.csv", "user_id,age", "ann,40", "bo,9", "------", "Total,49")
    assert (check()["food_totals"]["calories"], check()["rows"]["users"]) == (250, 2)


def test_a_new_export_beside_the_old_one(write, check):
    write("diary.csv", HEAD, *EATEN)
    write("diary (1).csv", f"{HEAD},fat_g", *(f"{row},1" for row in [*EATEN, f"{DAY},tea,Bun,140"]))
    result = check()
    assert (result["totals"]["calories"], result["totals"]["fat_g"]) == (740, 4)
    assert result["set_aside"] == {IN_ANOTHER_FILE: 3}


def test_a_correction_replaces_the_old_row(write, check):
    os.utime(write("old.csv", HEAD, *EATEN), (0, 0))
    write("new.csv", HEAD, *EATEN[:2], f"{DAY},dinner,Stew,350")
    assert check()["totals"]["calories"] == 550


def test_files_of_other_layouts_on_the_same_day_are_no_repeats(write, check):
    write("foods.csv", "food_id,food_name,calories", "1,Bun,140")
    write("a.csv", HEAD, *EATEN)
    write("b.csv", "user_id,date,meal,food_id,servings", f"{DAY},lunch,1,1")
    write("c.csv", "user_id,date,time,food_name,calories", f"{DAY},21:00,Stew,400")
    assert check()["totals"]["calories"] == 600 + 140 + 400


def test_two_exports_may_round_differently(write, check):
    write("a.csv", HEAD, f"{DAY},lunch,Bun,140.26", f"{DAY},tea,Jam,50")
    write("b.csv", HEAD, f"{DAY},lunch,Bun,140")
    assert check()["entries"] == 2


def test_other_peoples_files_do_not_blur_a_comparison(write, check):
    for hour in ("10", "16"):
        write(f"{hour}.csv", f"{HEAD},time", f"{DAY},snack,Apple,50,{hour}:00")
        write(f"bo{hour}.csv", HEAD, "bo,2024-05-20,tea,Bun,140", f"bo,2024-05-{hour},tea,Bun,140")
    assert check()["entries"] == 2 + 3


def test_a_persons_own_file_may_be_cut_within_a_day(write, check):
    head = "date,meal,food_name"
    write("ann_2024-05-20.csv", head, "2024-05-19,tea,Bun", "2024-05-20,lunch,Soup")
    write("ann_2024-05-21.csv", head, "2024-05-20,dinner,Stew", "2024-05-21,tea,Bun")
    assert check("user_id=@file")["entries"] == 4


def test_weigh_ins_count_once(write, check):
    write("a.csv", HEAD, *EATEN)
    write("w.csv", "user_id,date,weight_kg", f"{DAY},70")
    write("w (1).csv", "user_id,date,weight_kg", f"{DAY},70", "ann,2024-05-21,70")
    assert check()["rows"]["weights"] == 2


def test_two_item_files_of_one_survey(write, check):
    head = "UserName,RecallNo,IntakeDate,Occ_No,FoodCode,KCAL,Food_Description"
    write("INF.csv", head, "s1,1,3/24/2015,1,511,100,Roll")
    write("INFMYPHEI.csv", f"{head},G_TOTAL", "s1,1,3/24/2015,1,511,100,Roll,1.5")
    assert (check()["entries"], check()["first_date"]) == (1, "2015-03-24")


def diary(seed, days):
    """Each day has ten foods, and some days a second helping of the first."""
    rng, rows = random.Random(seed), []
    for user in ("007", "7"):
        for day in range(days):
            foods = rng.sample(range(40), 10)
            when = date(2024, 1, 25) + timedelta(day)
            eaten = [(user, when, "lunch", f"Food {n}", rng.randint(1, 5000) / 8) for n in foods]
            rows += eaten[: rng.random() < 0.2] + eaten
    return pl.DataFrame(rows, HEAD.split(","), orient="row")


def save(rows, path):
    writers = {".csv": rows.write_csv, ".parquet": rows.write_parquet, ".xlsx": rows.write_excel}
    writers[path.suffix](path)


def assert_totals(cli, folder, rows):
    result = cli("check", folder, "--json", "--home", folder / ".home").json
    assert (result["entries"], result["users"]) == (len(rows), 2)
    assert result["totals"]["calories"] == pytest.approx(rows["calories"].sum())


KINDS = st.sampled_from(["csv", "parquet", "xlsx"])


@settings(max_examples=15)
@given(
    seed=st.integers(0, 999),
    parts=st.lists(st.tuples(st.integers(1, 60), st.integers(0, 25), KINDS), max_size=3),
    last=KINDS,
)
def test_cutting_overlapping_and_reordering_files(tmp_path_factory, cli, seed, parts, last):
    folder, rows, start = tmp_path_factory.mktemp("parts"), diary(seed, 3), 0
    # A cut between two identical rows could not be told from an overlap.
    cuts = [*rows.with_row_index().filter(pl.struct(rows.columns).is_first_distinct())["index"]]
    cuts.append(len(rows))
    for name, (end, overlap, kind) in zip("zbm", sorted(parts), strict=False):
        save(rows[cuts[start] : cuts[end]].reverse(), folder / f"{name}.{kind}")
        start = max(end - overlap, 0)
    save(rows[cuts[start] :], folder / f"k.{last}")
    assert_totals(cli, folder, rows)


def test_a_file_dealt_out_row_by_row_keeps_its_second_helpings(tmp_path, cli):
    rows = diary(0, 20)
    assert rows.is_duplicated().any()
    for part in range(3):
        save(rows.gather_every(3, part), tmp_path / f"{part}.parquet")
    assert_totals(cli, tmp_path, rows)
