"""Run the hierarchy's own stages on new files, under a home's frozen models."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from diet2vec_assets.layout import NAME_ID_PREFIX
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages.asset import Context
from diet2vec_assets.stages.assets import HIERARCHY
from diet2vec_assets.stages.runner import run_assets, seal
from diet2vec_assets.store.builds import Build, Draft, Report

STAGES = {stage.name: stage for stage in HIERARCHY}


def encode(
    home: Mapping[str, Build], context: Context, folder: Path
) -> tuple[dict[str, Build], pl.Series]:
    """The new files' builds, and the ids of the foods in them that are the home's own."""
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
    return run_assets(needed, context, builds | frozen, folder), known["food_id"]


def _known(foods: Build, entries: Build, listed: pl.DataFrame) -> pl.DataFrame:
    """The home's rows for the foods of the new files."""
    mentioned = [listed.lazy().select("food_id", "food_name")]
    if not entries.report.skipped:
        mentioned.append(entries.scan("entries").select("food_id", "food_name"))
    names = pl.concat(mentioned).unique().rename({"food_name": "given"})
    shared = foods.scan("foods").join(names, on="food_id").collect(engine="streaming")
    by_name = pl.col("food_id").str.starts_with(NAME_ID_PREFIX)
    agrees = pl.col("given").str.to_lowercase() == pl.col("food_name").str.to_lowercase()
    # Another app's food 17 is not the home's food 17, which their names give away.
    same_ids = agrees.filter(~by_name).mean().fill_null(1) >= 0.5
    return (
        shared.filter(by_name | same_ids | agrees.any().over("food_id"))
        .drop("given")
        .unique("food_id")
    )


def _rewritten(build: Build, table: str, shards: Mapping[str, pl.DataFrame], folder: Path) -> Build:
    draft = Draft(Path(tempfile.mkdtemp(dir=folder)), None)
    draft.stored_facts |= build.stored_facts
    for shard, rows in shards.items():
        draft.write(table, rows, shard)
    return seal(build.asset, draft, Report(figures=build.report.figures))
