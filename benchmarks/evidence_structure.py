"""How often the test of cluster structure is right, on simulated vectors of length one.

python benchmarks/evidence_structure.py [--trials 3] [--people 300 2000]
"""

import argparse

import numpy as np

from diet2vec_assets.evidence.structure import candidates, word_count_table
from diet2vec_assets.hierarchy.arrays import unit

SIZE = 32
FADING = 1 / np.sqrt(np.arange(1, SIZE + 1))


def gradient(rng, people):
    points = rng.normal(size=(people, SIZE))
    points[:, 0] = rng.uniform(-6, 6, people)
    return points


def random_meals(rng, people):
    """Everyone draws ten meals from the same menu."""
    return rng.multinomial(10, FADING**2 / (FADING**2).sum(), people) @ rng.normal(
        size=(SIZE, SIZE)
    )


def planted(clusters, apart):
    def draw(rng, people):
        centres = np.eye(SIZE)[rng.integers(clusters, size=people)] * apart / 2**0.5
        return centres + rng.normal(size=(people, SIZE))

    return draw


SHAPES = {
    "round cloud": (0, lambda rng, n: rng.normal(size=(n, SIZE))),
    "long cloud": (0, lambda rng, n: rng.normal(size=(n, SIZE)) * FADING**2),
    "skewed cloud": (0, lambda rng, n: rng.lognormal(size=(n, SIZE)) * FADING),
    "uniform box": (0, lambda rng, n: rng.uniform(size=(n, SIZE)) * FADING),
    "even gradient": (0, gradient),
    "random meals": (0, random_meals),
    **{
        f"{clusters} clusters {apart} sd apart": (clusters, planted(clusters, apart))
        for apart in (3, 4, 6)
        for clusters in (2, 5, 12)
    },
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--people", type=int, nargs="+", default=[300, 2000])
    options = parser.parse_args()
    for people in options.people:
        for name, (clusters, draw) in SHAPES.items():
            suggested = []
            for seed in range(options.trials):
                points = draw(np.random.default_rng([seed, people]), people)
                points = unit(points - points.mean(axis=0))
                table = word_count_table(points, candidates(people, 8), seed)
                suggested.append(table.filter("suggested")["words"].sum())
            right = suggested.count(clusters)
            print(f"{people:5} people, {name:24} right in {right} of {options.trials}: {suggested}")


if __name__ == "__main__":
    main()
