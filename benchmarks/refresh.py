"""A refresh with one more month, and retraining with 5% more data, beside a full build.

    python benchmarks/refresh.py INPUT FOLDER FOOD_WORDS MEAL_WORDS DIET_WORDS

INPUT holds foods.parquet and entries-*.parquet. FOLDER/retrained and FOLDER/new get the exports.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from diet2vec_assets.layout import KEYS
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.asset import Context
from diet2vec_assets.stages.assets import HIERARCHY
from diet2vec_assets.stages.runner import run_assets
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.home import Home


def timed(*arguments: object) -> float:
    began = time.monotonic()
    command = [sys.executable, "-m", "diet2vec_assets.cli", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - began


def words(builds: dict[str, Build]) -> dict[str, pl.DataFrame]:
    return {
        level: builds[f"{level}_words"].scan(f"{level}_words").select(*keys, "word").collect()
        for level, keys in KEYS.items()
    }


def share_kept(before: dict[str, pl.DataFrame], after: dict[str, pl.DataFrame]) -> dict[str, float]:
    both = {
        level: before[level].join(after[level], on=keys, how="left", nulls_equal=True)
        for level, keys in KEYS.items()
    }
    return {
        level: round(rows.select(pl.col("word").eq_missing(pl.col("word_right")).mean()).item(), 4)
        for level, rows in both.items()
    }


def main(source: Path, folder: Path, counts: list[str]) -> None:
    entries = pl.read_parquet(source / "entries-*.parquet")
    month = entries["date"].dt.truncate("1mo")
    middle = month == month.unique().sort()[month.n_unique() // 2]
    (files := folder / "input").mkdir(parents=True)
    entries.filter(~middle).write_parquet(files / "entries-old.parquet")
    home, run = Home(folder / "home"), ("run", files, source / "foods.parquet", "--words", *counts)
    timed(*run, "--home", home.path)
    old = words(home.published())
    entries.filter(middle).write_parquet(files / "entries-new.parquet")
    refresh, full = timed(*run, "--home", home.path), timed(*run, "--home", folder / "new-home")
    print(f"The month adds {middle.sum() / (~middle).sum():.1%} to the entries.")
    print(f"Refresh {refresh:.1f} s, full build {full:.1f} s.")
    builds = home.published()
    reused = builds["meal_vectors"].report.figures["reused"]
    print(f"Old meals encoded again: {len(old['meal']) - reused}")
    frozen = {a.name: builds[a.name] for a in HIERARCHY if a.trained or a.reads_input}
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        afresh = words(run_assets(HIERARCHY, Context(Settings()), frozen, Path(scratch)))
    print("Same words as encoding everything:", share_kept(afresh, words(builds)))
    timed(*run, "--retrain", "--home", home.path)
    print("Ids kept through retraining:", share_kept(old, words(home.published())))
    timed("export", folder / "retrained", "--home", home.path)
    timed("export", folder / "new", "--home", folder / "new-home")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:6])
