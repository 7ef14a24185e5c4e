"""Score food, meal and diet words against the groups that planted.py planted.

    python benchmarks/score_planted.py TRUTH RESULT

RESULT holds food_words.parquet, meal_words.parquet and diet_words.parquet, each
with its key columns and `word`. A row without a word counts as a word of its own.
"""

import json
import sys
from pathlib import Path

import polars as pl
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

LEVELS = {
    "food": ("foods.parquet", ["food_id"]),
    "meal": ("meals/*.parquet", ["user_id", "date", "meal"]),
    "diet": ("diets.parquet", ["user_id"]),
}


def score(truth: Path, result: Path) -> dict[str, dict[str, float]]:
    scores = {}
    for level, (file, key) in LEVELS.items():
        as_text = pl.col(key).cast(pl.String)
        planted = pl.scan_parquet(truth / file).with_columns(as_text)
        found = pl.scan_parquet(result / f"{level}_words.parquet").select(as_text, "word")
        both = planted.join(found, key, "left", validate="m:1").select("group", "word").collect()
        alone = -1 - pl.int_range(len(both), eager=True)
        group, word = both["group"].to_numpy(), both["word"].fill_null(alone).to_numpy()
        scores[level] = {
            "nmi": round(normalized_mutual_info_score(group, word), 3),
            "ari": round(adjusted_rand_score(group, word), 3),
            "missing": both["word"].null_count(),
        }
    return scores


if __name__ == "__main__":
    print(json.dumps(score(Path(sys.argv[1]), Path(sys.argv[2]))))
