import shutil

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

from diet2vec_assets.nutrition import foods_near, group_curves, grouping, nutrient_groups

# Grams of fat, carbohydrate, protein and fibre in 100 g.
PLANTED = {
    "high fat": (50, 8, 10, 1),
    "high carb": (1, 60, 5, 1),
    "high protein": (2, 1, 25, 0.2),
    "high carb and fibre": (2, 55, 10, 25),
}
COLUMNS = ["fat_g", "carbs_g", "protein_g", "fiber_g"]
NAMES = ("walnuts", "rice", "tofu", "bran")


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    grams = np.repeat(list(PLANTED.values()), 40, axis=0) * rng.uniform(0.9, 1.1, (160, 4))
    foods = pl.from_numpy(grams, COLUMNS).with_columns(
        food_name=pl.Series(f"{NAMES[row // 40]} {row}" for row in range(160)),
        sodium_mg=pl.Series([None if row % 2 else 5.0 * row for row in range(160)]),
    )
    odd = [
        {"food_name": "no fat given", "carbs_g": 60.0, "protein_g": 5.0, "fiber_g": 1.0},
        {"food_name": "no fibre given", "fat_g": 2.0, "carbs_g": 1.0, "protein_g": 25.0},
        {"food_name": "water", **dict.fromkeys(COLUMNS, 0.0)},
        {"food_name": "chicken", **dict(zip(COLUMNS, (2.0, 1.0, 25.0, 0.0), strict=True))},
    ]
    energy = 9 * pl.col("fat_g") + 4 * pl.col("carbs_g") + 4 * pl.col("protein_g")
    foods = pl.concat([foods, pl.DataFrame(odd)], how="diagonal")
    return foods.with_columns(serving_g=100.0, calories=energy).with_row_index("food_id")


@pytest.fixture(scope="module")
def foods_home(build, table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups")
    table.write_parquet(folder / "foods.parquet")
    build(folder / "home", paths=[folder / "foods.parquet"])
    return folder / "home"


def group_names(home):
    """Each food's group, by the food's name."""
    nutrient_groups(home=home)
    with duckdb.connect(home / "diet2vec.duckdb", read_only=True) as connection:
        rows = connection.execute(
            "SELECT food_name, name FROM foods JOIN nutrient_group_members USING (food_id) "
            "LEFT JOIN nutrient_groups USING (nutrient_group)"
        )
        return dict(rows.fetchall())


def test_planted_groups_are_found_and_named(table, foods_home):
    found = group_names(foods_home)
    assert [found[name] for name in table["food_name"][:160]] == list(np.repeat(list(PLANTED), 40))


def test_the_curves_are_kept_and_the_best_silhouette_is_chosen(cli, foods_home):
    curves = group_curves(home=foods_home)
    assert curves["k"].to_list() == list(range(1, 11))
    assert curves["inertia"][0] == pytest.approx(4, rel=1e-3)  # four standardized features
    assert curves["inertia"].is_sorted(descending=True)
    assert curves.filter("chosen")["silhouette"].to_list() == [curves["silhouette"].max()]
    assert cli("groups", "--curves", "--json", "--home", foods_home).json == curves.to_dicts()


def test_a_blank_is_unknown_unless_the_setting_says_zero(build, foods_home, tmp_path):
    found = group_names(foods_home)
    assert (found["no fat given"], found["water"]) == (None, None)
    assert found["no fibre given"] == "high protein"
    home = shutil.copytree(foods_home, tmp_path / "home")
    build(home, missing_nutrients="zero")
    assert group_names(home)["no fat given"] == "high carb"


def test_foods_are_ranked_by_standardized_distance_within_the_group(table, foods_home):
    found = foods_near(carbs=3, fat=15, protein=82, diet="vegan", count=100, home=foods_home)
    known = table.drop_nulls(COLUMNS).filter(pl.col("calories") > 0)
    shares = (
        known.select(COLUMNS[:3]).to_numpy() * [9, 4, 4] / known["calories"].to_numpy()[:, None]
    )
    distances = np.linalg.norm((shares - [0.15, 0.03, 0.82]) / shares.std(axis=0), axis=1)
    tofu = known.with_columns(distance=distances).filter(pl.col("food_name").str.contains("tofu"))
    assert found["food_id"].to_list() == tofu.sort("distance")["food_id"].to_list()
    assert found["distance"].to_numpy() == pytest.approx(tofu["distance"].sort(), abs=1e-4)


def test_an_unknown_nutrient_does_not_pass_a_limit(cli, foods_home):
    flags = ("--protein", 80, "--at-most", "sodium_mg=450", "--json", "--home", foods_home)
    assert {food["food_id"] for food in cli("groups", *flags).json} == {80, 82, 84, 86, 88, 90}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--diet", "vegan"), "need a composition"),
        (("--carbs", 70, "--fat", 70), "add up to 140%"),
        (("--goal", "lose", "--at-most", "iron=3"), "no nutrient 'iron'"),
    ],
)
def test_bad_requests_are_refused(cli, foods_home, flags, words):
    result = cli("groups", *flags, "--home", foods_home)
    assert result.status == 1
    assert words in result.err


def test_silhouette_agrees_with_scikit_learn():
    rng = np.random.default_rng(1)
    points, labels = rng.normal(size=(60, 4)), np.append(rng.integers(3, size=59), 7)
    expected = silhouette_score(points, labels)
    assert grouping.silhouette(cdist(points, points), labels) == pytest.approx(expected)


def test_without_fibre_the_shares_decide_and_k_can_be_given():
    rng = np.random.default_rng(2)
    truth = np.repeat(range(3), 30)
    features = np.column_stack([np.eye(3)[truth] + rng.normal(0, 0.02, (90, 3)), [np.nan] * 90])
    assert adjusted_rand_score(truth, grouping.fit(features, None, 0).assign(features)[0]) == 1
    assert len(set(grouping.names(grouping.fit(features, 5, 0).compositions()))) == 5


def test_identical_foods_have_no_groups():
    assert grouping.fit(np.tile([0.2, 0.5, 0.3, 1], (20, 1)), None, 0) is None
