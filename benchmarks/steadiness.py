"""How much the diet words move when a random tenth of the people is left out.

    python benchmarks/steadiness.py INPUT FOLDER FOOD_WORDS MEAL_WORDS DIET_WORDS

INPUT holds foods.parquet and entries-*.parquet.
"""

import sys
from pathlib import Path

import polars as pl
from sklearn.metrics import adjusted_rand_score

import diet2vec_assets as diet2vec

source, folder = Path(sys.argv[1]), Path(sys.argv[2])
counts = dict(zip(["food_words", "meal_words", "diet_words"], sys.argv[3:6], strict=True))
entries = pl.read_parquet(source / "entries-*.parquet")


def diet_words(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    folder.mkdir(parents=True, exist_ok=True)
    rows.write_parquet(diary := folder / f"entries-{name}.parquet")
    paths = [str(diary), str(source / "foods.parquet")]
    builds = diet2vec.run(folder / name, {"paths": paths, **counts}).builds
    return builds["diet_words"].scan("diet_words").select("user_id", "word").collect()


everyone = diet_words("all", entries)
for draw in range(3):
    kept = entries["user_id"].unique().sort().sample(fraction=0.9, seed=draw)
    rest = diet_words(str(draw), entries.filter(pl.col("user_id").is_in(kept.implode())))
    both = everyone.join(rest, on="user_id")
    print(f"ARI {adjusted_rand_score(both['word'], both['word_right']):.3f}")
