import shutil

import polars as pl
import pytest
import xlsxwriter

from diet2vec_assets.errors import Refusal


def rounded(foods, *columns):
    return foods.select(columns).with_columns(pl.col(pl.Float64).round(2)).rows()


def test_fooddata_central(write, load, cli, tmp_path):
    foods = [f"{n},foundation_food,Food {n},1" for n in (1, 2, 3)]
    samples = [f"{n},sub_sample_food,Sample,1" for n in range(4, 9)]
    alone = write("fdc/food.csv", "fdc_id,data_type,description,food_category_id", *foods, *samples)
    amounts = ["1,2047,90", "1,1008,80", "1,1063,3", "1,2000,4", "2,2047,60", "2,2048,50"]
    amounts += ["2,1063,3", "3,1062,418.4", "3,1005,-0.3"]
    write("fdc/food_nutrient.csv", "fdc_id,nutrient_id,amount", *amounts)
    write("fdc/food_category.csv", "id,code,description", "1,0100,Dairy")
    write("fdc/food_portion.csv", "id,fdc_id,seq_num,gram_weight", "8,2,2,10", "9,2,1,200")
    write("fdc/nutrient.csv", "id,name,unit_name", "1008,Energy,KCAL")
    archive = tmp_path / shutil.make_archive(tmp_path / "download", "zip", tmp_path, "fdc")
    for loaded in (load(tmp_path / "fdc"), load(archive)):
        assert rounded(loaded.foods, "category", "serving_g", "calories", "sugar_g", "carbs_g") == [
            ("Dairy", 100, 80, 4, None),
            ("Dairy", 200, 100, 6, None),
            ("Dairy", 100, 100, None, 0),
        ]
        assert not loaded.unrecognised
    assert cli("check", archive, "--json").json["set_aside"] == {"a lab sample, not a food": 5}
    with pytest.raises(Refusal, match=r"food_nutrient\.csv is missing"):
        load(alone)


def test_fndds_with_portions(tmp_path, load):
    def write_workbook(name, header, *rows):
        with xlsxwriter.Workbook(tmp_path / name) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(
                [["A title"], ["Food code", "Main food description", *header], *rows]
            ):
                sheet.write_row(number, 0, row)
            workbook.add_worksheet("Notes").write_row(0, 0, ["Variable", "Description"])

    nutrients = [[1, "Kefir", 50, 4.125], [2, "Scone", 400, 20], [3, "Lard", 900, 0]]
    write_workbook("values.xlsx", ["Energy (kcal)", "Sugars, total\n(g)"], *nutrients)
    write_workbook(
        "portions.xlsx",
        ["Seq num", "Portion description", "Portion weight\n(g)"],
        [1, "Kefir", 1, "1 fl oz", 30],
        [1, "Kefir", 2, "Quantity not specified", 200],
        [2, "Scone", 1, "1 scone", 40],
        [2, "Scone", 2, "Quantity not specified", 0],
    )
    loaded = load(tmp_path)
    assert rounded(loaded.foods, "food_id", "serving_g", "calories", "sugar_g") == [
        ("1", 200, 100, 8.25),
        ("2", 40, 160, 8),
        ("3", 100, 900, 0),
    ]
    assert not loaded.unrecognised


@pytest.mark.parametrize("separator", [",", "\t"])
def test_open_food_facts(write, load, separator):
    lines = [
        "code,url,product_name,serving_quantity,energy-kcal_100g,energy_100g,sodium_100g,salt_100g,cholesterol_100g",
        "0012,,Rusk,50,400,1680,0.3,,0.02",
        "5.1E+12,https://example.org/product/5100000000017,Broth,,,83.68,,1.5,",
        "14,,Cider,,209.2,209.2,,,",
    ]
    foods = load(write("off.csv", *(line.replace(",", separator) for line in lines))).foods
    assert rounded(foods, "food_id", "serving_g", "calories", "sodium_mg", "cholesterol_mg") == [
        ("0012", 50, 200, 150, 10),
        ("5100000000017", 100, 20, 600, None),
        ("14", 100, 50, None, None),
    ]


def test_open_food_facts_own_export_has_no_quoting(write, load):
    header = "code\tcreated_datetime\tproduct_name\tfat_100g"
    foods = load(write("off.csv", header, '1\t\t"Best pie\t9', "2\t\tTart\t8")).foods
    assert foods["food_name"].to_list() == ['"Best pie', "Tart"]


def test_open_food_facts_search_export(write, load):
    path = write(
        "off.csv",
        "code,product_name_de,product_name_en,serving_size,nutrition_data_per,energy-kj_value,"
        "energy-kj_unit,salt_value,salt_unit,alcohol_value,alcohol_unit",
        "1,Zwieback,Rusk,2 slices (20 g),100g,1673.6,kJ,1,g,,",
        "2,Pils,,330 ml,serving,585.76,kJ,25,mg,5,% vol",
        "3,,Wrap,1 wrap,serving,836.8,kJ,,,,",
    )
    columns = "food_name", "serving_g", "calories", "sodium_mg", "alcohol_g"
    assert rounded(load(path).foods, *columns) == [
        ("Rusk", 20, 80, 80, None),
        ("Pils", 330, 140, 10, 13.02),
        ("Wrap", None, 200, None, None),
    ]


def test_fooddata_central_keeps_current_records_with_their_brands(write, load, tmp_path):
    write(
        "food.csv",
        "fdc_id,data_type,description,publication_date",
        "1,foundation_food,Kale,2019-04-01",
        "2,foundation_food,Kale,2021-04-01",
        "3,branded_food,LEMONADE,2024-01-01",
        "4,branded_food,LEMONADE,2020-01-01",
        "5,survey_fndds_food,Scone,2022-01-01",
    )
    write("foundation_food.csv", "fdc_id,NDB_number", "2,11233")
    write(
        "branded_food.csv",
        "fdc_id,brand_owner,brand_name,gtin_upc,serving_size,serving_size_unit",
        "3,Acme Inc,Acme,0077,250,MLT",
        "4,Acme Inc,,77,250,ml",
    )
    amounts = ["1,1008,30", "2,1008,35", "3,1008,40", "4,1008,44", "5,208,350"]
    write("food_nutrient.csv", "fdc_id,nutrient_id,amount", *amounts)
    assert rounded(load(tmp_path).foods, "food_name", "serving_g", "calories") == [
        ("Kale", 100, 35),
        ("LEMONADE, Acme", 250, 100),
        ("Scone", 100, 350),
    ]
