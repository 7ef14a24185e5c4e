"""Words for other diaries: the hierarchy's own stages, run under a home's frozen models."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.diary.lookup import STORED_VECTOR
from diet2vec_assets.diary.words import described
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.clustering import neighbours
from diet2vec_assets.hierarchy.vocabulary import Vocabulary
from diet2vec_assets.layout import KEYS, LEVELS, NAME_ID_PREFIX
from diet2vec_assets.sources.frames import Tables, as_files
from diet2vec_assets.sources.inventory import take_inventory
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages import aligned, vectors
from diet2vec_assets.stages.asset import Context, Report
from diet2vec_assets.stages.assets import HIERARCHY
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.facts import CentroidFacts
from diet2vec_assets.stages.food_words import times_logged
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.runner import run_assets, seal
from diet2vec_assets.store.builds import Build, Builds, Draft, KeyFacts
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.home import Home

STAGES = {stage.name: stage for stage in HIERARCHY}


def encode(
    home: Home, tables: Tables, reading: Mapping[str, Any]
) -> tuple[dict[str, pl.DataFrame], int, list[str]]:
    """Each level's words, the number of entries, and warnings. The home does not change."""
    stored, settings = home.published(), home.settings().changed(reading)
    if absent := [level for level in LEVELS if f"{level}_words" not in stored]:
        raise Refusal(f"{absent[0]}_words is missing. Start with `diet2vec run`.")
    with tempfile.TemporaryDirectory() as folder:
        inventory = take_inventory(as_files(tables, Path(folder)), settings, home.own_folders())
        context = Context(settings, home.path, lambda: inventory, forgotten=home.forgotten())
        builds, known = _build(stored, context, Path(folder))
        words = {level: _words(level, builds, stored) for level in LEVELS}
        words["food"] = _with_recognition(words["food"], builds, known)
        warnings = inventory.warnings() + _warnings(builds)
    words = {level: with_input_keys(rows, builds) for level, rows in words.items()}
    return words, int(builds["entries"].report.figures.get("rows", 0)), warnings


def _build(home: Builds, context: Context, folder: Path) -> tuple[Builds, pl.DataFrame]:
    """The new files' builds, and those of their foods that are the home's own."""
    builds = run_assets([STAGES["entries"], STAGES["food_tables"]], context, {}, folder)
    tables = builds["food_tables"]
    listed = pl.DataFrame(schema=SCHEMAS["foods"])
    if not tables.report.skipped:
        listed = tables.read("_listed")
    known = _known(home["foods"], builds["entries"], listed)
    borrowed = known.join(listed, on="food_id", how="anti")
    if len(borrowed):
        both = {"all": pl.concat([listed, borrowed.select(listed.columns)])}
        builds["food_tables"] = _rewritten(tables, "_listed", both, folder)
    builds = run_assets([STAGES["foods"]], context, builds, folder)
    # A food that only the home's diary named gives its word, but no nutrients to an entry.
    is_listed = ~pl.col("food_id").is_in(borrowed.filter(~pl.col("listed"))["food_id"].implode())
    foods = builds["foods"]
    shards = {
        shard: foods.read("foods", shard).with_columns(pl.col("listed") & is_listed)
        for shard in foods.shards["foods"]
    }
    builds["foods"] = _rewritten(foods, "foods", shards, folder)
    frozen = {name: home[name] for name, stage in STAGES.items() if stage.trained}
    needed = [stage for name, stage in STAGES.items() if name not in ("users", "weights")]
    return run_assets(needed, context, builds | frozen, folder), known


def _known(foods: Build, entries: Build, listed: pl.DataFrame) -> pl.DataFrame:
    """The home's rows for the foods of the new files, with the name `given` in those."""
    mentioned = [listed.lazy().select("food_id", "food_name")]
    if not entries.report.skipped:
        mentioned.append(entries.scan("entries").select("food_id", "food_name"))
    names = pl.concat(mentioned).unique().rename({"food_name": "given"})
    shared = foods.scan("foods").join(names, on="food_id").collect(engine="streaming")
    by_name = pl.col("food_id").str.starts_with(NAME_ID_PREFIX)
    agrees = pl.col("given").str.to_lowercase() == pl.col("food_name").str.to_lowercase()
    # Another app's food 17 is not the home's food 17, which their names give away.
    same_ids = agrees.filter(~by_name).mean().fill_null(1) >= 0.5
    shared = shared.filter(by_name | same_ids | agrees.any().over("food_id"))
    return shared.sort("given", nulls_last=True).unique("food_id", keep="first")


def _rewritten(build: Build, table: str, shards: Mapping[str, pl.DataFrame], folder: Path) -> Build:
    draft = Draft.under(folder)
    draft.stored_facts |= build.stored_facts
    for shard, rows in shards.items():
        draft.write(table, rows, shard)
    return seal(build.asset, draft, Report(figures=build.report.figures))


def _words(level: str, builds: Builds, stored: Builds) -> pl.DataFrame:
    table, centroids = f"{level}_words", stored[f"{level}_centroids"]
    if builds[table].report.skipped:
        return pl.DataFrame()
    vocabulary, unused = load_vocabulary(centroids), KeyFacts.of(builds["meals"]).unused_keys
    keys = [key for key in KEYS[level] if key not in unused]
    columns: dict[str, Any] = {table: [*keys, "word"], f"{level}_vectors": [STORED_VECTOR]}
    shards = (aligned.read(builds, shard, **columns) for shard in builds[table].shards[table])
    has_word = pl.col("word").is_not_null()
    is_near = pl.col("distance") ** 2 <= pl.col("known") * CentroidFacts.of(centroids).far
    return pl.concat(_with_margins(rows, vocabulary) for rows in shards).select(
        *keys,
        "word",
        described(stored, level).alias("word_name"),
        pl.when(has_word).then(pl.col("distance", "margin", "next_word")),
        recognised=has_word & is_near,
    )


def _with_margins(rows: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    points = vectors.with_gaps(rows) * vocabulary.weights
    index, squares = neighbours(points, vocabulary.centroids, min(2, len(vocabulary)))
    distances, spread = np.sqrt(squares.clip(0)), vocabulary.centroids.var(axis=0) + 1e-9
    rows = rows.drop(vectors.DIMENSIONS).with_columns(
        distance=distances[:, 0],
        margin=distances[:, -1] - distances[:, 0],
        next_word=vocabulary.words(index[:, -1]),
        # A distance leaves out what is unknown, so the limit on it shrinks to match.
        known=~np.isnan(points) @ (spread / spread.sum()),
    )
    return rows.with_columns(pl.when(len(vocabulary) > 1).then(pl.col("margin", "next_word")))


def _with_recognition(words: pl.DataFrame, builds: Builds, known: pl.DataFrame) -> pl.DataFrame:
    """A new food is recognised if the model knows a term of its name and it is near its word."""
    columns = {"foods": ["food_id", NUMBER, "food_name"], "food_vectors": ["unknown"]}
    foods = aligned.rows(builds, None, pl.lit(True), **columns)
    meals = None if builds["meals"].report.skipped else builds["meals"]
    foods = foods.with_columns(entries=times_logged(builds["foods"], meals)[foods[NUMBER]])
    foods = foods.join(known.select("food_id", "public", "given"), on="food_id", how="left")
    in_home = pl.col("public").is_not_null()
    name_known = pl.col("unknown") & 1 == 0  # the name's dimensions come first
    return words.join(foods, on="food_id", maintain_order="left").select(
        "food_id",
        # A name that is private in the home is shown only as the new files give it.
        pl.when(~pl.col("public")).then("given").otherwise("food_name").alias("food_name"),
        *words.drop("food_id", "recognised").columns,
        "entries",
        in_home=in_home,
        name_known=name_known,
        recognised=pl.col("word").is_not_null() & (in_home | (name_known & pl.col("recognised"))),
    )


def _warnings(builds: Builds) -> list[str]:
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
