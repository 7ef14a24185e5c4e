import numpy as np
import polars as pl
import pytest

from diet2vec_assets.evidence.assets import ASSETS

EVIDENCE = [asset.name for asset in ASSETS]
FOODS = {
    "fruit": (["apple", "pear", "plum", "=cmd|' /C calc'!A0"], (0, 24, 1)),
    "meat": (["beef steak", "pork chop", "lamb chop", "crème de veau"], (6, 0, 12)),
    "dairy": (["milk", "yogurt", "kefir", "buttermilk"], (4, 10, 6)),
}
ODD_IDS = ["007", "7", "-Kx9_a", "=1+1", "a b/c", "a_b/c"]


def write_survey(folder):
    """A simulated two-day survey of three ways of eating, with one of each kind of exclusion."""
    rng = np.random.default_rng(0)
    listed = [(name, group, *macros) for group, (names, macros) in FOODS.items() for name in names]
    foods = pl.DataFrame(
        listed, ["food_name", "category", "fat_g", "carbs_g", "protein_g"], orient="row"
    )
    foods = foods.with_columns(food_id=2**53 + 1 + pl.int_range(12), calories=100)
    quick = pl.DataFrame({"food_id": [1], "food_name": ["Quick add calories"], "calories": [100]})
    people = [*ODD_IDS, *(f"p{i}" for i in range(54))]
    rows = [
        (user, day, meal, 2**53 + 1 + 4 * (i % 3) + int(food), "2")
        for i, user in enumerate(people)
        for day in (1, 2)
        for meal in ("lunch", "dinner")
        for food in rng.choice(4, 2, replace=False)
    ]
    rows += [("quick", 1, "lunch", 1, "9"), ("faulty", 1, "lunch", 2**53 + 1, "-3")]
    users = pl.DataFrame({"user_id": [*people[:-1], "absent"]}).with_columns(
        way=pl.Series(list(FOODS) * 20),
        age=pl.Series(rng.integers(20, 70, 60)),
        WTDR=pl.Series([*rng.uniform(1, 9, 57), 0, None, 5]),
        stratum=pl.int_range(60) // 30,
        psu=pl.int_range(60) % 4,
    )
    (folder / "input").mkdir()
    columns = ["user_id", "day", "meal", "food_id", "servings"]
    pl.DataFrame(rows, columns, orient="row").write_parquet(folder / "input/entries.parquet")
    pl.concat([foods.drop("category"), quick], how="diagonal_relaxed").write_parquet(
        folder / "input/foods.parquet"
    )
    users.write_parquet(folder / "input/users.parquet")
    foods.select("food_id", "category").write_csv(folder / "groups.csv")


@pytest.fixture(scope="session")
def survey(tmp_path_factory, build):
    """The folder of `input`, `groups.csv` and a `home` with its evidence, for reading only."""
    folder = tmp_path_factory.mktemp("survey")
    write_survey(folder)
    words = {"food_words": 6, "meal_words": 5, "diet_words": 3}
    build(folder / "home", paths=folder / "input", **words)
    settings = {"survey_weight_column": "wtdr", "food_groups": folder / "groups.csv"}
    build(folder / "home", *EVIDENCE, bootstraps=4, **settings)
    return folder


@pytest.fixture(scope="session")
def build_evidence(build):
    return lambda home, **settings: build(home, *EVIDENCE, **settings)
