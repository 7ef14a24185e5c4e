"""Score diet words made from adults' first recall by how well they describe the second.

    python benchmarks/score_next_day.py NHANES --write FOLDER     # adults' day 1, to build from
    python benchmarks/score_next_day.py NHANES EXPORT

NHANES is what nhanes_input.py wrote, and EXPORT is what `diet2vec export` wrote.

No method sees day 2, so neither is judged on its own features. Each figure is the share of
day 2's variance that the groups explain, less what as many random groups would. "usual" is
k-means on square-rooted energy shares of USDA's categories, with as many groups and 80 starts.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans

NUTRIENTS = [
    *("fat_g", "carbs_g", "protein_g"),
    *("saturated_fat_g", "cholesterol_mg", "sodium_mg", "fiber_g", "sugar_g"),
]


def adults(data: Path) -> pl.DataFrame:
    people = pl.read_parquet(data / "input/users.parquet").filter(pl.col("age") >= 20)
    return pl.read_parquet(data / "input/entries-*.parquet").join(people, "user_id", "semi")


def days(data: Path) -> pl.DataFrame:
    """A person's day: nutrients per kcal, then the root of each category's share of energy."""
    foods = pl.read_parquet(data / "input/foods.parquet")
    foods = foods.join(pl.read_parquet(data / "truth/categories.parquet"), "food_id")
    eaten = adults(data).join(foods, "food_id")
    eaten = eaten.with_columns(pl.col("calories", *NUTRIENTS) * pl.col("grams") / 100)
    key = ["user_id", "day"]
    totals = (
        eaten.group_by(key)
        .agg(pl.col("calories", *NUTRIENTS).sum())
        .filter(pl.col("calories") >= 500)
    )
    groups = eaten.pivot(
        "category", index=key, values="calories", aggregate_function="sum"
    ).fill_null(0)
    shares = (pl.exclude(*key, "calories", *NUTRIENTS) / pl.col("calories")).sqrt()
    table = totals.join(groups, key).with_columns(shares, pl.col(NUTRIENTS) / pl.col("calories"))
    return table.drop("calories").sort(key)


def explained(values: np.ndarray, groups: np.ndarray) -> float:
    centred, labels = values - values.mean(axis=0), np.unique(groups)
    between = sum(
        (groups == g).sum() * (centred[groups == g].mean(axis=0) ** 2).sum() for g in labels
    )
    return between / (centred**2).sum() - (len(labels) - 1) / (len(values) - 1)


def score(data: Path, export: Path) -> dict[str, float]:
    table = days(data)
    words = pl.read_parquet(export / "diet_words.parquet").select(
        pl.col("user_id").cast(pl.Int64), "word"
    )
    first = table.filter(day=1).drop("day").join(words, "user_id", maintain_order="left")
    shares = first.drop("user_id", "word", *NUTRIENTS).to_numpy()
    usual = KMeans(first["word"].n_unique(), n_init=80, random_state=0).fit_predict(shares)
    groups = first.select("user_id", "word", usual=pl.Series(usual))
    second = table.filter(day=2).drop("day").join(groups, "user_id")
    nutrients = second.select(NUTRIENTS).to_numpy()
    targets = {
        "nutrients": nutrients / nutrients.std(axis=0),
        "foods": second.drop("user_id", "word", "usual", *NUTRIENTS).to_numpy(),
    }
    return {
        f"{prefix}{name}": round(explained(values, second[column].to_numpy()), 4)
        for name, values in targets.items()
        for prefix, column in (("", "word"), ("usual_", "usual"))
    }


if __name__ == "__main__":
    data, folder = Path(sys.argv[1]), Path(sys.argv[-1])
    if "--write" in sys.argv:
        folder.mkdir(parents=True)
        shutil.copy(data / "input/foods.parquet", folder)
        adults(data).filter(day=1).write_parquet(folder / "entries.parquet")
    else:
        print(json.dumps(score(data, folder)))
