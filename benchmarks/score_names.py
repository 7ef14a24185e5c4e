"""Score how true the names of food, meal and diet words are, on real NHANES recalls.

    python benchmarks/score_names.py NHANES EXPORT

NHANES is what nhanes_input.py wrote, and EXPORT is what `diet2vec export` wrote.
A name is split into parts at "+" (meals) or "," (diets), less a prefix such as "lower-fat:"
and anything in brackets. A food's name is one part. A part is true of a food if its
description or USDA category holds one of the part's terms, so this is a rough check: read the
names too.

food_true      share of entries of which their food word's name is true
meal_true      share of a meal word's parts that a meal holds, averaged over meals
meal_main      share of meals whose largest item their word's name covers
diet_true      share of a diet word's parts that a member ate, averaged over people
diet_telling   share of diet parts that members eat at least 1.5 times as often as everyone
most_terms     the most terms in any part; more than 4 makes the other figures too easy
"""

import json
import re
import sys
from pathlib import Path

import polars as pl

MEAL = ["user_id", "day", "occasion"]
FILLERS = (
    *("and", "or", "with", "without", "the", "not", "from", "other", "all", "mixed", "dish"),
    *("food", "item", "type", "excluding", "exclude", "include", "including", "made", "based"),
    *("regular", "cooked", "raw", "fresh", "nfs", "added"),
)
NAME_SEPARATORS = {"food": "\n", "meal": "+", "diet": ","}


def terms(text: str) -> set[str]:
    words = re.findall(r"[a-z]{3,}", text.lower())
    singular = (re.sub(r"(ie|y)$", "", re.sub(r"(?<=o|h)es$|s$", "", word)) for word in words)
    return {word for word in singular if word and word not in FILLERS}


def parts(export: Path, level: str, separator: str) -> pl.DataFrame:
    """One row a term of a part of a word's name."""
    rows = []
    profiles = pl.read_parquet(export / f"{level}_word_profiles.parquet")
    for word, name in profiles["word", "name"].rows():
        plain = re.sub(r"\(.*?\)", "", name).split(": ")[-1]
        for number, part in enumerate(plain.split(separator)):
            rows += [(word, number, term) for term in terms(part) or {""}]
    return pl.DataFrame(rows, ["word", "part", "term"], orient="row")


def with_word(rows: pl.DataFrame, export: Path, level: str, key: list[str]) -> pl.DataFrame:
    words = pl.read_parquet(export / f"{level}_words.parquet")
    return rows.join(words.select(pl.col(*key, "word").cast(pl.Int64)), key)


def held(eaten: pl.DataFrame, named: pl.DataFrame, covers: pl.DataFrame, key: list[str]) -> float:
    """The share of its word's parts that an item holds, averaged over items."""
    wanted = named.group_by("word").agg(parts=pl.col("part").n_unique())
    found = (
        eaten.join(covers, ["word", "food_id"]).group_by(key).agg(found=pl.col("part").n_unique())
    )
    items = eaten.unique(key).join(wanted, "word").join(found, key, "left")
    return (items["found"].fill_null(0) / items["parts"]).mean()


def score(data: Path, export: Path) -> dict[str, float]:
    foods = pl.read_parquet(data / "input/foods.parquet")
    foods = foods.join(pl.read_parquet(data / "truth/categories.parquet"), "food_id")
    texts = foods.select("food_id", pl.col("food_name") + " " + pl.col("category").fill_null(""))
    has = [(food, term) for food, text in texts.rows() for term in terms(text)]
    food_terms = pl.DataFrame(has, ["food_id", "term"], orient="row")
    entries = pl.read_parquet(data / "input/entries-*.parquet").cast(dict.fromkeys(MEAL, pl.Int64))
    entries = entries.join(foods, "food_id").with_row_index("entry")

    named = {level: parts(export, level, mark) for level, mark in NAME_SEPARATORS.items()}
    covers = {
        level: rows.join(food_terms, "term").drop("term").unique() for level, rows in named.items()
    }
    by_food = with_word(entries, export, "food", ["food_id"])
    by_meal = with_word(entries, export, "meal", MEAL)
    by_diet = with_word(entries, export, "diet", ["user_id"])

    energy = pl.col("grams") * pl.col("calories")
    largest = by_meal.sort(energy, "food_id").unique(MEAL, keep="last")
    overall = covers["diet"].join(entries.group_by("food_id").len(), "food_id")
    overall = overall.group_by("word", "part").agg(overall=pl.col("len").sum() / len(entries))
    within = by_diet.with_columns(size=pl.len().over("word"))
    within = within.join(covers["diet"], ["word", "food_id"])
    within = within.group_by("word", "part").agg(within=pl.len() / pl.col("size").first())
    telling = within.join(overall, ["word", "part"])
    telling = telling.filter(pl.col("within") >= 1.5 * pl.col("overall"))
    scores = {
        "food_true": held(by_food, named["food"], covers["food"], ["entry"]),
        "meal_true": held(by_meal, named["meal"], covers["meal"], MEAL),
        "meal_main": len(largest.join(covers["meal"], ["word", "food_id"], "semi")) / len(largest),
        "diet_true": held(by_diet, named["diet"], covers["diet"], ["user_id"]),
        "diet_telling": len(telling) / len(named["diet"].unique(["word", "part"])),
        "most_terms": max(
            rows.group_by("word", "part").len()["len"].max() for rows in named.values()
        ),
    }
    return {name: round(value, 3) for name, value in scores.items()}


if __name__ == "__main__":
    print(json.dumps(score(Path(sys.argv[1]), Path(sys.argv[2]))))
