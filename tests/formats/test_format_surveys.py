from datetime import time

import polars as pl
import pyreadstat
import pytest

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources import transport
from diet2vec_assets.sources.inventory import take_inventory
from diet2vec_assets.stages.asset import Context
from diet2vec_assets.stages.assets import INPUTS
from diet2vec_assets.stages.runner import run_assets


def write_xpt(path, **columns):
    frame = pl.DataFrame(columns).cast({pl.Int64: pl.Float64})
    pyreadstat.write_xport(frame, str(path), file_format_version=5)


def write_cycle(folder, name, first, food, days=(1, 2), suffix=""):
    """Two people, of whom the second has an unreliable recall and no second day's weight."""
    for day in days:
        columns = {
            "SEQN": [first] * 3 + [first + 1],
            f"WTDRD1{suffix}": [5200] * 4,
            f"WTDR2D{suffix}": [10400] * 3 + [0],
            f"DR{day}DRSTZ": [1, 1, 1, 4],
            f"DR{day}_020": [36000, 36000, 55800, 0],
            f"DR{day}_030Z": [6, 6, 6, 8],
            f"DR{day}IFDCD": [51000001, 94000100, 51000001, 11000000],
            f"DR{day}IGRMS": [40, 240, 20, None],
            f"DR{day}IKCAL": [110, 0, 55, None],
        }
        write_xpt(folder / f"{name.format(f'DR{day}IFF')}.xpt", **columns)
    people = [first, first + 1]
    write_xpt(folder / f"{name.format('DRXFCD')}.XPT", DRXFDCD=[51000001], DRXFCLD=[food])
    design = {"SDMVSTRA": [9, 9], "SDMVPSU": [1, 2]}
    write_xpt(
        folder / f"{name.format('DEMO')}.xpt",
        SEQN=people,
        RIAGENDR=[2, 1],
        RIDAGEYR=[44, 0],
        **design,
    )
    write_xpt(
        folder / f"{name.format('BMX')}.xpt",
        SEQN=[first],
        BMXHT=[160.0],
        BMXWT=[64.0],
        BMXBMI=[25.0],
    )


def users_of(folder, scratch):
    context = Context(Settings(), inventory=lambda: take_inventory([folder], Settings()))
    stages = [stage for stage in INPUTS if stage.name == "users"]
    return run_assets(stages, context, {}, scratch)["users"].read("users")


def test_nhanes_entries(tmp_path, load, cli, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_BATCH_ROWS", 2)
    write_cycle(tmp_path, "{}_H", 100, "Roll")
    write_cycle(tmp_path, "{}_I", 200, "Roll, plain")
    loaded = load(tmp_path)
    day = loaded.entries.filter(user_id="100", day=2)
    assert day.select("meal", "time", "food_name", "calories", "_coded").rows() == [
        ("snack", time(10), "Roll", 110, True),
        ("snack", time(10), "Sweet or beverage, code 94000100", 0, True),
        ("snack", time(15, 30), "Roll", 55, True),
    ]
    assert loaded.entries.filter(user_id="200")["food_name"][0] == "Roll, plain"
    assert loaded.lines() == {4: "the survey did not rate the recall reliable"}
    assert cli("check", tmp_path, "--json").json["meals"] == 8


def test_pooled_cycles_share_the_population_by_their_length(tmp_path, tmp_path_factory):
    write_cycle(tmp_path, "{}_I", 100, "Roll")
    write_cycle(tmp_path, "P_{}", 200, "Roll", suffix="PP")
    users = users_of(tmp_path, tmp_path_factory.mktemp("builds"))
    assert users["survey_weight"].round(6).to_list() == [4000, None, 6400, None]
    assert users["survey_weight_day1"].round(6).to_list() == [2000, 2000, 3200, 3200]
    facts = users.select("user_id", "age", "sex", "stratum", "psu", "height_cm", "weight_kg", "bmi")
    assert facts.head(2).rows() == [
        ("100", 44, "female", 9, 1, 160, 64, 25),
        ("101", 0, "male", 9, 2, None, None, None),
    ]


def test_one_day_takes_the_one_day_weight(tmp_path, tmp_path_factory):
    write_cycle(tmp_path, "{}_I", 100, "Roll", days=[1])
    assert users_of(tmp_path, tmp_path_factory.mktemp("builds"))["survey_weight"][0] == 5200


def test_a_users_table_gets_plain_names_and_numbers(write, tmp_path, tmp_path_factory):
    write("foods.csv", "food_name,calories", "Bun,140")
    write("people.csv", "User ID;AGE;Survey weight;Clinic", "007;44;1,5;012")
    assert users_of(tmp_path, tmp_path_factory.mktemp("builds")).to_dicts() == [
        {"user_id": "007", "age": 44, "survey_weight": 1.5, "Clinic": "012"}
    ]


def test_a_users_table_has_one_decimal_mark(write, tmp_path, tmp_path_factory):
    write("foods.csv", "food_name,calories", "Bun,140")
    rows = ["a\t44\t1.800\t70,5", "b\t#VALUE!\t900\t9", "c\t9\t\t120"]
    write("people.tsv", "user_id\tage\ttarget\tweight_kg", *rows)
    users = users_of(tmp_path, tmp_path_factory.mktemp("builds"))
    assert users["age", "target", "weight_kg"].rows() == [
        (44, 1800, 70.5),
        (None, 900, 9),
        (9, None, 120),
    ]


def test_cycles_that_share_people_are_refused(tmp_path, load):
    write_cycle(tmp_path, "{}_J", 93_704, "Roll")
    write_cycle(tmp_path, "P_{}", 109_263, "Roll", suffix="PP")
    with pytest.raises(Refusal, match="one or the other"):
        load(tmp_path)


def test_nhanes_2001(tmp_path, load):
    row = {
        "SEQN": 9970,
        "DRDDRSTZ": 1,
        "DRD020": 64800,
        "DRD030Z": 3,
        "DRDIFDCD": 5,
        "DRDISODI": 80,
    }
    write_xpt(tmp_path / "DRXIFF_B.xpt", **{name: [value] for name, value in row.items()})
    write_xpt(tmp_path / "DRXFMT_B.xpt", FMTNAME=["DRXFDCD"], START=[5], LABEL=["BUN"])
    entries = load(tmp_path).entries
    assert entries.select("day", "meal", "food_name", "sodium_mg").rows() == [
        (1, "dinner", "BUN", 80)
    ]


@pytest.mark.parametrize(
    ("days", "first", "second"), [("RecallNo", "1", "2"), ("RecordNo,RecordDayNo", "1,1", "2,1")]
)
def test_asa24_keeps_snacks_and_days_apart(write, load, cli, days, first, second):
    path = write(
        "study_Items.csv",
        f"UserName,{days},IntakeStartDateTime,Occ_No,Occ_Name,FoodCode,KCAL,Food_Description",
        f"s1,{first},3/4/2022 0:00,1,2,511,100,Roll",
        f"s1,{first},3/4/2022 0:00,2,6,511,.,Roll",
        f"s1,{first},3/4/2022 0:00,3,6,511,100,Roll",
        f"s1,{second},3/4/2022 0:00,3,6,511,100,Roll",
    )
    assert load(path).entries["meal"].to_list() == ["brunch", "snack", "snack", "snack"]
    result = cli("check", path, "--json").json
    assert (result["meals"], result["first_date"], result["totals"]["calories"]) == (
        4,
        "2022-03-04",
        300,
    )


def test_nhanes_with_labels_in_place_of_codes(write, load):
    path = write(
        "day1.csv",
        "SEQN,DR1DRSTZ,DR1_020,DR1_030Z,DR1IFDCD,DR1IKCAL",
        "5,Reliable and met the minimum criteria,07:30:00,Desayuno,51000001,110",
        "5,Reliable and met the minimum criteria,54000,6,51000001,55",
        "6,Reported consuming breast-milk,07:30:00,Breakfast,51000001,20",
    )
    loaded = load(path)
    assert loaded.entries["meal", "time"].rows() == [("desayuno", time(7, 30)), ("snack", time(15))]
    assert loaded.lines() == {4: "the survey did not rate the recall reliable"}


def test_water_is_no_food_where_only_some_cycles_record_it(tmp_path, load):
    write_cycle(tmp_path, "{}_D", 31_200, "Roll", days=[1])
    assert "94000100" in load(tmp_path).entries["food_id"]
    write_cycle(tmp_path, "{}_C", 21_200, "Roll", days=[1])
    entries = load(tmp_path).entries
    assert {*entries["food_id"]} == {"51000001", None}
    assert entries["grams"].sum() == 2 * (40 + 240 + 20)
