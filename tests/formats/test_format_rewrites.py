"""However a diary is saved, it reads back as the rows that were written."""

import csv
import gzip
import io
import json
from datetime import date

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

PLAIN = ["user_id", "date", "meal", "food_name", "calories", "fat_g", "sodium_mg"]
HEADERS = [
    (PLAIN, 1, 1),
    (["USER ID", "DATE", "MEAL", "FOOD NAME", "CALORIES", "FAT (G)", "SODIUM (MG)"], 1, 1),
    (["User", "Date", "Meal", "Food", "Energy (kJ)", "Total fat [g]", "Salt (g)"], 4.184, 1 / 400),
]
DATES = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y", "%Y%m%d"]
ROW = st.tuples(
    st.sampled_from(["007", "7", "zoë"]),
    st.dates(date(2019, 1, 1), date(2026, 12, 31)),
    st.sampled_from(["breakfast", "Late snack"]),
    st.sampled_from(["Crêpe", "Rice, boiled", '6" sub; ham', "Tea | milk", "7 Up"]),
    st.none() | st.integers(21, 1500).map(float),
    st.none() | st.integers(0, 8000).map(lambda n: n / 100),
    st.none() | st.integers(20, 3000).map(float),
)
# One row shows the file's order of dates and its decimal mark.
TELLING = ("7", date(2024, 3, 28), "breakfast", "Crêpe", 310.0, 12.5, 240.0)
DIARIES = st.lists(ROW, max_size=6).map(lambda rows: [*rows, TELLING])


def rows_of(loaded):
    assert loaded.lines() == {}
    rows = loaded.entries.select(PLAIN).with_columns(pl.col(pl.Float64).round(2)).rows()
    return sorted(rows, key=repr)


def spelled(number, factor, marks):
    if number is None:
        return ""
    text = f"{number * factor:,.4f}".rstrip("0").rstrip(".")
    return text.translate({ord("."): marks[0], ord(","): marks[1:]})


@settings(max_examples=80)
@given(
    rows=DIARIES,
    headers=st.sampled_from(HEADERS),
    dates=st.sampled_from(DATES),
    marks=st.sampled_from([".", ".,", ",", ",.", ", "]),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Food diary, spring"], []]]),
    gap=st.sampled_from([[], [[]], [[""] * 7]]),
    order=st.permutations(range(7)),
    packed=st.booleans(),
)
def test_text(
    tmp_path_factory,
    load,
    rows,
    headers,
    dates,
    marks,
    separator,
    ending,
    encoding,
    quoting,
    title,
    gap,
    order,
    packed,
):
    header, energy, sodium = headers
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*title, [header[place] for place in order]])
    for user, day, meal, food, *numbers in rows:
        cells = [user, day.strftime(dates), meal, food]
        cells += map(spelled, numbers, (energy, 1, sodium), [marks] * 3)
        writer.writerows([[cells[place] for place in order], *gap])
    data = text.getvalue().encode(encoding)
    path = tmp_path_factory.mktemp("text") / ("diary.csv.gz" if packed else "diary.csv")
    path.write_bytes(gzip.compress(data) if packed else data)
    assert rows_of(load(path)) == sorted(rows, key=repr)


@given(rows=DIARIES, kind=st.sampled_from(["parquet", "xlsx"]), cut=st.integers(0, 3))
def test_typed_files_in_parts(tmp_path_factory, load, rows, kind, cut):
    folder = tmp_path_factory.mktemp("typed")
    frame = pl.DataFrame(rows, PLAIN, orient="row")
    for name, part in {"first": frame[:cut], "second": frame[cut:]}.items():
        part = part.with_columns(note=pl.lit(name))
        if kind == "parquet":
            part.write_parquet(folder / f"{name}.parquet")
        else:
            part.write_excel(folder / f"{name}.xlsx", position="B3")
    assert rows_of(load(folder)) == sorted(rows, key=repr)


@given(
    st.lists(st.lists(st.sampled_from(["", "ann", "2024-05-20", "-1", "12", "?", "é"]), max_size=7))
)
def test_no_row_vanishes(tmp_path_factory, load, rows):
    path = tmp_path_factory.mktemp("mess") / "a.csv"
    lines = ["user_id,date,meal,food_name,calories", *map(",".join, rows)]
    path.write_text("\n".join(lines), "utf-8")
    loaded = load(path)
    assert len(loaded.entries) + len(loaded.lines()) == sum(map(any, rows))


TABLES = {
    "entries": {"user_id": st.sampled_from([4, 12]), "day": st.integers(1, 2)},
    "foods": {"food_id": st.integers(1, 4), "serving_g": st.none() | st.integers(1, 300)},
    "users": {"user_id": st.integers(1, 9), "weight_kg": st.none() | st.integers(-1, 900)},
}
AMOUNTS = st.none() | st.integers(-8, 2400).map(lambda number: number / 4)


@settings(max_examples=12)
@given(data=st.data(), table=st.sampled_from([*TABLES]))
def test_any_table_is_the_same_as_csv_xlsx_or_parquet(tmp_path_factory, cli, data, table):
    columns = TABLES[table] | {"calories": AMOUNTS, "fat_g": AMOUNTS}
    if table != "users":
        columns["food_name"] = st.sampled_from(["Bun", "Crêpe, plain", "7"])
    rows = data.draw(st.lists(st.fixed_dictionaries(columns), min_size=1, max_size=8))
    frame = pl.DataFrame(rows).with_columns(**{"meal": pl.lit("tea")} if table == "entries" else {})
    results = []
    for suffix, save in [("csv", "csv"), ("parquet", "parquet"), ("xlsx", "excel")]:
        folder = tmp_path_factory.mktemp(suffix)
        (folder / "list.csv").write_text("food_id,food_name\n99,Tea\n")
        getattr(frame, f"write_{save}")(folder / f"{table}.{suffix}")
        result = json.loads(cli("check", folder, "--json", "--home", folder / ".home").out)
        by_file = ("files", "columns", "examples", "problems")
        results.append({key: value for key, value in result.items() if key not in by_file})
    assert results[0] == results[1] == results[2]
