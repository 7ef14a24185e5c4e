import json
import zipfile
from datetime import date, time

import polars as pl
import pytest

from diet2vec_assets.errors import Refusal

LOSE_IT = "Date,Name,Icon,Meal,Quantity,Units,Calories,Deleted,Fat (g),Sodium (mg)"
WEIGHTS = "Date,Weight,Last Updated,Deleted\n01/02/2024,200,x,false\n01/03/2024,20,x,true\n"
SERVINGS = "Day,Time,Group,Food Name,Amount,Energy (kcal),Net Carbs (g),Added Sugars (g),Carbs (g)"


def logged(day, food):
    return f"01/{day:02}/2024,{food},Default,Lunch,1,Each,200,0,5,100"


@pytest.mark.parametrize(("meal", "no", "yes"), [("Meal", "0", "1"), ("Type", "false", "true")])
def test_lose_it(write, load, meal, no, yes):
    path = write(
        "ann.csv",
        LOSE_IT.replace("Meal", meal),
        f'01/02/2024,Nachos,Chip,Tea time,2.5,Servings,"1,150",{no},n/a,900',
        f"01/02/2024,Rice,Rice,Dinner,150,Grams,195,{no},1,2",
        f"01/02/2024,My stew,Soup,Dinner,1,Grams,400,{no},9,700",
        f"01/02/2024,Fudge,Candy,Dinner,1,Each,90,{yes},4,10",
        f"01/02/2024,Rowing,Boat,Exercise,20,minutes,-150,{no}",
    )
    loaded = load(path)
    assert loaded.entries.select("user_id", "date").unique().rows() == [("ann", date(2024, 1, 2))]
    assert loaded.entries.select("meal", "grams", "calories", "fat_g").rows() == [
        ("Tea time", None, 1150, None),
        ("Dinner", 150, 195, 1),
        ("Dinner", None, 400, 9),
    ]
    assert loaded.lines() == {5: "deleted in the app", 6: "exercise, not food"}


@pytest.mark.parametrize(
    ("plan", "unit", "weights"),
    [("1 lb per week", "auto", [90.718]), ("maintain", "kg", [200]), ("maintain", "auto", [])],
)
def test_the_lose_it_zip_never_guesses_a_weight_unit(tmp_path, load, plan, unit, weights):
    with zipfile.ZipFile(tmp_path / "ann.zip", "w") as archive:
        archive.writestr("food-logs.csv", f"{LOSE_IT}\n{logged(2, 'Soup')}\n")
        archive.writestr("weights.csv", WEIGHTS)
        archive.writestr("profile.csv", f"Name,Value\nPlan,{plan}\n")
        archive.writestr("recipes.csv", "Name,UniqueId,Calories\nSecret stew,a1,900\n")
    loaded = load(tmp_path / "ann.zip", weight_unit=unit)
    assert loaded.weights["weight_kg"].round(3).to_list() == weights
    assert {*loaded.entries["user_id"], *loaded.weights["user_id"]} == {"ann"}
    assert loaded.foods.is_empty()
    assert not loaded.unrecognised


def test_a_cohort_has_ids_that_stay_when_someone_joins(write, load, tmp_path):
    owners = {
        "ann/food-logs.csv": "ann",
        "bo/food-logs.csv": "bo",
        "cy_2024-02-01.csv": "cy",
        "north/p1.csv": "north/p1",
        "south/p1.csv": "south/p1",
        "0042/loseit-export/food-logs (1).csv": "0042",
    }
    expected = {}
    for number, (name, owner) in enumerate(owners.items()):
        write(f"study/{name}", LOSE_IT, logged(2, f"Food {number}"))
        expected[f"Food {number}"] = owner
        assert dict(load(tmp_path / "study").entries["food_name", "user_id"].rows()) == expected
    assert load(tmp_path / "study/ann/food-logs.csv").entries["user_id"].item() == "ann"
    with pytest.raises(Refusal, match="same user id"):
        load(tmp_path / "study/north", tmp_path / "study/south")


def test_overlapping_exports_give_each_day_once(write, load, tmp_path):
    write("ann/2024-01-02.csv", LOSE_IT, logged(1, "Egg"), logged(2, "Fig"))
    write("ann/2024-01-03.csv", LOSE_IT, logged(2, "Fig"), logged(2, "Fig"), logged(3, "Ham"))
    loaded = load(tmp_path / "ann")
    assert sorted(loaded.entries["food_name"]) == ["Egg", "Fig", "Fig", "Ham"]
    assert loaded.lines() == {3: "the day is in a later export"}


def test_two_people_are_not_taken_for_one(write, load, tmp_path):
    write("food-logs.csv", LOSE_IT, logged(1, "Egg"), logged(2, "Fig"))
    write("food-logs (1).csv", LOSE_IT, logged(1, "Ham"), logged(2, "Jam"))
    with pytest.raises(Refusal, match="other foods on the same days"):
        load(tmp_path)


def test_a_copy_never_gives_a_person_another_id(write, load, tmp_path):
    for name in ("annabel.csv", "annabel - Copy.csv", "backup/annabel.csv"):
        write(name, LOSE_IT, logged(1, "Egg"))
    assert load(tmp_path).entries["user_id"].to_list() == ["annabel"]
    write("old.csv", LOSE_IT, logged(1, "Egg"))
    with pytest.raises(Refusal, match="Delete the copy"):
        load(tmp_path)


def test_plain_files_can_be_one_person_each(write, load, tmp_path):
    for name in ("ann", "bo"):
        write(f"{name}.csv", "date,meal,food", f"2024-05-20,lunch,{name}'s pie")
    with pytest.raises(Refusal, match="user_id=@file"):
        load(tmp_path)
    assert load(tmp_path, columns={"user_id": "@file"}).entries["user_id"].to_list() == [
        "ann",
        "bo",
    ]


def test_cronometer(write, load, tmp_path):
    write(
        "ann/servings.csv",
        SERVINGS,
        "2024-05-20,7:05 PM,Dinner,Beans,120.00 g,150,18,1,27",
        "2024-05-20,9:00 AM,Uncategorized,Zinc,1.00 tablet,,,,",
    )
    summary = write("ann/dailysummary.csv", "Date,Energy (kcal),Completed", "2024-05-20,150,true")
    loaded = load(tmp_path)
    assert loaded.entries.select("meal", "time", "grams", "carbs_g", "sugar_g").rows() == [
        ("Dinner", time(19, 5), 120, 27, None),
        (None, time(9), None, None, None),
    ]
    assert loaded.unrecognised == [str(summary)]
    with pytest.raises(Refusal, match=r"names no foods.*servings"):
        load(summary)


def test_the_myfitnesspal_premium_export_is_refused(write, load):
    with pytest.raises(Refusal, match="names no foods"):
        load(write("a.csv", "Date,Meal,Calories,Polyunsaturated Fat", "2024-05-20,Lunch,500,2"))


def test_myfitnesspal_diaries(write, load):
    def dish(name, **values):
        return {"name": name, "nutritions": [{"name": k, "value": v} for k, v in values.items()]}

    dishes = [
        dish("Acme - Chili, hot, 1,000 g", Calories="1,100", Sodium="3,400"),
        dish("Quick Added Calories, 90 calories", Calories="90", Sodium="0"),
    ]
    day = json.dumps([{"meal": "Supper", "dishes": dishes}])
    lines = (f"09\t2015-02-0{n}\t{meals}\t{{}}" for n, meals in enumerate([day, day[:40], "[]"], 1))
    loaded = load(write("mfp-diaries.tsv", *lines))
    assert loaded.entries.select("user_id", "food_id", "grams", "calories", "sodium_mg").rows() == [
        ("09", "name:acme - chili, hot", 1000, 1100, 3400),
        ("09", None, None, 90, None),
    ]
    assert loaded.lines() == {2: "unreadable JSON", 3: "a day with no dishes"}


def test_timed_logs_form_meals_from_gaps(write, cli):
    times = ["07:00", "07:10", "13:00", "20:00"]
    rows = (f"p1,Toast,2024-05-20 {clock}:00+00:00" for clock in times)
    path = write("a.csv", "unique_code,desc_text,original_logtime", *rows)
    assert cli("check", path, "--json").json["meals"] == 3
    assert cli("check", path, "--json", "--meal-gap-minutes", 5).json["meals"] == 4


def test_cronometers_biometrics_are_weigh_ins(write, load, tmp_path):
    write("ann/servings.csv", SERVINGS, "2024-05-20,,Dinner,Beans,120.00 g,150,18,1,27")
    rows = ["Weight,lbs,200", "Weight (Acme scale),kg,90.5", "Blood Pressure,mmHg,120/80"]
    write("ann/biometrics.csv", "Day,Metric,Unit,Amount", *(f"2024-05-20,{row}" for row in rows))
    loaded = load(tmp_path)
    weights = loaded.weights.select("user_id", pl.col("weight_kg").round(1))
    assert weights.rows() == [("ann", 90.7), ("ann", 90.5)]
    assert loaded.audit["reason"].to_list() == ["another measurement than weight"]
