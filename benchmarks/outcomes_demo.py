"""How often the outcome models find the demo's planted effects, and how often they find none.

Usage: python benchmarks/outcomes_demo.py FOLDER [--seeds 1 2 3] [--people 600] [--shuffles 10]

Each seed is a new simulated population. Shuffled labels leave nothing to find. Shuffled diets
leave the baseline what it knows, and break only the link between diet and outcome.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from diet2vec_assets import run
from diet2vec_assets.outcomes import api, columns
from diet2vec_assets.outcomes.model import targets
from diet2vec_assets.outcomes.validation import compare
from diet2vec_assets.sources.demo import write_demo
from diet2vec_assets.stages.vectors import matrix
from diet2vec_assets.store.home import Home


def false_finds(home, outcome, shuffles):
    features = Home(home).published()["outcome_features"].read("outcome_features")
    seen = api.outcome_predictions(home).filter(outcome=outcome)
    people = features.join(seen, on="user_id", maintain_order="left")
    observed = targets(people["observed"] == 1 if outcome == "churn" else people["observed"])
    baseline, diet = columns.baseline(people, None, [], outcome), matrix(people).astype(float)
    shuffle = np.random.default_rng(0).permutation
    seeds = range(shuffles)
    return {
        "labels_shuffled": sum(
            compare(baseline, diet, shuffle(observed), s).diet_adds for s in seeds
        ),
        "diets_shuffled": sum(
            compare(baseline, shuffle(diet), observed, s).diet_adds for s in seeds
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where temporary homes go")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 6))
    parser.add_argument("--people", type=int, default=600)
    parser.add_argument("--shuffles", type=int, default=10)
    options = parser.parse_args()
    rows = []
    for seed in options.seeds:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            home = Path(folder, "home")
            write_demo(Path(folder, "input"), people=options.people, seed=seed)
            run(home, {"paths": [f"{folder}/input"]})
            for row in api.outcome_scores(home).iter_rows(named=True):
                shown = ("outcome", "baseline", "with_diet", "gain_low", "diet_adds")
                found = false_finds(home, row["outcome"], options.shuffles)
                rows.append({"seed": seed, **{name: row[name] for name in shown}, **found})
                print(rows[-1], flush=True)
    summary = (
        pl.DataFrame(rows)
        .group_by("outcome", maintain_order=True)
        .agg(
            pl.col("baseline", "with_diet").mean().round(3),
            pl.col("diet_adds", "labels_shuffled", "diets_shuffled").sum(),
            populations=pl.len(),
            shuffles=pl.len() * options.shuffles,
        )
    )
    print(summary)


if __name__ == "__main__":
    main()
