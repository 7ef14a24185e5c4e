"""A small made-up diary whose right answers can be worked out by hand."""

import random
from datetime import date, timedelta

import duckdb
import polars as pl

COLUMNS = ["food_name", "calories", "fat_g", "carbs_g", "protein_g", "sodium_mg"]
FOODS = {
    "oats": ("Rolled oats", 150, 3, 27, 5, 2),
    "milk": ("Whole milk", 150, 8, 12, 8, 105),
    "banana": ("Banana, raw", 105, 0.4, 27, 1.3, 1),
    "egg": ("Fried egg", 90, 7, 0.4, 6, 95),
    "bacon": ("Pork bacon", 160, 12, 0.6, 12, 580),
    "steak": ("Sirloin steak", 350, 20, 0, 42, 90),
    "butter": ("Salted butter", 100, 11, 0, 0.1, 90),
    "rice": ("White rice", 205, 0.4, 45, 4, 2),
    "lentils": ("Lentil curry", 260, 6, 38, 14, 500),
    "water": ("Tap water", 0, 0, 0, 0, 9),
}
MENUS = {
    "plants": {"breakfast": ["oats", "milk", "banana"], "dinner": ["rice", "lentils", "water"]},
    "meat": {"breakfast": ["egg", "bacon"], "dinner": ["steak", "butter", "water"]},
}
WORDS = ("--words", 8, 4, 2)


def foods():
    rows = [(food, *values) for food, values in FOODS.items()]
    return pl.DataFrame(rows, ["food_id", *COLUMNS], orient="row", infer_schema_length=None)


def way_of(person):
    return "plants" if int(person[-2:]) % 2 else "meat"


def entries(month, people=range(10)):
    rng = random.Random(month)
    rows = [
        (user, date.fromisoformat(f"{month}-01") + timedelta(day), meal, food, rng.choice([1, 2]))
        for user in (f"person-{number:03}" for number in people)
        for day in range(6)
        for meal, menu in MENUS[way_of(user)].items()
        for food in menu
    ]
    return pl.DataFrame(rows, ["user_id", "date", "meal", "food_id", "servings"], orient="row")


def write(folder, months=("2024-01", "2024-03")):
    folder.mkdir(parents=True, exist_ok=True)
    foods().write_csv(folder / "foods.csv")
    for month in months:
        entries(month).write_csv(folder / f"entries-{month}.csv")
    return folder


def query(home, sql):
    """As a user's notebook would."""
    with duckdb.connect(str(home / "diet2vec.duckdb"), read_only=True) as connection:
        return connection.sql(sql).pl()


def words(home):
    return [
        query(home, f"FROM {level}_words ORDER BY ALL").rows() for level in ("food", "meal", "diet")
    ]


def stored(home):
    """Every stored file but Dagster's run history, with its content."""
    files = (path for path in home.rglob("*") if path.is_file())
    return {
        path.relative_to(home): path.read_bytes()
        for path in files
        if path.relative_to(home).parts[0] not in ("dagster", ".lock")
    }
