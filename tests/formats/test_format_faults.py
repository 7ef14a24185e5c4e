"""The faults that food tools are known for, each on a made-up file."""

import gzip
import zipfile
from datetime import date

import pytest

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources import delimited

HEAD = "user_id,date,meal,food_name"
MEAL = "ann,2024-05-20,lunch"
MACROS = "fat_g,carbs_g,protein_g"


def test_energy_takes_its_unit_from_the_header(write, load):
    path = write("a.csv", f"{HEAD},Energy (kJ)", f"{MEAL},Soup,836.8")
    assert load(path).entries["calories"].to_list() == [200]


def test_a_row_in_kj_is_flagged_but_drink_is_not(write, load):
    rows = ["Pie,1255,12,40,8,0", "Stew,300,12,40,8,0", "Light beer,420,0,20,4,46"]
    loaded = load(
        write("a.csv", f"{HEAD},calories,{MACROS},alcohol_g", *(f"{MEAL},{r}" for r in rows))
    )
    assert loaded.lines("flagged") == {2: "energy looks like kJ"}
    assert len(loaded.entries) == 3


def test_a_column_in_kj_is_refused_and_the_advice_works(write, load):
    path = write("a.csv", f"{HEAD},energy,{MACROS}", *[f"{MEAL},Pie,1255.2,12,40,8"] * 3)
    with pytest.raises(Refusal, match="energy_kj"):
        load(path)
    assert load(path, columns={"energy_kj": "energy"}).entries["calories"].sum() == 900


@pytest.mark.parametrize(
    ("header", "value"), [("Salt (g)", 1.5), ("Sodium (g)", 0.6), ("sodium", 600)]
)
def test_sodium_is_in_milligrams(write, load, header, value):
    path = write("a.csv", f"{HEAD},{header}", f"{MEAL},Soup,{value}")
    assert load(path).entries["sodium_mg"].to_list() == [600]


def test_grams_under_a_milligram_header_are_refused(write, load):
    with pytest.raises(Refusal, match="1000 times too small"):
        load(write("a.csv", f"{HEAD},calories,sodium_mg", *[f"{MEAL},Soup,250,0.6"] * 3))


def test_each_food_keeps_its_basis(write, load):
    per_100g = write("a.csv", "food_name,serving_g,kcal per 100 g", "Bun,50,280", "Jam,,250")
    assert load(per_100g).foods.select("serving_g", "calories").rows() == [(50, 140), (100, 250)]
    per_serving = write("b.csv", "food_name,calories", "Bun,140")
    assert load(per_serving).foods.select("serving_g", "calories").rows() == [(None, 140)]
    with pytest.raises(Refusal, match="no grams column"):
        load(write("c.csv", f"{HEAD},kcal per 100 g", f"{MEAL},Bun,280"))


def test_a_quantity_is_not_applied_twice(write, cli, tmp_path):
    write("in/entries.csv", "user_id,date,meal,food_id,servings,calories", f"{MEAL},7,2.5,300")
    write("in/foods.csv", "food_id,food_name,calories,fat_g", "7,Wafer,120,4")
    totals = cli("check", tmp_path / "in", "--json").json["totals"]
    assert (totals["calories"], totals["fat_g"]) == (300, 10)


def test_unknown_is_not_zero_and_shows_as_coverage(write, cli):
    cells = ["", "n/a", "-", "0"]
    path = write("a.csv", f"{HEAD},fat_g,sugar_g", *(f"{MEAL},Tea,{cell}," for cell in cells))
    result = cli("check", path, "--json").json
    assert result["entries"] == 4
    assert (result["totals"]["fat_g"], result["coverage"]["fat_g"]) == (0, 0.25)
    assert result["totals"]["sugar_g"] is None


def test_water_is_a_food_and_quick_calories_are_not(write, load):
    rows = ["Water,0,0,0,0", "Quick add,450,,,", "Quick oats,150,3,27,5"]
    loaded = load(write("a.csv", f"{HEAD},calories,{MACROS}", *(f"{MEAL},{r}" for r in rows)))
    assert loaded.entries["food_id"].to_list() == ["name:water", None, "name:quick oats"]
    assert loaded.entries["calories"].sum() == 600
    assert loaded.audit.is_empty()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (("1,6", "1.000"), [1.6, 1000]),
        (("1.6", "1,000"), [1.6, 1000]),
        (("0,5", "1,000"), [0.5, 1]),
    ],
)
def test_a_file_has_one_number_format(write, load, cells, numbers):
    path = write("a.csv", f"{HEAD},calories", *(f'{MEAL},Bun,"{cell}"' for cell in cells))
    assert load(path).entries["calories"].to_list() == numbers


def test_what_is_ambiguous_is_refused_with_the_setting_that_resolves_it(write, load):
    number = write("a.csv", f"{HEAD},calories", f'{MEAL},Pizza,"1,250"')
    with pytest.raises(Refusal, match="--decimal"):
        load(number)
    assert load(number, decimal="point").entries["calories"].item() == 1250
    day = write("b.csv", HEAD, "ann,02/07/2024,lunch,Bun")
    with pytest.raises(Refusal, match="--date-order"):
        load(day)
    assert load(day, date_order="day-first").entries["date"].item() == date(2024, 7, 2)


def test_two_bananas_are_two_but_a_file_given_twice_is_one(write, load, tmp_path):
    lines = HEAD, f"{MEAL},Banana", f"{MEAL},Banana"
    path = write("a.csv", *lines)
    write("copy of a.csv", *lines)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "a.csv")
    assert len(load(path, tmp_path).entries) == 2


def test_only_carbohydrate_that_says_it_lacks_fibre_gains_it(write, load):
    stated = write("a.csv", f"{HEAD},Available carbohydrate (g),Fibre (g)", f"{MEAL},Bran,40,15")
    silent = write("b.csv", f"{HEAD},Carbohydrate (g),Fibre (g)", f"{MEAL},Bran,40,15")
    assert load(stated).entries["carbs_g"].item() == 55
    assert load(silent).entries["carbs_g"].item() == 40


def test_every_bad_row_is_set_aside_with_its_line_and_text(write, load):
    bad = {
        f"{MEAL},Bun,50,-3": "negative calories",
        "user_id,date,meal,food_name,grams,calories": "unreadable date",
        f'{MEAL},"Bun, iced",5,900': "more nutrients than the food weighs",
        f"{MEAL},Bun,,70000": "impossible calories",
        f"{MEAL},Bun, iced,50,140": "more cells than the header",
        "ann,2024-02-30,lunch,Bun,50,140": "unreadable date",
        ",2024-05-20,lunch,Bun,50,140": "no user_id",
        "ann,2024-05-20,,Total,900,2100": "a row of totals",
    }
    top = ["My diary", "", f"{HEAD},grams,calories", f'{MEAL},"Two\nlines",50,140', ""]
    loaded = load(path := write("a.csv", *top, *bad, f"{MEAL},Total,30,110"))
    assert loaded.entries["food_name"].to_list() == ["Two lines", "Total"]
    assert loaded.audit.sort("line").select("file", "line", "text", "reason").rows() == [
        (str(path), line, *row) for line, row in enumerate(bad.items(), 7)
    ]


def test_lines_stay_right_across_batches(write, load, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 256)
    monkeypatch.setattr(delimited, "BATCH_BYTES", 600)
    rows = [f"{MEAL},Bun {n}" + ",extra" * (n % 7 == 0) for n in range(2, 120)]
    loaded = load(write("a.csv", HEAD, *rows))
    assert sorted(loaded.lines()) == list(range(7, 120, 7))
    assert loaded.entries["food_name"].to_list() == [f"Bun {n}" for n in range(2, 120) if n % 7]


def test_a_stray_quotation_mark_cannot_swallow_rows(write, load):
    with pytest.raises(Refusal, match="line 2: A quotation mark"):
        load(write("a.csv", HEAD, f'{MEAL},"Sub', f"{MEAL},Tea", f'{MEAL},Sub 6"'))


def test_a_row_that_was_cut_short_is_flagged(write, load):
    loaded = load(write("a.csv", f"{HEAD},calories,fat_g", f"{MEAL},Bun,140,2,", f"{MEAL},Bun,14"))
    assert loaded.lines("flagged") == {3: "fewer cells than the header"}


def test_a_late_change_of_date_order_is_refused(write, load, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 256)
    days = ["20/05/2024", *["02/07/2024"] * 30, "05/20/2024"]
    with pytest.raises(Refusal, match="--date-order"):
        load(write("a.csv", HEAD, *(f"ann,{day},lunch,Bun" for day in days)))


def test_ids_come_back_as_written(write, load):
    path = write("a.csv", HEAD, *(f"{user},2024-05-20,lunch,Bun" for user in ("007", "7", "NA")))
    assert load(path).entries["user_id"].to_list() == ["007", "7", "NA"]


def test_any_other_table_works_through_a_mapping(write, load):
    path = write("a.csv", "Wer;Tag;Mahlzeit;Was;Brennwert", "ann;20.05.2024;Mittag;Käse;418,4")
    with pytest.raises(Refusal, match="--column"):
        load(path)
    plain = ["user_id", "date", "meal", "food_name", "energy_kj"]
    mapping = dict(zip(plain, ["Wer", "Tag", "Mahlzeit", "Was", "Brennwert"], strict=True))
    entries = load(path, columns=mapping).entries
    assert entries.select("date", "food_name", "calories").rows() == [
        (date(2024, 5, 20), "Käse", 100)
    ]


def test_input_past_a_limit_is_refused(write, load, tmp_path):
    with pytest.raises(Refusal, match="limit of 10,000 characters"):
        load(write("field.csv", HEAD, f"{MEAL},{'x' * 200_000}"))
    with pytest.raises(Refusal, match="limit of 4 MB"):
        load(write("row.csv", HEAD, f"{MEAL},{'x' * 9_000_000}"))
    with pytest.raises(Refusal, match="nested deeper"):
        load(write("deep.tsv", f"1\t2015-01-01\t{'[' * 50_000}{']' * 50_000}\t{{}}"))
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", bytes(65 << 20))
    with pytest.raises(Refusal, match="unpacks to more"):
        load(tmp_path / "big.zip")


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "zip", "xpt", "csv.gz", "csv"])
def test_a_damaged_file_is_refused_by_name(tmp_path, load, suffix):
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(gzip.compress(f"{HEAD}\n".encode())[:-9])
    with pytest.raises(Refusal) as refusal:
        load(path)
    assert refusal.value.place == str(path)


def test_utf_8_is_utf_8_whatever_the_names(write, load):
    path = write("a.csv", HEAD, "Zoë,2024-05-20,lunch,Café", f"{MEAL},核酚汉壶")
    assert load(path).entries["user_id"].to_list() == ["Zoë", "ann"]
