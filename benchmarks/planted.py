"""Write synthetic diaries with planted food, meal and diet groups.

    python benchmarks/planted.py OUT --scale 0.1 --seed 1

Scale 1 has the Diet2Vec paper's size: 55K users, about 24M meals and 88M
entries, 4.5M foods. OUT/input/ is what a pipeline may read; OUT/truth/ holds
the planted groups, for score_planted.py alone.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

TAGS = np.array(["breakfast", "lunch", "dinner", "snacks"])
MICROS = ["saturated_fat_g", "cholesterol_mg", "sodium_mg", "fiber_g", "sugar_g"]
SLOTS = 10  # food types that one kind of meal draws from
USERS_PER_FILE = 2000


@dataclass
class Sizes:
    users: int
    foods: int
    food_types: int
    meal_types: int
    diet_types: int

    @classmethod
    def at(cls, scale: float) -> "Sizes":
        root = scale**0.5
        return cls(
            users=round(55_000 * scale),
            foods=round(4_500_000 * scale),
            food_types=max(50, round(5000 * root)),
            meal_types=max(20, round(250 * root) * 4),
            diet_types=max(4, round(100 * root)),
        )


def words(rng: np.random.Generator, n: int) -> np.ndarray:
    """Distinct pronounceable words."""
    syllables = np.array([c + v for c in "bcdfghklmnprstvz" for v in "aeiou"])
    codes = rng.choice(80**4, n, replace=False)
    return np.array(["".join(syllables[c // 80**i % 80] for i in range(4)) for c in codes])


def zipf(n: int, power: float) -> np.ndarray:
    weights = 1 / (np.arange(n) + 3) ** power
    return weights / weights.sum()


def make_foods(rng: np.random.Generator, size: Sizes) -> tuple[pl.DataFrame, np.ndarray]:
    """Many crowd-sourced variants of each food type: brands, typos, gaps, outliers."""
    types, n = size.food_types, size.foods
    families = types // 10
    family = rng.integers(0, families, types)
    vocabulary = words(rng, families + 4 * types + 2000)
    family_word, type_word, type_hint, common = np.split(
        vocabulary, [families, families + types, families + 4 * types]
    )
    drawn = rng.choice(types, n - types, p=zipf(types, 0.5))
    kind = np.sort(np.concatenate([np.arange(types), drawn]))

    def sometimes(values: np.ndarray, share: float) -> pl.Series:
        return pl.Series(np.where(rng.random(n) < share, values, ""))

    parts = pl.DataFrame(
        {
            "brand": sometimes(common[200 + rng.choice(1800, n, p=zipf(1800, 1))], 0.6),
            "style": sometimes(common[rng.choice(200, n, p=zipf(200, 1))], 0.6),
            "hint": sometimes(type_hint[3 * kind + rng.integers(0, 3, n)], 0.6),
            "type": type_word[kind],
            "family": sometimes(family_word[family[kind]], 0.85),
            "cut": np.where(rng.random(n) < 0.06, rng.integers(1, 8, n), 8),
        }
    )
    typo = pl.col("type").str.slice(0, "cut") + pl.col("type").str.slice(pl.col("cut") + 1)
    name = pl.concat_str("brand", "style", "hint", typo, "family", separator=" ")
    names = parts.select(name.str.replace_all(" +", " ").str.strip_chars()).to_series()

    macro = rng.dirichlet([1.2, 1.8, 0.9], families)[family] * rng.lognormal(0, 0.3, (types, 3))
    macro /= macro.sum(1, keepdims=True)
    level = rng.normal(0, 1, (families, 5))[family] + rng.normal(0, 0.5, (types, 5))
    share = 1 / (1 + np.exp(-level))
    fat, carbs, protein = (macro / [9, 4, 4]).T
    per_kcal = np.column_stack(
        [
            *(fat, carbs, protein),
            fat * share[:, 0] * 0.7,
            protein * np.exp(level[:, 1]) * (level[:, 1] > 0),
            np.exp(level[:, 2]),
            carbs * share[:, 3] * 0.2,
            carbs * share[:, 4] * 0.8,
        ]
    )
    kcal = rng.lognormal(5, 0.6, n)
    amounts = per_kcal[kind] * kcal[:, None] * rng.lognormal(0, 0.08, (n, 8))
    amounts[:, 3:][rng.random((n, 5)) < 0.05] = np.nan
    kcal[rng.random(n) < 0.003] = 0
    kcal[rng.random(n) < 0.003] /= 10
    columns = dict(zip(["fat_g", "carbs_g", "protein_g", *MICROS], amounts.round(1).T, strict=True))
    foods = pl.DataFrame(
        {"food_id": rng.permutation(n), "food_name": names, "calories": kcal.round(), **columns}
    )
    return foods.fill_nan(None), kind


def write_entries(
    rng: np.random.Generator, size: Sizes, food_id: np.ndarray, kind: np.ndarray, out: Path
) -> None:
    """Users follow a diet type, keep personal habits and reuse favourite variants."""
    types, per_tag = size.food_types, size.meal_types // 4
    first = np.searchsorted(kind, np.arange(types))
    variants = np.bincount(kind)
    slots = rng.choice(types, (size.meal_types, SLOTS), p=zipf(types, 0.5))
    chance = np.array([0.8, 0.65, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.1])
    diets = rng.dirichlet(np.full(per_tag, 0.3), (size.diet_types, 4))
    diets = 0.5 * diets + 0.5 * zipf(per_tag, 0.7)
    diet = rng.integers(0, size.diet_types, size.users)
    pl.DataFrame({"user_id": np.arange(size.users), "group": diet}).write_parquet(
        out / "truth/diets.parquet"
    )
    for start in range(0, size.users, USERS_PER_FILE):
        blocks = []
        for user in range(start, min(start + USERS_PER_FILE, size.users)):
            days = int(np.clip(rng.lognormal(4.62, 0.7), 3, 700))
            day = rng.integers(0, 731 - days) + np.arange(days)
            for tag in range(4):
                logged = day[rng.random(days) < 0.85]
                habit = rng.dirichlet(diets[diet[user], tag] * 25)
                group = tag * per_tag + rng.choice(per_tag, len(logged), p=habit)
                blocks.append(np.column_stack(np.broadcast_arrays(user, logged, tag, group)))
        user, day, tag, group = np.concatenate(blocks).T
        picked = rng.random((len(group), SLOTS)) < chance
        picked[~picked.any(1), 0] = True
        meal, slot = np.nonzero(picked)
        stray = np.flatnonzero(rng.random(len(group)) < 0.2)
        eaten = np.concatenate([slots[group[meal], slot], rng.integers(0, types, len(stray))])
        meal = np.concatenate([meal, stray])
        order = np.argsort(meal, kind="stable")
        meal, eaten = meal[order], eaten[order]
        favourite = (user[meal] * 0.6180339887 + eaten * 0.7548776662) % 1
        place = np.where(rng.random(len(meal)) < 0.6, favourite, rng.random(len(meal))) ** 2
        meals = pl.DataFrame(
            {"user_id": user, "date": np.datetime64("2024-01-01") + day, "meal": TAGS[tag]}
        )
        part = f"part-{start // USERS_PER_FILE:03}.parquet"
        meals.with_columns(group=group).write_parquet(out / "truth/meals" / part)
        meals[meal].with_columns(
            food_id=food_id[first[eaten] + (place * variants[eaten]).astype(int)],
            servings=rng.choice([0.5, 1, 1, 1, 1.5, 2], len(meal)),
        ).write_parquet(out / "input" / f"entries-{part}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=0.01)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, size = np.random.default_rng(args.seed), Sizes.at(args.scale)
    (args.out / "input").mkdir(parents=True)
    (args.out / "truth/meals").mkdir(parents=True)
    foods, kind = make_foods(rng, size)
    foods.sort("food_id").write_parquet(args.out / "input/foods.parquet")
    foods.select("food_id", group=kind).write_parquet(args.out / "truth/foods.parquet")
    write_entries(rng, size, foods["food_id"].to_numpy(), kind, args.out)
    print(f"words to ask for: {size.food_types} {size.meal_types} {size.diet_types}")


if __name__ == "__main__":
    main()
