"""Score food, meal and diet words on real NHANES recalls.

    python benchmarks/score_nhanes.py NHANES RESULT [RESULT_WITH_ANOTHER_SEED]

NHANES is what nhanes_input.py wrote. RESULT is as for score_planted.py, made with
300 food, 100 meal and 20 diet words.

food_category   adjusted mutual information of food words with USDA's categories
meal_main_dish  the same, of meal words with the category of the meal's largest item
meal_same       share of repeated meals (the same foods) that get their usual word
diet_macros     share of the variance in adults' fat, carb and protein ratios explained
diet_age        share of the variance in adults' age explained (no model sees age)
*_seeds         adjusted Rand index between the two results
"""

import json
import sys
from pathlib import Path

import polars as pl
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

KEYS = {"food": ["food_id"], "meal": ["user_id", "day", "occasion"], "diet": ["user_id"]}
WORDS = {"food": 300, "meal": 100, "diet": 20}
KCAL_PER_GRAM = {"fat_g": 9, "carbs_g": 4, "protein_g": 4}


def with_word(rows: pl.DataFrame, result: Path, level: str) -> pl.DataFrame:
    key = KEYS[level]
    words = pl.read_parquet(result / f"{level}_words.parquet")
    words = words.select(pl.col(key).cast(pl.Int64), "word")
    rows = rows.cast(dict.fromkeys(key, pl.Int64))
    rows = rows.join(words, key, "left", validate="m:1", maintain_order="left")
    if rows["word"].null_count() or rows["word"].n_unique() > WORDS[level]:
        sys.exit(f"every {level} needs a word, out of at most {WORDS[level]}")
    return rows


def explained(people: pl.DataFrame, columns: list[str]) -> float:
    value = pl.col(columns)
    return people.select(value.mean().over("word").var() / value.var()).mean_horizontal()[0]


def score(data: Path, result: Path, other: Path | None) -> dict[str, float]:
    foods = pl.read_parquet(data / "input/foods.parquet").join(
        pl.read_parquet(data / "truth/categories.parquet"), "food_id"
    )
    eaten = pl.read_parquet(data / "input/entries-*.parquet").join(foods, "food_id")
    meals = eaten.group_by(KEYS["meal"]).agg(
        main=pl.col("category").sort_by(pl.col("grams") * pl.col("calories"), "food_id").last(),
        items=pl.col("food_id").sort(),
    )
    energy = {name: (pl.col(name) * pl.col("grams")).sum() * n for name, n in KCAL_PER_GRAM.items()}
    total = pl.sum_horizontal(list(energy))
    adults = (
        eaten.group_by("user_id")
        .agg(**energy)
        .filter(total > 0)
        .with_columns(pl.col(list(energy)) / total)
        .join(pl.read_parquet(data / "input/users.parquet"), "user_id")
        .filter(pl.col("age") >= 20)
    )
    rows = {"food": foods, "meal": meals, "diet": adults}
    found = {level: with_word(rows[level], result, level) for level in KEYS}
    food, meal, diet = found.values()
    repeated = meal.filter(pl.len().over("items") > 1)
    usual = repeated.group_by("items", "word").len().group_by("items").agg(pl.col("len").max())
    scores = {
        "food_category": adjusted_mutual_info_score(food["category"], food["word"]),
        "meal_main_dish": adjusted_mutual_info_score(meal["main"], meal["word"]),
        "meal_same": usual["len"].sum() / len(repeated),
        "diet_macros": explained(diet, list(energy)),
        "diet_age": explained(diet, ["age"]),
    }
    for level in KEYS if other else ():
        again = with_word(rows[level], other, level)
        scores[f"{level}_seeds"] = adjusted_rand_score(found[level]["word"], again["word"])
    return {name: round(value, 3) for name, value in scores.items()}


if __name__ == "__main__":
    folders = [Path(argument) for argument in sys.argv[1:]]
    print(json.dumps(score(folders[0], folders[1], folders[2] if len(folders) > 2 else None)))
