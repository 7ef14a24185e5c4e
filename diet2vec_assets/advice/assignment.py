"""Words for new diaries, with how near each is and how much of them the model recognised."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.advice import newcomers
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.clustering import neighbours
from diet2vec_assets.hierarchy.vocabulary import Vocabulary
from diet2vec_assets.layout import KEYS, LEVELS
from diet2vec_assets.sources.frames import Tables, as_files
from diet2vec_assets.sources.inventory import take_inventory
from diet2vec_assets.stages import vectors
from diet2vec_assets.stages.asset import Context
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.food_words import times_logged
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build, content_digest, digest
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.database import connect
from diet2vec_assets.store.export import WRITERS
from diet2vec_assets.store.home import Home, HomePath

TABLES = [f"{level}_words" for level in LEVELS]


@dataclass(frozen=True)
class Assignment:
    """One row a food, meal and person. A level that has no words has an empty frame."""

    food_words: pl.DataFrame
    meal_words: pl.DataFrame
    diet_words: pl.DataFrame
    recognised: pl.DataFrame  # for entries and each level, the shares with a word and recognised
    warnings: list[str]

    def unrecognised(self) -> pl.DataFrame:
        """The diary's foods that the model did not recognise, the most logged first."""
        strange = self.food_words.filter(~pl.col("recognised"), pl.col("entries") > 0)
        return strange.sort("entries", "food_id", descending=[True, False])

    def write(self, folder: str | os.PathLike[str], file_format: str = "parquet") -> list[Path]:
        """The `*_words` files, as `export` writes them. None is left half written."""
        if file_format not in WRITERS:
            raise Refusal(f"There is no format {file_format!r}. Choose from: {', '.join(WRITERS)}.")
        tables = {table: getattr(self, table) for table in TABLES if len(getattr(self, table))}

        def fill(drafts: Path) -> None:
            with connect(drafts) as connection:
                for table, rows in tables.items():
                    connection.register(table, rows)
                    WRITERS[file_format](connection, table, drafts / f"{table}.{file_format}")

        origin = digest([*map(content_digest, tables.values())])
        return outputs.write_folder(folder, outputs.ASSIGNMENT, fill, origin, (f".{file_format}",))


def assign(paths: Tables, *, home: HomePath = None, **reading: Any) -> Assignment:
    """`reading` changes the home's settings for reading files, such as `date_order`."""
    store = Home(home)
    stored, settings = store.published(), store.settings().changed(reading)
    if absent := [table for table in TABLES if table not in stored]:
        raise Refusal(f"{absent[0]} is missing. Start with `diet2vec run`.")
    with tempfile.TemporaryDirectory() as folder:
        inventory = take_inventory(as_files(paths, Path(folder)), settings, store.own_folders())
        context = Context(settings, store.path, lambda: inventory, forgotten=store.forgotten())
        builds, known = newcomers.encode(stored, context, Path(folder))
        warnings = inventory.warnings()
        words = {level: _words(level, builds, stored) for level in LEVELS}
        words["food"] = _with_recognition(words["food"], builds, known)
    return Assignment(
        with_input_keys(words["food"], builds),
        with_input_keys(words["meal"], builds),
        with_input_keys(words["diet"], builds),
        _shares(words, builds["entries"].report.figures.get("rows", 0)),
        warnings + _warnings(builds),
    )


def _words(level: str, builds: Mapping[str, Build], stored: Mapping[str, Build]) -> pl.DataFrame:
    table, centroids = f"{level}_words", stored[f"{level}_centroids"]
    if builds[table].report.skipped:
        return pl.DataFrame()
    vocabulary = load_vocabulary(centroids)
    unused = builds["meals"].stored_facts.get("unused_keys", [])
    names = stored[table].read(f"{level}_word_profiles", columns=["word", "name"])
    shards = (
        builds[table]
        .read(table, shard)
        .hstack(_margins(builds[f"{level}_vectors"].read(f"{level}_vectors", shard), vocabulary))
        for shard in builds[table].shards[table]
    )
    has_word = pl.col("word").is_not_null()
    return pl.concat(shards).select(
        *(key for key in KEYS[level] if key not in unused),
        "word",
        pl.col("word").replace_strict(*names, return_dtype=pl.String).alias("word_name"),
        pl.when(has_word).then(pl.col("distance", "margin", "next_word")),
        recognised=has_word
        & (pl.col("distance") ** 2 <= pl.col("known") * centroids.stored_facts["far"]),
    )


def _margins(rows: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    points = vectors.with_gaps(rows) * vocabulary.weights
    index, squares = neighbours(points, vocabulary.centroids, min(2, len(vocabulary)))
    distances, spread = np.sqrt(squares.clip(0)), vocabulary.centroids.var(axis=0) + 1e-9
    columns = pl.DataFrame(
        {
            "distance": distances[:, 0],
            "margin": distances[:, -1] - distances[:, 0],
            "next_word": vocabulary.words(index[:, -1]),
            # A distance leaves out what is unknown, so the limit on it shrinks to match.
            "known": ~np.isnan(points) @ (spread / spread.sum()),
        }
    )
    return columns.with_columns(pl.when(len(vocabulary) > 1).then(pl.col("margin", "next_word")))


def _with_recognition(
    words: pl.DataFrame, builds: Mapping[str, Build], known: pl.Series
) -> pl.DataFrame:
    """A new food is recognised if the model knows a term of its name and it is near its word."""
    foods = builds["foods"].scan("foods").select(NUMBER, "food_name").collect()
    meals = None if builds["meals"].report.skipped else builds["meals"]
    gaps = builds["food_vectors"].scan("food_vectors").select("unknown").collect()["unknown"]
    return words.with_columns(
        entries=times_logged(builds["foods"], meals)[foods[NUMBER].to_numpy()],
        in_home=pl.col("food_id").is_in(known.implode()),
        name_known=gaps & 1 == 0,  # the name's dimensions come first
    ).select(
        "food_id",
        foods["food_name"],
        pl.exclude("food_id", "recognised"),
        recognised=pl.col("word").is_not_null()
        & (pl.col("in_home") | (pl.col("name_known") & pl.col("recognised"))),
    )


def _shares(words: Mapping[str, pl.DataFrame], entries: float) -> pl.DataFrame:
    flags = {"with_a_word": pl.col("word").is_not_null(), "recognised": pl.col("recognised")}
    rows = []
    if entries:
        logged = {name: pl.col("entries").filter(f).sum() / entries for name, f in flags.items()}
        rows.append(words["food"].select(level=pl.lit("entries"), rows=entries, **logged))
    shares = {name: flag.mean() for name, flag in flags.items()}
    rows += [
        frame.select(level=pl.lit(f"{level}s"), rows=pl.len(), **shares)
        for level, frame in words.items()
        if len(frame)
    ]
    return pl.concat(rows, how="vertical_relaxed")


def _warnings(builds: Mapping[str, Build]) -> list[str]:
    entries, meals = builds["entries"].report, builds["meals"].report
    warnings = [check.message for check in meals.checks.values() if not check.passed]
    if rows := entries.figures.get("set_aside"):
        warnings.append(f"{rows:,} entries were set aside. `diet2vec check` says why.")
    if rows := entries.figures.get("forgotten"):
        warnings.append(f"{rows:,} entries are of people whom this home has forgotten.")
    if reason := builds["meal_words"].report.skipped:
        why = reason if entries.skipped else "The home was built without meals."
        warnings.append(f"There are no meal or diet words. {why}")
    return warnings
