"""The peer to beat: the Diet2Vec recipe as an expert would script it.

    python benchmarks/peer.py INPUT OUT --words 1581 316 32

It takes each library's fastest stock path (gensim's corpus_file mode, faiss's
k-means) at default settings, on all cores, in memory, and stores only the three
assignment tables. INPUT holds foods.parquet and entries*.parquet.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import polars as pl
from gensim.models import Doc2Vec, Word2Vec
from sklearn.cluster import KMeans

NUTRIENTS = [
    *("fat_g", "carbs_g", "protein_g"),
    *("saturated_fat_g", "cholesterol_mg", "sodium_mg", "fiber_g", "sugar_g"),
]
MEAL = ["user_id", "date", "day", "occasion", "meal"]
CORES = os.cpu_count() or 1


@contextmanager
def timed(stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{stage:14}{time.perf_counter() - start:9.1f} s", flush=True)


@contextmanager
def corpus(documents: pl.Series) -> Iterator[str]:
    with tempfile.NamedTemporaryFile() as file:
        lines = documents.cast(pl.List(pl.String)).list.join(" ").to_frame()
        lines.write_csv(file.name, include_header=False, quote_style="never")
        yield file.name


def food_vectors(foods: pl.DataFrame, options: dict[str, Any]) -> np.ndarray:
    text = foods["food_name"].fill_null("").str.to_lowercase()
    tokens = text.str.replace(r"^\P{L}*$", "unnamed").str.extract_all(r"\p{L}+")
    with corpus(tokens) as path:
        terms = Word2Vec(corpus_file=path, **options).wv
    size = terms.vector_size
    index = tokens.explode().replace_strict(terms.key_to_index, default=-1).to_numpy()
    table = np.vstack([terms.vectors, np.zeros(size, "f4")])
    starts = np.r_[0, tokens.list.len().cum_sum().to_numpy()[:-1]].astype(int)
    known = np.add.reduceat(index >= 0, starts, dtype="f4").clip(1)
    names = np.add.reduceat(table[index], starts) / known[:, None]
    per_kcal = foods.select(pl.col(NUTRIENTS) / pl.col("calories").clip(1)).to_numpy()
    per_kcal = np.where(np.isnan(per_kcal), np.nanmedian(per_kcal, 0), per_kcal)
    x = np.hstack([names, per_kcal.astype("f4")])
    x -= np.median(x, 0)
    spread = np.median(np.abs(x), 0)
    x /= np.where(spread > 0, spread, np.abs(x).mean(0).clip(1e-9))
    np.clip(x, -2.5, 2.5, out=x)
    x[:, :size] *= (0.2 / size) ** 0.5
    x[:, size:] *= (0.8 / len(NUTRIENTS)) ** 0.5
    return x


def dbow(documents: pl.Series, options: dict[str, Any]) -> np.ndarray:
    with corpus(documents) as path:
        model = Doc2Vec(corpus_file=path, dm=0, **{"min_count": 1, **options})
    faiss.normalize_L2(model.dv.vectors)
    return model.dv.vectors


def cluster(x: np.ndarray, k: int, library: str, seed: int) -> np.ndarray:
    if library == "sklearn":
        return KMeans(k, random_state=seed).fit_predict(x)
    model = faiss.Kmeans(x.shape[1], k, min_points_per_centroid=1, seed=seed)
    model.train(x)
    return model.assign(x)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--words", type=int, nargs=3, default=[5000, 1000, 100])
    parser.add_argument("--size", type=int, default=64, help="vector size at every level")
    parser.add_argument("--kmeans", choices=["faiss", "sklearn"], default="faiss")
    parser.add_argument("--seed", type=int, default=1, help="for k-means")
    parser.add_argument("--thorough", action="store_true", help="train long, as small data needs")
    args = parser.parse_args()
    options = {"vector_size": args.size, "workers": CORES}
    if args.thorough:
        options |= {"epochs": 100, "sample": 0, "min_count": 1}
    args.out.mkdir(parents=True, exist_ok=True)

    def words(rows: pl.DataFrame, x: np.ndarray, k: int, name: str) -> pl.DataFrame:
        with timed(name):
            table = rows.with_columns(word=cluster(x, k, args.kmeans, args.seed))
            table.write_parquet(args.out / f"{name}.parquet")
            return table

    with timed("total"):
        with timed("food_vectors"):
            foods = pl.read_parquet(args.input / "foods.parquet")
            x = food_vectors(foods, options)
        foods = words(foods.select("food_id"), x, args.words[0], "food_words")
        with timed("meal_vectors"):
            entries = pl.scan_parquet(args.input / "entries*.parquet")
            key = [column for column in MEAL if column in entries.collect_schema()]
            meals = entries.join(foods.lazy(), "food_id").group_by(key).agg("word").collect()
            x = dbow(meals["word"], options)
        meals = words(meals.select(key), x, args.words[1], "meal_words")
        with timed("diet_vectors"):
            users = meals.group_by("user_id").agg("word")
            x = dbow(users["word"], options)
        words(users.select("user_id"), x, args.words[2], "diet_words")


if __name__ == "__main__":
    main()
