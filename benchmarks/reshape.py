"""Write planted diaries again in the shapes that apps deliver.

    python benchmarks/reshape.py named|nightly INPUT OUT

named    each row names its food and its nutrients, and there is no food table
nightly  OUT/input lacks the last day, which is OUT/last_day.parquet
"""

import shutil
import sys
from datetime import date
from pathlib import Path

import polars as pl

LAST_DAY = date(2025, 6, 30)  # later rows are left out, since few people are still logging by then

shape, source, out = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
folder = out / "input"
folder.mkdir(parents=True)
files = sorted(source.glob("entries-*.parquet"))
if shape == "named":
    foods = pl.read_parquet(source / "foods.parquet")
    amounts = pl.exclude("user_id", "date", "meal", "food_id", "food_name", "servings")
    for file in files:
        eaten = pl.read_parquet(file).join(foods, "food_id", maintain_order="left")
        eaten = eaten.with_columns(amounts * pl.col("servings")).drop("food_id", "servings")
        eaten.write_parquet(folder / file.name)
else:
    shutil.copy(source / "foods.parquet", folder)
    for file in files:
        pl.read_parquet(file).filter(pl.col("date") < LAST_DAY).write_parquet(folder / file.name)
    pl.scan_parquet(files).filter(date=LAST_DAY).sink_parquet(out / "last_day.parquet")
