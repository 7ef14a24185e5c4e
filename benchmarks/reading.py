"""Time `diet2vec check` on simulated CSV diaries, against DuckDB copying them to Parquet.

python benchmarks/reading.py FOLDER [--rows 1000000 10000000]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

# 20,000 foods, about 1,400 entries a person, a few unknown values and 0.1% impossible rows.
DIARY = """
COPY (
    SELECT 'u' || i // 1400 AS user_id, DATE '2024-01-01' + (i % 1400 // 14)::INT AS date,
        ['breakfast', 'lunch', 'dinner', 'snack'][1 + i % 14 // 4] AS meal,
        'Simulated food ' || hash(i) % 20000 || ', cooked' AS food_name,
        50 + hash(i, 0) % 300 AS grams,
        round(grams * if(hash(i, 1) % 1000 = 0, -1.5, 1.5), 1) AS calories,
        round(grams * 0.061, 1) AS fat_g, round(grams * 0.172, 1) AS carbs_g,
        round(grams * 0.067, 1) AS protein_g, round(grams * 0.021, 1) AS saturated_fat_g,
        nullif(hash(i, 2) % 20, 0) AS cholesterol_mg, hash(i, 3) % 600 AS sodium_mg,
        round(grams * 0.013, 1) AS fiber_g, round(grams * 0.054, 1) AS sugar_g
    FROM range($rows) AS rows(i)
) TO $target (FORMAT csv)
"""
COPY = "COPY (FROM read_csv($source)) TO $target (FORMAT parquet)"


def duckdb(sql: str, **parameters: object) -> list[str]:
    return [sys.executable, "-c", f"import duckdb; duckdb.execute({sql!r}, {parameters!r})"]


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MB of a process."""
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the simulated files, about 100 bytes a row")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for rows in options.rows:
        csv, copy = options.folder / f"entries-{rows}.csv", options.folder / "copy.parquet"
        if not csv.exists():
            measure(duckdb(DIARY, rows=rows, target=str(csv)))
        theirs = measure(duckdb(COPY, source=str(csv), target=str(copy)))
        ours = measure([sys.executable, "-m", "diet2vec_assets.cli", "check", str(csv), "--json"])
        for name, (wall, cpu, peak) in {"DuckDB": theirs, "check": ours}.items():
            print(f"{rows:>11,} rows  {name:6}  {wall:5.1f} s  {cpu:5.1f} s CPU  {peak:5.0f} MB")
        print(f"{'':18}ratio   {ours[0] / theirs[0]:5.2f}    {ours[1] / theirs[1]:5.2f}")


if __name__ == "__main__":
    main()
