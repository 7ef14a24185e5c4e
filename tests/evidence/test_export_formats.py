import csv
import re
import shutil
from urllib.parse import unquote

import duckdb
import numpy as np
import polars as pl
import pyreadstat
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from diet2vec_assets.store import codebook, stata
from diet2vec_assets.store.export import FORMATS, inert
from diet2vec_assets.store.home import Home


@pytest.fixture(scope="module")
def exports(survey, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for name in FORMATS:
        result = cli(
            "export", folder / name, "--format", name, "--vectors", "--home", survey / "home"
        )
        assert result.status == 0, result.err
    return folder


@pytest.fixture(scope="module")
def table(survey):
    with Home(survey / "home").connect() as connection:
        yield lambda name: connection.sql(f"FROM {name}").pl()


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_parquet_and_the_database_hold_the_tables_as_they_are(exports, table, tmp_path):
    moved = shutil.copy(exports / "duckdb/diet2vec.duckdb", tmp_path)
    with duckdb.connect(moved, config={"enable_external_access": False}) as connection:
        for name in ("food_words", "meal_words", "diet_words", "diet_vectors", "diet_stability"):
            assert_frame_equal(connection.sql(f"FROM {name}").pl(), table(name))
            parquet = pl.read_parquet(exports / f"parquet/{name}.parquet")
            assert parquet.to_dicts() == table(name).to_dicts()
        comment = "SELECT DISTINCT comment FROM duckdb_columns() WHERE column_name = 'sodium_mg'"
        assert connection.sql(comment).fetchall() == [("Sodium (mg)",)]


def test_csv_runs_no_formula_and_keeps_every_other_id(exports, table, cli, survey, tmp_path):
    ids = [row["user_id"] for row in csv_rows(exports / "csv/diet_words.csv")]
    assert {*table("diet_words")["user_id"]} ^ {*ids} == {"=1+1", "'=1+1"}
    foods = csv_rows(exports / "csv/foods.csv")
    assert {int(row["food_id"]) for row in foods} == {*table("foods")["food_id"]}
    assert "'=cmd|' /C calc'!A0" in {row["food_name"] for row in foods}
    for path in (exports / "csv").glob("*.csv"):
        assert not any(cell.startswith("=") for row in csv_rows(path) for cell in row.values())
    result = cli("export", tmp_path, "--format", "csv", "--home", survey / "home")
    assert "in diet_words.csv, a user_id" in result.err


@given(st.text("=+-@\t\r\n'a1.(", max_size=5))
def test_inert_text_is_the_same_text_and_starts_no_formula(text):
    [(safe,)] = duckdb.execute(f"SELECT {inert('text')} FROM (SELECT ? AS text)", [text]).fetchall()
    dangerous = re.match(r"[=+\-@\t\r\n]", text) and not re.fullmatch(r"[-+][\d.]+", text)
    assert safe == ("'" + text if dangerous else text)


def test_stata_has_labels_and_whole_ids(exports, table):
    rows, meta = pyreadstat.read_dta(exports / "dta/food_words.dta", output_format="polars")
    assert rows["food_id"].to_list() == table("food_words")["food_id"].cast(pl.String).to_list()
    assert rows["word"].to_list() == table("food_words")["word"].to_list()
    names = dict(table("food_word_profiles").select("word", "name").rows())
    assert meta.variable_value_labels == {"word": names}
    rows, meta = pyreadstat.read_dta(exports / "dta/foods.dta", output_format="polars")
    assert "crème de veau" in rows["food_name"]
    assert rows["sodium_mg"].null_count() == len(rows)
    assert meta.column_names_to_labels["sodium_mg"] == "Sodium (mg)"
    assert meta.file_label.startswith("One row a food")


def test_stata_takes_awkward_tables_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(stata, "MOST_CELLS", 4 * 9000)
    connection = duckdb.connect()
    connection.execute(
        """CREATE TABLE odd AS SELECT i AS "in", 'inf'::DOUBLE AS "a b", [i, 1] AS "a-b",
        '12:30:00'::TIME_NS AS time FROM range(20000) AS numbers(i)"""
    )
    stata.write_in_parts(connection, "odd", tmp_path / "odd.dta")
    parts = [
        pyreadstat.read_dta(path, output_format="polars")[0] for path in sorted(tmp_path.iterdir())
    ]
    rows = pl.concat(parts)
    assert [len(part) for part in parts] == [9000, 9000, 2000]
    assert rows.columns == ["v_in", "a_b", "a_b_2", "time"]
    assert rows["v_in"].to_list() == list(range(20000))
    assert (rows["a_b"].count(), rows["a_b_2"][9], str(rows["time"][0])) == (0, "9 | 1", "12:30:00")


def test_gensim_reads_the_vectors(exports, table):
    diets = KeyedVectors.load_word2vec_format(exports / "csv/diet_vectors.word2vec.txt")
    expected = dict(table("diet_vectors").filter(unknown=0).select("user_id", "vector").rows())
    assert {unquote(key): diets[key].tolist() for key in diets.index_to_key} == expected
    words = KeyedVectors.load_word2vec_format(exports / "csv/diet_words.word2vec.txt")
    nearest = words.index_to_key[np.linalg.norm(words.vectors - diets["007"], axis=1).argmin()]
    assert int(nearest) == table("diet_words").filter(user_id="007")["word"].item()
    meals = KeyedVectors.load_word2vec_format(exports / "csv/meal_vectors.word2vec.txt")
    assert (len(meals), "a%20b%2Fc/1/lunch" in meals) == (240, True)


def test_the_codebook_describes_every_exported_column(exports):
    entries = csv_rows(exports / "csv/codebook.csv")
    written = set()
    for path in (exports / "csv").glob("*.csv"):
        header = pl.read_csv(path, n_rows=0).columns
        written |= {(path.stem, column) for column in ["", *header] if path.stem != "codebook"}
    assert {(entry["table"], entry["column"]) for entry in entries} == written
    assert [entry for entry in entries if entry["description"] == codebook.UNDESCRIBED] == []


def test_a_second_export_replaces_the_first_and_nothing_else(cli, survey, exports, tmp_path):
    folder = shutil.copytree(exports / "parquet", tmp_path / "again")
    (folder / "mine.parquet").write_text("mine")
    files = cli("export", folder, "--json", "--home", survey / "home").json
    assert not any("vectors" in file for file in files)
    assert {str(path) for path in folder.glob("[!.]*")} == {*files, str(folder / "mine.parquet")}


@pytest.mark.parametrize("place", ["input", "home", "home/builds/x", "groups.csv", "other"])
def test_no_export_touches_a_users_files(cli, survey, tmp_path, place):
    other = shutil.copytree(survey / "input", tmp_path / "other")

    def files():
        return {
            p: p.stat().st_mtime_ns
            for top in (survey, other)
            for p in top.rglob("*")
            if p.is_file()
        }

    before = files()
    result = cli("export", other if place == "other" else survey / place, "--home", survey / "home")
    assert result.status == 1
    assert re.search("[Ww]rite|Name a folder", result.err)
    assert files() == before


def test_stata_files_have_format_118_and_whole_long_strings(tmp_path):
    texts, connection = ["é" * 3000, None, "x"], duckdb.connect()
    connection.register("notes", pl.DataFrame({"text": texts}))
    stata.write(connection, "notes", file := tmp_path / "notes.dta")
    assert file.read_bytes().startswith(b"<stata_dta><header><release>118</release>")
    rows, _ = pyreadstat.read_dta(file, output_format="polars")
    assert rows["text"].to_list() == [texts[0], "", "x"]
