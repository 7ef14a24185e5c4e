import shutil

import diaries
import numpy as np
import polars as pl
import pytest
from diaries import query

from diet2vec_assets import forget
from diet2vec_assets.sources.audit import AUDIT_SCHEMA
from diet2vec_assets.store.forgotten import WITHHELD, Forgotten

FLAVOURS = ("Hot", "Cold", "Sweet", "Sour", "Salted", "Fried")


def add_month(home):
    diaries.entries("2024-02", range(12)).write_csv(home / "input" / "entries-2024-02.csv")


def people(home):
    sql = "SELECT count(DISTINCT user_id), (SELECT count(*) FROM diet_words) FROM meal_words"
    return query(home, sql).row(0)


def unpacked(path):
    if path.suffix == ".parquet":
        return str(pl.read_parquet(path).rows())
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return str([array.tolist() for array in arrays.values()])
    return ""


def traces(home, text):
    """The files outside `input` that hold this text, packed or not."""
    files = [path for path in home.rglob("*") if path.is_file() and "input" not in path.parts]
    return [
        path
        for path in files
        if text.encode() in path.read_bytes().lower() or text in unpacked(path).lower()
    ]


def forgetting(*ids):
    return Forgotten("salt", tuple(map(Forgotten("salt").hash, ids)))


def audit(text, user, reason="no date", file="/diaries/all.csv"):
    row = ("entries", "set_aside", reason, file, 2, text, user)
    return pl.DataFrame([row], AUDIT_SCHEMA, orient="row")


def test_forget_leaves_no_trace_and_later_loads_do_not_bring_the_person_back(small, cli, build):
    folder, user = small / "input", "person-003"
    (folder / "users.csv").write_text(f"user_id,age\n{user},40\nperson-004,50\n")
    (folder / "weights.csv").write_text(f"user_id,date,weight_kg\n{user},2024-01-05,70\n")
    (folder / "entries-typed.csv").write_text(
        "user_id,date,meal,food_name,calories\n"
        f"{user},2024-05-01,lunch,Zebedee's stew,400\n{user},2024-05-01,lunch,Tea,-4\n"
        "person-004,2024-05-01,lunch,Tea,2\n"
    )
    assert cli("run", "--home", small).status == 0
    assert cli("report", "--home", small).status == 0
    assert traces(small, user)
    hidden = folder.rename(small.parent / "hidden")
    result = cli("forget", user, "--json", "--home", small).json
    assert result["removed"] == {"entries": 73, "audit": 1, "users": 1, "weights": 1}
    assert "source files" in result["not_touched"][0]
    assert traces(small, user) == traces(small, "zebedee") == []
    assert people(small) == (9, 9)
    hidden.rename(folder)
    add_month(small)
    assert build(small).builds["entries"].report.figures["forgotten"] == 74 + 36
    assert traces(small, user) == traces(small, "zebedee") == []
    assert people(small) == (11, 11)


@pytest.mark.usefixtures("without_dagster")
def test_forgetting_the_only_person_leaves_nothing(tmp_path, cli):
    (log := tmp_path / "log.csv").write_text(
        "user_id,date,meal,food_name\nana-maria,2024-05-01,lunch,Zebedee's stew\n"
    )
    assert cli("run", log, "--home", home := tmp_path / "home").status == 0
    assert cli("report", "--home", home).status == 0
    assert cli("forget", "ana-maria", "--home", home).status == 0
    assert traces(home, "ana-maria") == traces(home, "zebedee") == []


@pytest.mark.usefixtures("without_dagster")
def test_forget_reaches_shifted_rows_and_leaves_a_persons_file_loadable(small, cli, build):
    (small / "input" / "own.csv").write_text(
        "date,meal,food_name,user_id\n"
        + "2024-01-01,lunch,Tea,alice-b\n" * 3
        + "2024-01-01,lunch,Rice, fried,alice-b\n2024-01-01,lunch,Tea,\n"
    )
    build(small)
    assert cli("forget", "alice-b", "--home", small).status == 0
    add_month(small)
    build(small)
    assert traces(small, "alice-b") == []


@pytest.mark.usefixtures("without_dagster")
def test_after_retraining_no_model_or_malformed_row_holds_anything_of_them(small, build):
    folder, header = small / "input", "user_id,date,meal,food_name\n"
    own = "alice-b,2024-05-01,lunch,{} zebedee\n"
    (folder / "alice-b.csv").write_text(header + "".join(map(own.format, FLAVOURS)))
    (folder / "typed.csv").write_text(
        header
        + "person-001,2024-05-01,lunch,Tea\n" * 3
        + "alice-b;2024-05-01;lunch;Zebedee\n,2024-05-01,lunch,Zebedee\n"
        + "'alice-b',2024-05-01,lunch,Zebedee\nperson-002,someday,lunch,Tea\n"
    )
    (folder / "users.csv").write_text("user_id,age\nalice-b;40\nperson-001,50\nperson-002,51\n")
    build(small, paths=[*map(str, folder.iterdir())])
    build(small, retrain=True)
    assert any(path.suffix == ".npz" for path in traces(small, "zebedee"))
    forget("alice-b", home=small)
    build(small, retrain=True)
    assert traces(small, "alice-b") == traces(small, "zebedee") == []
    assert people(small) == (10, 10)
    assert "person-002,someday,lunch,Tea" in query(small, "FROM audit")["text"]


@pytest.mark.parametrize(
    ("user", "text", "id_cell", "reason"),
    [
        ("4", "4.0;2024-05-01;lunch;Tea", "4.0;2024-05-01;lunch;Tea", "no date"),
        ("4.0", "2024-05-01,Rice, fried,4", "fried", "more cells than the header"),
        ("4", "2024-05-01,4,lunch,Tea", "2024-05-01", "unreadable date"),
        ("4", '4 2024-05-01 [{"meal": "lu', '4 2024-05-01 [{"meal": "lu', "unreadable JSON"),
        ("Lee, Ann", 'x,"Lee, Ann",2024-05-01,Tea', "x", "more cells than the header"),
        ("ann", "lunch,2024-05-01, ann,Tea", "lunch", "no food_name"),
    ],
)
def test_a_malformed_row_is_found_to_be_theirs(user, text, id_cell, reason):
    assert forgetting(user).remove_from(audit(text, id_cell, reason)).is_empty()


@pytest.mark.parametrize(
    ("user", "text", "id_cell"),
    [
        ("4", "7,someday,lunch,Tea,4", "7"),
        ("4", "14;2024-05-04;lunch;Tea;4.5", "14;2024-05-04;lunch;Tea;4.5"),
        ("ann", "ann-marie;2024-05-01;Tea", "ann-marie;2024-05-01;Tea"),
        ("ann", "Ann,someday,lunch,Tea", "Ann"),
    ],
)
def test_other_peoples_rows_stay_as_they_are(user, text, id_cell):
    rows = audit(text, id_cell, file="/diaries/part-4.csv")
    assert forgetting(user).remove_from(rows).equals(rows)


def test_a_row_of_nobody_keeps_its_line_but_not_its_text_or_their_files_name():
    rows = forgetting("ann").remove_from(audit(",2024-05-01,Tea", None, file="/logs/ann_2024.csv"))
    assert rows.select("file", "line", "text").row(0) == (WITHHELD, 2, WITHHELD)


@pytest.mark.parametrize("spelling", ["4", "4.0"])
def test_either_spelling_of_a_number_forgets_both(spelling):
    rows = pl.DataFrame({"user_id": ["4", "4.0", "04", "4.5", "40"], "day": 1})
    assert forgetting(spelling).remove_from(rows)["user_id"].to_list() == ["04", "4.5", "40"]


@pytest.mark.usefixtures("without_dagster")
def test_forget_works_on_tables_stored_before_they_had_alcohol(small):
    for table in ("entries", "_listed"):
        for path in (small / "builds").glob(f"*/{table}/*.parquet"):
            pl.read_parquet(path).drop("alcohol_g", strict=False).write_parquet(path)
    assert forget("person-003", home=small).rows == {"entries": 72}
    assert people(small) == (9, 9)


@pytest.mark.usefixtures("without_dagster")
def test_a_copy_or_a_deleted_file_does_not_bring_them_back(tmp_path, build):
    for name in ("ann", "bo", "cy"):
        diaries.entries("2024-01", [len(name) + ord(name[0])]).drop("user_id").with_columns(
            servings=ord(name[0])
        ).write_csv(tmp_path / f"{name}.csv")
    shutil.copy(tmp_path / "ann.csv", tmp_path / "ann_old.csv")
    diaries.foods().write_csv(tmp_path / "foods.csv")
    paths, home = [*tmp_path.iterdir()], tmp_path / "home"
    build(home, paths=paths, columns={"user_id": "@file"})
    forget("ann", home=home)
    (tmp_path / "bo.csv").unlink()
    forget("bo", home=home)
    build(home)
    assert query(home, "SELECT DISTINCT user_id FROM entries").rows() == [("cy",)]
