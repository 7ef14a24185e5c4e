"""Run the demo, and a command for each library, in the folder given. One process imports once.

python .ci/commands.py FOLDER base      # with no extra installed
python .ci/commands.py FOLDER extras    # with all of them
"""

import contextlib
import io
import json
import os
import sys
import time

import polars as pl
import pyreadstat

from diet2vec_assets.cli import main

EVIDENCE, HEALTHINESS = "evidence --bootstraps 2", "healthiness granola"


def diet2vec(command):
    started, output = time.monotonic(), io.StringIO()
    with contextlib.redirect_stdout(output):
        status = main([*command.split(), "--json"])
    if status:
        sys.exit(f"`diet2vec {command}` failed.")
    print(f"diet2vec {command} ({time.monotonic() - started:.1f} s)", flush=True)
    return json.loads(output.getvalue())


def base():
    diet2vec("run")
    words = diet2vec("words diet")
    for command in (
        "report",
        "swap coffee",
        "groups",
        "plan --calories 1800 --days 1",
        "export results --format dta",
    ):
        diet2vec(command)
    exported, _ = pyreadstat.read_dta("results/diet_word_profiles.dta", output_format="polars")
    assert exported.height == len(words), exported

    diary = pl.DataFrame(
        {"user_id": ["a", "b"], "day": 1.0, "meal": "lunch", "food": ["rice", "tea"]}
    )
    diary.write_csv("diary.csv")
    diary.write_excel("diary.xlsx")
    pyreadstat.write_xport(diary, "diary.xpt", file_format_version=5)
    for suffix in ("csv", "xlsx", "xpt"):
        checked = diet2vec(f"check diary.{suffix}")
        assert checked["entries"] == len(diary), checked

    for extra, command in {
        "dask": "run --retrain --scheduler unused://scheduler",
        "evidence": EVIDENCE,
        "healthiness": HEALTHINESS,
        "ui": "ui",
    }.items():
        with contextlib.redirect_stderr(io.StringIO()) as message:
            status = main(command.split())
        assert status and f'pip install -e ".[{extra}]"' in message.getvalue(), message.getvalue()
        print(f"diet2vec {command} asks for its extra", flush=True)


def extras():
    for command in ("run", EVIDENCE, HEALTHINESS):
        diet2vec(command)


os.chdir(sys.argv[1])
{"base": base, "extras": extras}[sys.argv[2]]()
