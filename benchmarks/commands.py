"""Time every command, and the Python call behind it, on a built home.

    python benchmarks/commands.py HOME [--slow]

A command's first time includes the assets that it builds on demand. The Python call is timed
once those exist and its modules are loaded. --slow adds what refits or rereads the whole diary.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.evidence.api import evidence
from diet2vec_assets.healthiness.api import perceived_healthiness
from diet2vec_assets.nutrition import nutrient_groups
from diet2vec_assets.outcomes.api import outcome_scores, support_messages
from diet2vec_assets.report.api import write_atlas, write_person_page
from diet2vec_assets.store.export import export
from diet2vec_assets.store.home import Home


def seconds(work) -> str:
    began = time.monotonic()
    try:
        work()
    except (subprocess.CalledProcessError, diet2vec.Refusal):
        return f"{time.monotonic() - began:.2f} (refused)"
    return f"{time.monotonic() - began:.2f}"


def cases(home: str, folder: Path, slow: bool):
    builds, advisor = Home(home).published(), diet2vec.Advisor(home)
    food = builds["food_words"].read("food_word_profiles").sort("entries")["top_foods"][-1][0]
    people = builds["diets"].scan("diets").select("user_id", "meals").collect().sort("meals")
    user, diary = people["user_id"][len(people) // 2], folder / "entries.parquet"
    own = builds["entries"].scan("entries").filter(user_id=user).drop("_coded").collect()
    pl.DataFrame(column for column in own if column.count()).write_parquet(diary)
    yield ["--help"], None
    yield ["status"], partial(diet2vec.status, home)
    yield ["run"], partial(diet2vec.run, home)
    yield ["words", "food"], None
    yield ["similar", food], partial(advisor.similar, food)
    yield ["swap", food], partial(advisor.swap, food)
    yield ["swap", "--user", user], partial(advisor.swap, user=user)
    yield ["recommend", user], partial(advisor.recommend, user)
    yield ["assign", diary], partial(advisor.assign, diary)
    yield ["plan", "--calories", "2000"], partial(diet2vec.plan, calories=2000, home=home)
    yield ["report"], partial(write_atlas, home)
    yield ["groups"], partial(nutrient_groups, home=home)
    page = folder / "page.html"
    yield (
        ["report", "--user", user, "--out", page],
        partial(write_person_page, user, home, out=page),
    )
    yield ["healthiness", "granola"], partial(perceived_healthiness, ["granola"], home)
    if slow:
        if paths := Home(home).state().settings["paths"]:
            yield ["check", *(Path(home, path) for path in paths)], None
        yield ["export", folder / "out"], partial(export, folder / "out", home=home)
        yield ["outcomes"], partial(outcome_scores, home)
        yield ["messages", user], partial(support_messages, home, users=[user])
        yield ["evidence"], partial(evidence, home)
        yield ["backfill", "undated", "2099-12"], None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home")
    parser.add_argument("--slow", action="store_true")
    options = parser.parse_args()
    print("command | first (s) | again (s) | Python (s)")
    with tempfile.TemporaryDirectory() as folder:
        for words, call in cases(options.home, Path(folder), options.slow):
            line = [sys.executable, "-m", "diet2vec_assets.cli", *words, "--home", options.home]
            command = partial(subprocess.run, line, check=True, capture_output=True)
            times = [seconds(command), seconds(command)]
            times += [seconds(call), seconds(call)][1:] if call else [""]
            label = " ".join(
                str(word) for word in words[:2] if word == words[0] or word == "--user"
            )
            print(label, *times, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
