"""Time look-ups on a built home, from Python once loaded and as whole commands.

python benchmarks/advice_speed.py HOME
"""

import argparse
import os
import subprocess
import sys
import time
from statistics import median

from diet2vec_assets.advice import Advisor
from diet2vec_assets.store.home import Home

TRIES = 20


def misspelled(name):
    longest = max(name.split(), key=len)
    return name.replace(longest, longest[:2] + longest[3:]) if len(longest) > 5 else name


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home")
    home = parser.parse_args().home
    builds = Home(home).published()
    # Random foods are mostly rare ones, which is the slow case.
    foods = builds["foods"].scan("foods").filter("public").select("food_name").drop_nulls()
    names = [misspelled(name) for name in foods.collect()["food_name"].sample(TRIES + 1, seed=0)]
    people = builds["diets"].scan("diets").select("user_id").collect()["user_id"]
    users = people.sample(TRIES + 1, seed=0, with_replacement=True).to_list()

    advisor = Advisor(home)
    calls = {
        "similar": lambda i: advisor.similar(names[i]),
        "similar meal": lambda i: advisor.similar_meals([names[i], names[i - 1]]),
        "similar user": lambda i: advisor.similar_users(users[i]),
        "swap": lambda i: advisor.swap(names[i]),
        "swap user": lambda i: advisor.swap(user=users[i], goal="less-sodium"),
        "recommend": lambda i: advisor.recommend(users[i], "dinner"),
    }
    for label, call in calls.items():
        call(0)
        wall, cpu = [], []
        for i in range(1, TRIES + 1):
            started = time.perf_counter(), time.process_time()
            call(i)
            wall.append(1000 * (time.perf_counter() - started[0]))
            cpu.append(1000 * (time.process_time() - started[1]))
        print(
            f"{label:13} median {median(wall):.0f} ms ({median(cpu):.0f} of CPU), "
            f"most {max(wall):.0f}"
        )

    for command in (
        ["similar", names[0]],
        ["similar", "--meal", *names[:2]],
        ["similar", "--user", users[0]],
        ["swap", names[0]],
        ["swap", "--user", users[0], "--goal", "less-sodium"],
        ["recommend", users[0]],
    ):
        before, started = sum(os.times()[2:4]), time.perf_counter()
        line = [sys.executable, "-m", "diet2vec_assets.cli", *command, "--home", home]
        subprocess.run(line, check=True, capture_output=True)
        wall, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
        print(f"{wall:.2f} s ({cpu:.2f} of CPU)  diet2vec {' '.join(command)}")


if __name__ == "__main__":
    main()
