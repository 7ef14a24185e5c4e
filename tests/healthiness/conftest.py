"""Simulated word vectors and raters, in which the right answers are planted."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from diet2vec_assets.healthiness.perception import starter_ratings


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """Sixty foods and two ordinary words. A vector's first dimension is its healthiness."""
    random = np.random.default_rng(0)
    foods = (
        starter_ratings().filter(pl.col("food_name").str.contains("^[a-z]+$")).sample(60, seed=0)
    )
    health = (foods["rating"].to_numpy() - 50) / 25
    table = np.column_stack([health, random.normal(size=(60, 3)), np.full(60, 6)])
    words = dict(zip(foods["food_name"], table, strict=True))
    words |= {"meadow": [3, 0, 0, 0, 6], "factory": [-3, 0, 0, 0, 6]}
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in words.items()))
    foods = foods.with_columns(health=health, sugar_g=random.uniform(0, 40, 60))
    return SimpleNamespace(path=path, foods=foods, words=words)


@pytest.fixture(scope="session")
def simulated_ratings(planted, tmp_path_factory):
    """A label makes lay people mark sugar down. Experts rate 20 lower. One rater is contrary."""
    random = np.random.default_rng(1)
    others = ("calories", "fat_g", "saturated_fat_g", "sodium_mg", "protein_g", "zinc_mg")
    foods = planted.foods.with_columns(**{name: random.uniform(1, 30, 60) for name in others})
    plain = 30 * pl.col("health")
    raters = [
        *((f"a{i}", "lay", "control", plain) for i in range(3)),
        ("contrary", "lay", "control", -plain),
        *((f"b{i}", "lay", "calories", plain - pl.col("sugar_g")) for i in range(2)),
        ("c", "expert", "control", plain - 20),
    ]
    rows = pl.concat(
        foods.with_columns(
            rater=pl.lit(rater),
            group=pl.lit(group),
            condition=pl.lit(condition),
            rating=(rating + pl.Series(random.normal(0, 3, 60))).cast(pl.String),
        )
        for rater, group, condition, rating in raters
    ).drop("health")
    rows[0, "rating"] = "Don't know"
    path = tmp_path_factory.mktemp("ratings") / "survey.csv"
    rows.write_csv(path)
    return path
