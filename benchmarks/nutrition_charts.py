"""Run `diet2vec plan` for every goal at three energies, and check each chart from its JSON.

python benchmarks/nutrition_charts.py HOME [--diets none vegetarian] [-- more flags for plan]
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from itertools import product

GOALS = {
    "lose": (45, 30, 25),
    "maintain": (50, 30, 20),
    "gain": (55, 25, 20),
    "high-protein": (40, 30, 30),
    "low-carb": (25, 48, 27),
}
MACROS = {"carbs_g": 4, "fat_g": 9, "protein_g": 4}


def faults(chart, goal, calories):
    found, uses = [], Counter()
    for day in chart["days"]:
        items = [item for meal in day["meals"] for item in meal["items"]]
        uses.update(frozenset(item["food_id"] for item in meal["items"]) for meal in day["meals"])
        names = ("calories", *MACROS, "fiber_g", "saturated_fat_g", "sodium_mg")
        total = {name: sum(item[name] for item in items) for name in names}
        energy = total["calories"]
        met = {
            name: abs(100 * kcal * total[name] / energy - share) <= 3
            for (name, kcal), share in zip(MACROS.items(), GOALS[goal], strict=True)
        }
        met["energy"] = abs(energy / calories - 1) <= 0.03
        met["fibre"] = total["fiber_g"] >= 0.014 * max(energy, calories)
        met["saturated fat"] = 9 * total["saturated_fat_g"] < 0.1 * min(energy, calories)
        met["sodium"] = total["sodium_mg"] <= 2300
        found += [f"day {day['day']} {name}" for name, passed in met.items() if not passed]
    return found + ["a meal comes three times"] * (max(uses.values()) > 2)


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--diets", nargs="+", default=["none", "vegetarian"])
    options, extra = parser.parse_known_args()
    outcomes = Counter()
    for diet, goal, calories in product(options.diets, GOALS, (1500, 2000, 2800)):
        flags = ["--goal", goal, "--calories", str(calories), "--home", options.home, "--json"]
        flags += [flag for flag in extra if flag != "--"] + ["--diet", diet] * (diet != "none")
        wall, cpu = time.monotonic(), cpu_seconds()
        done = subprocess.run(
            [sys.executable, "-m", "diet2vec_assets.cli", "plan", *flags],
            capture_output=True,
            text=True,
        )
        wall, cpu = time.monotonic() - wall, cpu_seconds() - cpu
        if done.returncode:
            outcome = "impossible" if "No chart is possible" in done.stderr else "not found"
            detail = done.stderr.strip().splitlines()[-1]
        else:
            chart = json.loads(done.stdout)
            wrong = faults(chart, goal, calories)
            sources = Counter(meal["source"] for day in chart["days"] for meal in day["meals"])
            outcome = "wrong" if wrong else "met, resized" if sources["resized"] else "met"
            detail = ", ".join(wrong)
        outcomes[outcome] += 1
        print(f"{diet:11}{goal:13}{calories} {wall:4.1f} s {cpu:4.1f} s CPU  {outcome} {detail}")
    print(dict(outcomes))


if __name__ == "__main__":
    main()
