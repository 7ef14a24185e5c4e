"""Kill runs at random moments. After each, the home must read whole and the next run succeed.

python benchmarks/kills.py FOLDER [KILLS]
"""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import polars as pl

from diet2vec_assets.sources.demo import write_demo

COMMAND = [sys.executable, "-m", "diet2vec_assets.cli", "run"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
CONTENT = """SELECT (SELECT sum(hash(food_id, word)) FROM food_words),
    (SELECT sum(hash(user_id, date, meal, word)) FROM meal_words),
    (SELECT sum(hash(user_id, word)) FROM diet_words), (SELECT count(*) FROM entries)"""


def content(home: Path) -> object:
    if not (home / "diet2vec.duckdb").exists():
        return None
    with duckdb.connect(str(home / "diet2vec.duckdb"), read_only=True) as connection:
        return connection.sql(CONTENT).fetchall()


def main(folder: Path, kills: int) -> None:
    source, home, saved = folder / "input", folder / "home", folder / "saved"
    write_demo(source, people=40)
    entries = pl.read_parquet(source / "entries.parquet")
    entries.head(len(entries) // 2).write_parquet(source / "entries.parquet")
    run = [*COMMAND, str(source), "--home", str(home)]
    subprocess.run(run, check=True, **QUIET)
    old = content(home)
    home.rename(saved)
    entries.write_parquet(source / "entries.parquet")

    def start(kind: str) -> tuple[list[str], object]:
        shutil.rmtree(home, ignore_errors=True)
        if kind != "first run":
            shutil.copytree(saved, home)
        return run + ["--retrain"] * (kind == "retraining"), None if kind == "first run" else old

    expected = {}
    for kind in ("first run", "refresh", "retraining"):
        command, _ = start(kind)
        began = time.monotonic()
        subprocess.run(command, check=True, **QUIET)
        expected[kind] = (time.monotonic() - began, content(home))
    rng, killed = random.Random(0), 0
    while killed < kills:
        kind = rng.choice(list(expected))
        (command, before), (seconds, after) = start(kind), expected[kind]
        with subprocess.Popen(command, **QUIET) as process:
            time.sleep(rng.uniform(0, seconds))
            killed += process.poll() is None
            process.kill()
        assert content(home) in (before, after), f"a bad read after a killed {kind}"
        subprocess.run(command, check=True, **QUIET)
        assert content(home) == after, f"other words after a killed {kind}"
    print(f"{kills} kills, each followed by a good read and a run with the expected words.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 50)
