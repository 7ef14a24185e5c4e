"""The hierarchy as it would have been on an earlier date, fitted to the entries before it."""

from dataclasses import replace
from datetime import date

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import NAME_SETTINGS
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.assets import HIERARCHY, INPUTS
from diet2vec_assets.stages.entries import write_shard
from diet2vec_assets.stages.runner import run_assets, seal
from diet2vec_assets.stages.shards import month_of
from diet2vec_assets.store.builds import Build, Builds, Draft

_LAST = [asset.name for asset in HIERARCHY].index("diet_vectors")
_REFITTED = [asset for asset in HIERARCHY[: _LAST + 1] if asset not in INPUTS]
# An asset that calls `fit_before` is stale when any of these changes.
SETTINGS = dict.fromkeys(
    name for asset in _REFITTED for name in asset.settings if name not in NAME_SETTINGS
)
REVISION = sum(asset.revision for asset in _REFITTED)


def fit_before(step: Step, cutoff: date) -> Builds:
    """Builds up to the diet vectors, which last as long as the step. Too little is refused."""
    given = {"entries": _entries_before(step, cutoff)}
    if "food_tables" in step.inputs:
        given["food_tables"] = _foods_logged(step, given["entries"])
    try:
        return _run(step, given)
    except Refusal:  # the earlier part may be too small for as many words as were asked for
        settings = step.settings.changed({"food_words": None, "meal_words": None})
    return _run(replace(step, context=replace(step.context, settings=settings)), given)


def encode_whole_diary(step: Step, fitted: Builds) -> Builds:
    """Today's diaries, encoded by the models that `fit_before` gave."""
    frozen = {asset.name: fitted[asset.name] for asset in _REFITTED if asset.trained}
    return _run(step, {"foods": step["foods"], "meals": step["meals"], **frozen})


def _run(step: Step, given: Builds) -> Builds:
    # The published models have seen the later rows, so nothing may be inherited from them.
    builds = run_assets(_REFITTED, replace(step.context, published={}), given, step.scratch)
    builds["diet_vectors"].required()
    return builds


def _entries_before(step: Step, cutoff: date) -> Build:
    entries, month = step["entries"], cutoff.isoformat()[:7]
    draft = Draft.under(step.scratch, entries)
    for shard, record in entries.shards["entries"].items():
        if "" < month_of(shard) < month:
            draft.reuse("entries", shard, record["digest"])
        elif month_of(shard) == month:
            rows = entries.read("entries", shard).filter(pl.col("date") < cutoff)
            if len(rows):
                write_shard(draft, shard, rows)
    return seal("entries", draft, Report())


def _foods_logged(step: Step, entries: Build) -> Build:
    """A food table has no dates, so a food counts as existing from when it is first logged."""
    logged = entries.scan("entries").select("food_id").unique()
    listed = step["food_tables"].scan("_listed").join(logged, on="food_id", how="semi")
    draft = Draft.under(step.scratch, step["food_tables"])
    draft.write("_listed", listed.collect(engine="streaming"))
    return seal("food_tables", draft, Report())
