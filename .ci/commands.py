"""Run the demo, and a command for each library, in the folder given. One process imports once."""

import contextlib
import io
import json
import os
import sys
import time

import polars as pl
import pyreadstat

from diet2vec_assets.cli import main


def diet2vec(command):
    started, output = time.monotonic(), io.StringIO()
    with contextlib.redirect_stdout(output):
        status = main([*command.split(), "--json"])
    if status:
        sys.exit(f"`diet2vec {command}` failed.")
    print(f"diet2vec {command} ({time.monotonic() - started:.1f} s)", flush=True)
    return json.loads(output.getvalue())


os.chdir(sys.argv[1])
diet2vec("run")
words = diet2vec("words diet")
for command in (
    "swap coffee",
    "groups",
    "plan --calories 1800 --days 1",
    "evidence --bootstraps 2",
    "healthiness granola",
    "report",
    "export results --format dta",
):
    diet2vec(command)
exported, _ = pyreadstat.read_dta("results/diet_word_profiles.dta", output_format="polars")
assert exported.height == len(words), exported

diary = pl.DataFrame({"user_id": ["a", "b"], "day": 1.0, "meal": "lunch", "food": ["rice", "tea"]})
diary.write_csv("diary.csv")
diary.write_excel("diary.xlsx")
pyreadstat.write_xport(diary, "diary.xpt", file_format_version=5)
for suffix in ("csv", "xlsx", "xpt"):
    checked = diet2vec(f"check diary.{suffix}")
    assert checked["entries"] == len(diary), checked
