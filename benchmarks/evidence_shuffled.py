"""Real meals without real diets: deal the meals of a survey out among its people at random.

The whole pipeline then runs on them, and the evidence should find no cluster structure.

python benchmarks/evidence_shuffled.py HOME SCRATCH [--people 3000]
"""

import argparse
from pathlib import Path

import polars as pl

from diet2vec_assets import run
from diet2vec_assets.evidence.assets import Finding
from diet2vec_assets.layout import MEAL_KEY
from diet2vec_assets.store.home import Home


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Home, help="built from a diary and a food table")
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--people", type=int, default=3000)
    options = parser.parse_args()
    with options.home.connect() as connection:
        entries = connection.sql("FROM entries").pl()
        foods = connection.sql("SELECT * EXCLUDE (listed, public) FROM foods").pl()
    people = entries["user_id"].unique().sort().head(options.people)
    key = [name for name in MEAL_KEY if name in entries]
    meals = entries.filter(pl.col("user_id").is_in(people.implode())).select(key).unique().sort(key)
    meals = meals.with_columns(eater=pl.col("user_id").shuffle(0), number=pl.int_range(pl.len()))
    dealt = entries.join(meals, on=key, nulls_equal=True).select(
        "food_id", "servings", "grams", user_id="eater", day="number", meal=pl.lit("meal")
    )
    (folder := options.scratch / "input").mkdir(parents=True)
    dealt.with_columns(pl.col("day").rank("dense").over("user_id")).write_parquet(
        folder / "entries.parquet"
    )
    foods.write_parquet(folder / "foods.parquet")
    run(options.scratch / "home", {"paths": [str(folder)]})
    build = run(options.scratch / "home", select="diet_word_counts").builds["diet_word_counts"]
    print(build.read("diet_word_counts").select("words", "^.*borderline$", "separated").rows())
    print(Finding.of(build).finding)


if __name__ == "__main__":
    main()
