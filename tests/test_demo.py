from datetime import date

import numpy as np
import polars as pl
import pytest

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.demo import generate, simulate, write_demo
from diet2vec_assets.sources.demo.menu import read_catalogue, read_menu, read_toml
from diet2vec_assets.sources.demo.sampling import draw

WAY = "simulated_way_of_eating"


@pytest.fixture(scope="module")
def demo():
    return simulate()


@pytest.fixture(scope="module")
def eaten(demo):
    origins = read_catalogue().select("origin", catalogue_name="food_name")
    return (
        demo["entries"]
        .join(demo["foods"], on="food_id")
        .join(demo["users"], on="user_id")
        .join(origins, on="catalogue_name", how="left")
        .with_columns(pl.col(NUTRIENTS) * pl.col("servings"))
    )


def written(folder, **settings):
    write_demo(folder, **settings)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def correlation_with_planted(by_way, key):
    ways = read_toml("ways_of_eating.toml")["ways"]
    return np.corrcoef(by_way["observed"], [ways[name][key] for name in by_way[WAY]])[0, 1]


def test_the_same_seed_writes_the_same_bytes(tmp_path):
    assert written(tmp_path / "a", people=30) == written(tmp_path / "b", people=30)


def test_another_seed_writes_another_diary(tmp_path):
    first, second = (written(tmp_path / str(seed), people=5, seed=seed) for seed in (0, 1))
    assert first["entries.parquet"] != second["entries.parquet"]


def test_one_person_gets_the_plain_layout(tmp_path):
    write_demo(tmp_path, people=1)
    tables = {path.stem: pl.read_parquet(path) for path in tmp_path.glob("*.parquet")}
    assert {name: table.columns for name, table in tables.items()} == {
        "entries": ["user_id", "date", "meal", "food_id", "servings"],
        "foods": ["food_id", "food_name", "serving_g", "category", *NUTRIENTS],
        "users": ["user_id", "age", "sex", "height_cm", WAY],
        "weights": ["user_id", "date", "weight_kg"],
    }
    assert set(tables["entries"]["user_id"]) == set(tables["weights"]["user_id"]) == {"demo-0001"}
    assert "simulated" in (tmp_path / "README.md").read_text()


def test_a_demo_of_nobody_is_refused(tmp_path):
    with pytest.raises(Refusal, match="at least one person"):
        write_demo(tmp_path, people=0)


def test_everyone_has_a_diary_across_blocks(monkeypatch):
    monkeypatch.setattr(generate, "PEOPLE_PER_BLOCK", 4)
    tables = simulate(people=9)
    assert set(tables["entries"]["user_id"]) == set(tables["users"]["user_id"])


def test_draws_follow_the_weights_within_their_range():
    weights = np.array([[9.0, 9, 9, 9, 9], [9, 1, 0, 3, 9]])
    drawn = draw(np.random.default_rng(0), weights, np.ones(4000, dtype=np.int64), 1, 4)
    assert set(drawn) == {1, 3}
    assert (drawn == 3).mean() == pytest.approx(0.75, abs=0.03)


def test_the_catalogue_is_consistent():
    foods = read_catalogue()
    c = pl.col
    energy = 9 * c.fat_g + 4 * (c.carbs_g + c.protein_g) - 2 * c.fiber_g + 7 * c.alcohol_g
    broken = foods.filter(
        ((c.calories - energy).abs() > 2 + 0.05 * energy)
        | (c.saturated_fat_g > c.fat_g)
        | (c.sugar_g + c.fiber_g > c.carbs_g + 0.01)
        | (c.fat_g + c.carbs_g + c.protein_g + c.alcohol_g > c.serving_g)
        | ((c.origin == "plant") & (c.cholesterol_mg > 0))
        | c.food_name.is_duplicated()
    )
    assert broken["food_name"].to_list() == []
    assert len(foods.drop_nulls()) == len(foods) >= 450
    assert set(foods["origin"]) == {"plant", "animal_product", "fish", "meat"}


def test_every_catalogue_food_is_in_some_meal():
    menu = read_menu()
    names = menu.catalogue["food_name"]
    assert set(names) == set(names.gather(menu.option_food))


def test_every_way_of_eating_names_meals_that_exist():
    ways = read_toml("ways_of_eating.toml")["ways"].values()
    assert {kind for way in ways for kind in way["meals"]} <= set(read_menu().kinds)


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_the_reader_finds_no_fault(cli, tmp_path, seed):
    write_demo(tmp_path / "demo", people=3, seed=seed)
    found = cli("check", tmp_path / "demo", "--home", tmp_path / "home", "--json").json
    assert found["entries"] > 0
    faults = ("set_aside", "repaired", "flagged", "unknown_foods", "warnings")
    assert not [found[kind] for kind in faults if found[kind]]


def test_every_entry_is_some_amount_of_a_known_food(demo):
    assert demo["foods"]["food_id"].is_unique().all()
    assert set(demo["entries"]["food_id"].unique()) <= set(demo["foods"]["food_id"])
    assert demo["entries"]["servings"].min() > 0
    assert demo["entries"].null_count().sum_horizontal().item() == 0


@pytest.mark.parametrize(
    ("way", "origins"), [("vegan", {"plant"}), ("vegetarian", {"plant", "animal_product"})]
)
def test_people_keep_to_their_rules(eaten, way, origins):
    assert set(eaten.filter(pl.col(WAY) == way)["origin"].drop_nulls()) == origins


def test_low_carb_people_eat_a_lower_carb_share_than_vegans(eaten):
    shares = eaten.group_by(WAY).agg(4 * pl.col("carbs_g").sum() / pl.col("calories").sum())
    share = dict(shares.iter_rows())
    assert share["low_carb"] < 0.2
    assert share["vegan"] > 0.5


def test_fully_logged_days_have_realistic_energy(eaten):
    days = eaten.group_by("user_id", "date").agg(
        pl.col("calories").sum(), pl.col("meal").n_unique()
    )
    full = days.filter(pl.col("meal") == 4)
    assert 0.3 < len(full) / len(days) < 0.8
    assert full["calories"].is_between(1400, 2900).mean() > 0.75


def test_the_clean_name_is_the_most_logged_variant(eaten):
    uses = eaten.drop_nulls("catalogue_name").group_by("catalogue_name", "food_name").len()
    top = uses.filter(pl.col("len") == pl.col("len").max().over("catalogue_name"))
    clean = top.filter(pl.col("food_name") == pl.col("catalogue_name"))
    assert set(clean["food_name"]) == set(uses["catalogue_name"])


def test_some_meals_are_only_quick_add_calories(eaten):
    alone = eaten.filter(pl.len().over("user_id", "date", "meal") == 1)
    quick = alone.filter(pl.col("food_name") == "Quick add calories")
    assert len(quick) > 100
    assert quick["calories"].min() > 0
    assert quick["fat_g"].is_null().all()


def test_dropping_out_follows_the_planted_hazard(demo):
    spans = (
        demo["entries"]
        .group_by("user_id")
        .agg(
            days=(pl.col("date").max() - pl.col("date").min()).dt.total_days() + 1,
            dropped=pl.col("date").max() < date(2025, 6, 16),
        )
        .join(demo["users"], on="user_id")
    )
    assert 0.2 < spans["dropped"].mean() < 0.7
    by_way = spans.group_by(WAY).agg(observed=pl.col("dropped").sum() / pl.col("days").sum())
    assert correlation_with_planted(by_way, "dropout_hazard_ratio") > 0.7


def test_weight_follows_the_planted_trend(demo):
    changes = (
        demo["weights"]
        .group_by("user_id")
        .agg(
            kg=pl.col("weight_kg").last() - pl.col("weight_kg").first(),
            days=(pl.col("date").last() - pl.col("date").first()).dt.total_days(),
        )
        .join(demo["users"], on="user_id")
    )
    by_way = changes.group_by(WAY).agg(observed=pl.col("kg").sum() / pl.col("days").sum())
    assert correlation_with_planted(by_way, "weight_kg_per_week") > 0.9
