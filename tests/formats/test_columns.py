"""What each column is read as, what is refused, and that every remedy on offer works."""

import polars as pl
import pytest
import xlsxwriter

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.columns import recognise, resembled_nutrient

HEAD = "user_id,date,meal,food_name"
MEAL = "ann,2024-05-20,lunch"


@pytest.mark.parametrize(
    ("header", "name", "factor"),
    [
        ("total_carb", "carbs_g", 1),
        ("Carbohydrate, by difference (G)", "carbs_g", 1),
        ("ENERGYKILOCALORIES", "calories", 1),
        ("Energy (kJ) (kJ)", "calories", 1 / 4.184),
        ("Energy with dietary fibre, equated (kJ)", "calories", 1 / 4.184),
        ("Total lipid (fat)", "fat_g", 1),
        ("Fatty acids, total saturated (g)", "saturated_fat_g", 1),
        ("Sodium, Na (g)", "sodium_mg", 1000),
        ("grams of protein", "protein_g", 1),
        ("Eiweiß (g)", "protein_g", 1),
        ("Dietary fibre [mg]", "fiber_g", 0.001),
    ],
)
def test_headers_that_are_read(header, name, factor):
    [(found, column)] = recognise([header], {}).items()
    assert (found, column.factor) == (name, pytest.approx(factor))


@pytest.mark.parametrize(
    "header",
    [
        *("Trans Fat (g)", "Fat (% of energy)", "Calories from fat", "Net Carbs (g)"),
        *("Added sugars", "Sugar alcohols (g)", "Satd FA /100g FA (g)", "Calories Burned"),
        *("Polyunsaturated fat", "protein_goal", "Calcium (mg)", "Sulfate", "Alcohol (% vol)"),
    ],
)
def test_other_measures_are_neither_read_nor_in_doubt(header):
    assert not recognise([header], {})
    assert not resembled_nutrient(header)


def test_check_says_what_each_column_was_read_as(write, check, cli):
    path = write("a.csv", "User,Date,Meal,Food,Energy (kJ),Mood", f"{MEAL},Soup,836.8,3")
    names = ["user_id", "date", "meal", "food_name", "calories", None]
    headers = ["User", "Date", "Meal", "Food", "Energy (kJ)", "Mood"]
    assert check()["columns"] == {str(path): dict(zip(headers, names, strict=True))}
    assert "Energy (kJ) as calories\n    Not read: Mood" in cli("check", path).out
    assert check("fat_g=Fet")["warnings"] == ["No file has the header 'Fet' that --column gives."]


def test_a_doubtful_nutrient_is_refused_and_both_remedies_work(write, check, remedy):
    header = f"{HEAD},nf kJ eaten,Chef's salt estimate,Sugar craving"
    write("a.csv", header, f"{MEAL},Soup,836.8,1.5,strong")
    totals = check(*remedy())["totals"]
    assert (totals["calories"], totals["sodium_mg"], totals["sugar_g"]) == (200, 600, None)
    ignoring = remedy(number=1)
    totals = check(*ignoring, *remedy(*ignoring))["totals"]
    assert (totals["calories"], totals["sodium_mg"]) == (None, 600)


@pytest.mark.parametrize(
    ("header", "cells", "nutrient", "total"),
    [
        ("calories,fat_g,carbs_g,protein_g", "1255.2,12,40,8", "calories", 900),
        ("Energy (kJ),fat_g,carbs_g,protein_g", "300,12,40,8", "calories", 900),
        ("calories,Sodium", "250,0.6", "sodium_mg", 1800),
        ("calories,Sodium (g)", "250,600", "sodium_mg", 1800),
        ("calories,Salt", "250,1500", "sodium_mg", 1800),
    ],
)
def test_the_remedy_for_a_wrong_unit_works(write, check, remedy, header, cells, nutrient, total):
    write("a.csv", f"{HEAD},{header}", *[f"{MEAL},Pie,{cells}"] * 3)
    assert check(*remedy())["totals"][nutrient] == pytest.approx(total)


def test_the_remedy_offers_the_nutrient_and_not_its_kin(write, check, remedy):
    fats = "Data.Fat.Monosaturated Fat,Data.Fat.Saturated Fat"
    write("a.csv", f"Description,Data.Fat Calories,Data.Kilocalories,{fats}", "Ghee,890,900,29,62")
    totals = check(*remedy())["food_totals"]
    assert (totals["calories"], totals["saturated_fat_g"]) == (900, 62)


@pytest.mark.parametrize(
    ("lines", "calories"),
    [
        (["product_name,calories_100g,fat_100g", "Bar,400,10"], 400),
        (["food_name,kcal,total_calories", "Bar,400,1900"], 400),
        (["food_name,Energy,Protein", ",kJ,g", "Bar,1673.6,10"], 400),
        ([",Calories,Fat (g)", "Oat bar,400,10"], 400),
        (["name,time,servings,calories", "Stew,90,6,400"], 400),
        (["Food,Serving size (g),Calories per 100g,Fat (g)", "Cheese,30,400,33"], 120),
    ],
)
def test_food_tables_as_they_come(write, check, lines, calories):
    write("a.csv", *lines)
    assert (check()["foods"], check()["food_totals"]["calories"]) == (1, calories)


@pytest.mark.parametrize(
    "lines",
    [
        ["user_id,date,time,name,minutes,calories", "ann,2024-05-20,18:00,Running,30,400"],
        ["user_id,date,calories", "ann,2024-05-20,140"],
        ["ID,Name,Age,Cholesterol", "ann,Ann,30,190"],
    ],
)
def test_other_tables_beside_a_diary_are_not_food(write, check, lines):
    write("a.csv", f"{HEAD},calories", f"{MEAL},Bun,140")
    other, result = write("b.csv", *lines), check()
    assert (result["foods"], result["totals"]["calories"]) == (1, 140)
    assert result["unrecognised"] == [str(other)]


def test_a_meals_id_keeps_two_snacks_apart(write, check):
    rows = (f"ann,2024-05-20,Snack,{row}" for row in ("Bun,1", "Tea,1", "Pear,2"))
    write("a.csv", f"{HEAD},Meal ID", *rows)
    assert check()["meals"] == 2


def test_a_diary_without_meals_can_take_each_day_for_one(write, check, remedy):
    write("a.csv", "user_id,date,food", "ann,2024-05-20,Bun", "ann,2024-05-20,Tea")
    assert check(*remedy(number=1))["meals"] == 1


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("UserName,RecallNo,Occ_No,FoodCode,Food_Description,KCAL", "ann,1,1,511,Roll,9"),
        ("SEQN,DR1_030Z,DR1IFDCD,DR1IKCAL", "5,1,511,9"),
        ("Date,Name,Meal,Quantity,Units,Calories", "01/22/2024,Roll,Lunch,1,Each,9"),
        ("Day,Group,Food Name,Amount,Energy (kcal)", "2024-01-22,Lunch,Roll,1 each,9"),
        ("unique_code,desc_text,original_logtime", "p1,Roll,2024-01-22 08:00"),
    ],
)
def test_a_mapping_wins_in_every_diary_format(write, load, header, row):
    path = write("a.csv", f"{header},Wer,Was,Wann,Brennwert", f"{row},bo,Bap,Tea,418.4")
    mapping = {"user_id": "Wer", "food_name": "Was", "meal": "Wann", "energy_kj": "Brennwert"}
    entries = load(path, columns=mapping).entries
    assert entries["user_id", "food_name", "meal", "calories"].rows() == [("bo", "Bap", "Tea", 100)]


@pytest.mark.parametrize(
    "header", ["Food code,Main food description,Energy (kcal)", "code,product_name,energy_100g"]
)
def test_a_mapping_wins_in_food_tables(write, load, header):
    path = write("a.csv", f"{header},Was,Brennwert", "1,Roll,9,Bap,418.4")
    foods = load(path, columns={"food_name": "Was", "energy_kj": "Brennwert"}).foods
    assert foods["food_name", "serving_g", "calories"].rows() == [("Bap", 100, 100)]


def test_a_mapped_header_keeps_its_own_unit_and_basis(write, load):
    path = write("a.csv", f"{HEAD},grams,Brennwert (kJ) pro 100 g", f"{MEAL},Bun,50,836.8")
    mapping = {"calories": "Brennwert (kJ) pro 100 g"}
    assert load(path, columns=mapping).entries["calories"].item() == 100


@pytest.mark.parametrize(
    ("name", "foods"),
    [
        ("a.csv", "Food code,Main food description,Energy (kcal)"),
        ("a.csv", "code,product_name,energy-kcal"),
        ("foods eaten.csv", "food_id,food_name,calories"),
    ],
)
def test_people_and_days_make_a_diary(write, check, remedy, name, foods):
    write(name, f"Patient,Date,Time,{foods}", "ann,2024-05-20,12:00,1,Roll,90")
    result = check(*remedy())
    assert (result["entries"], result["totals"]["calories"]) == (1, 90)


def test_a_diary_with_an_unknown_food_header_is_not_a_users_table(write, load):
    path = write("a.csv", "user_id,date,Was", "ann,2024-05-20,Bun", "ann,2024-05-21,Tea")
    with pytest.raises(Refusal, match="no food_name"):
        load(path)


def test_a_diary_with_an_unknown_id_header_is_refused_even_among_others(write, remedy):
    write("foods.csv", "food_id,food_name", "1,Bun")
    write("a.csv", "user_id,date,meal,Nr,servings", f"{MEAL},1,2")
    assert remedy() == ["food_name=HEADER"]


def test_a_food_table_may_name_a_meal(write, check):
    write("a.csv", "Food,Meal type,Calories", "Bun,Breakfast,140", "Stew,Dinner,300")
    assert (check()["foods"], check()["food_totals"]["calories"]) == (2, 440)


def test_a_line_number_is_no_food_id(write, check):
    head = "user_id,date,meal,Food ID,food_name,calories"
    write("a.csv", head, f"{MEAL},1,Bun,140", f"{MEAL},2,Tea,2")
    assert check()["foods"] == 2
    write("b.csv", head, "bo,2024-05-20,lunch,1,Stew,300", "bo,2024-05-20,lunch,2,Bun,140")
    assert (check()["foods"], check("food_id=Food ID")["foods"]) == (3, 2)


def test_other_numbers_that_are_no_foods(write, check):
    write("a.csv", "user_id,date,meal,item,description", f"{MEAL},1,Bun", "bo,2024-05-20,tea,1,Jam")
    write("fruit.csv", "food_id,food_name", "1,Pear")
    write("meat.csv", "food_id,food_name", "1,Beef")
    assert check()["foods"] == 4


def test_typed_names_beside_a_food_table_keep_their_ids(write, check):
    write("foods.csv", "food_id,food_name,calories", "1,Rolled oats,150")
    rows = (f"{MEAL},1,{name},1" for name in ("oats", "my porridge"))
    write("a.csv", "user_id,date,meal,food_id,food_name,servings", *rows)
    assert (check()["foods"], check()["totals"]["calories"]) == (1, 300)


@pytest.mark.parametrize("mappings", [[], ["servings=quantity"], ["grams=Menge"]])
def test_a_quantity_goes_by_its_unit(write, check, mappings):
    write("foods.csv", "food_id,food_name,serving_size,serving_unit,calories", "1,Oats,40,g,150")
    rows = (f"{MEAL},1,{amount}" for amount in ("80,g", "0.2,kg", "3,servings"))
    header = mappings[0].split("=")[1] if mappings else "quantity"
    write("a.csv", f"user_id,date,meal,food_id,{header},unit", *rows)
    assert check(*mappings)["totals"]["calories"] == 300 + 750 + 450


def test_an_amount_that_cannot_be_converted_is_audited(write, check):
    write("foods.csv", "food_id,food_name,serving size,calories", "1,Oats,1 cup (80 g),300")
    write("a.csv", "user_id,date,meal,food_id,amount", f"{MEAL},1,40 g", f"{MEAL},1,2 handfuls")
    assert (check()["totals"]["calories"], sum(check()["flagged"].values())) == (150, 1)


def test_grams_need_a_food_table_with_weights(write, check, remedy):
    write("foods.csv", "food_id,food_name,calories,fat_g", "1,Oats,380,7")
    write("a.csv", "user_id,date,meal,food_id,grams", f"{MEAL},1,50")
    totals = check(*remedy())["totals"]
    assert (totals["calories"], totals["fat_g"]) == (190, 3.5)


@pytest.mark.parametrize("amount", ["servings", "quantity"])
def test_nutrients_per_serving_are_multiplied(write, load, amount):
    path = write("a.csv", f"{HEAD},{amount},Calories per serving,fat_g", f"{MEAL},Bun,2,140,5")
    assert load(path).entries["calories", "fat_g"].rows() == [(280, 5)]


@pytest.mark.parametrize(("size", "grams"), [("25", 25), ("1 oz", 28.35), ("1", 100), ("", 100)])
def test_a_serving_size_without_a_unit_in_its_header(write, load, size, grams):
    path = write("a.csv", "name,kcal_100g,serving_size", f"Crackers,400,{size}")
    [(serving, calories)] = load(path).foods["serving_g", "calories"].rows()
    assert (serving, calories) == pytest.approx((grams, 4 * grams), rel=1e-3)


def test_the_sheets_of_a_food_table_are_put_together(tmp_path, check):
    sheets = {
        "Proximates per 100g": [["Food code", "Food name", "kcal", "Fat"], [1, "Oil", 900, 100]],
        "Minerals per 100g": [["Food code", "Food name", "Sodium (mg)"], [1, "Oil", 2]],
        "Liquids per 100mL": [["Food code", "Food name", "kcal", "Fat"], [1, "Oil", 828, 92]],
    }
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        for title, rows in sheets.items():
            sheet = workbook.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    totals = check()["food_totals"]
    assert (totals["serving_g"], totals["calories"], totals["sodium_mg"]) == (100, 900, 2)


def test_a_bad_cell_costs_that_cell(write, load):
    rows = ["Bun,140,N", "Tea,lots,0.1 g", "Soup,836.8 kJ,inf"]
    loaded = load(write("a.csv", f"{HEAD},calories,sodium_mg", *(f"{MEAL},{row}" for row in rows)))
    assert loaded.entries["calories", "sodium_mg"].rows() == [(140, None), (None, 100), (200, None)]
    assert loaded.lines("repaired") == {
        line: f"unreadable {name}, taken as unknown"
        for line, name in [(2, "sodium_mg"), (3, "calories"), (4, "sodium_mg")]
    }


def test_a_header_in_the_middle_is_no_food(write, check):
    write("a.csv", "food_name,calories", "Bun,140", "food_name,calories", "Tea,2")
    assert check()["foods"] == 2


def test_no_food_holds_more_sodium_than_it_weighs(write, load):
    path = write("a.csv", "food_name,serving_g,sodium_mg", "Salt,6,2325", "Pretzel,30,180000")
    assert load(path).lines() == {3: "more nutrients than the food weighs"}


def test_a_users_own_columns_are_not_nutrients(write, check):
    write("a.csv", HEAD, f"{MEAL},Bun")
    rows = ["ann,Ann,71,-5,90000", "bo,Bo,9999,2,80000", "cy,Cy,120,0.5,70000"]
    write("people.csv", "user_id,name,weight_kg,sodium_mg,calories", *rows)
    result = check()
    assert (result["rows"]["users"], result["set_aside"]) == (3, {})
    assert result["repaired"] == {"impossible weight_kg, taken as unknown": 1}


def test_row_names_from_r_have_no_header(write, load):
    rows = (f'"{number}"\t"ann"\t1\t"lunch"\t"Bun"\tNA' for number in (1, 4))
    path = write("a.txt", '"user_id"\t"day"\t"meal"\t"food_name"\t"calories"', *rows)
    assert load(path).entries["user_id", "food_name"].rows() == [("ann", "Bun")] * 2


@pytest.mark.parametrize("day", ["2024-05-21", '"May 21, 2024"', "1"])
def test_a_diary_without_its_header_is_refused(write, load, tmp_path, day):
    write("a.csv", HEAD, f"{MEAL},Bun")
    write("b.csv", f"bo,{day},lunch,Stew", f"bo,{day},lunch,Tea")
    with pytest.raises(Refusal, match=r"b\.csv: .*header"):
        load(tmp_path)


def test_an_id_depends_on_no_other_row(write, load, tmp_path):
    write("a.csv", HEAD, *(f"{user},2024-05-20,lunch,Bun" for user in ("4.0", "guest", "4.50")))
    row = {"date": "2024-05-21", "meal": "lunch", "food_name": "Tea"}
    pl.DataFrame({"user_id": [4.0, 4.5, 1e16], **row}).write_parquet(tmp_path / "b.parquet")
    ids = ["4", "guest", "4.50", "4", "4.5", "10000000000000000"]
    assert load(tmp_path).entries["user_id"].to_list() == ids


def test_ids_that_differ_in_case_are_two_people_with_a_warning(write, check):
    write("a.csv", HEAD, f"{MEAL},Bun", "Ann,2024-05-20,lunch,Tea")
    assert check()["users"] == 2
    assert "letter case" in check()["warnings"][0]
