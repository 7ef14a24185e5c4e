"""What `run` would take in from some files, found without building or storing anything."""

import tempfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.audit import FLAGGED, REPAIRED, ROUTINE, SET_ASIDE, Tally
from diet2vec_assets.sources.frames import Tables, as_files
from diet2vec_assets.sources.inventory import take_inventory
from diet2vec_assets.sources.source import Source
from diet2vec_assets.stages.asset import INPUT, Check, Context, Facts, Report, Step, asset
from diet2vec_assets.stages.census import Census
from diet2vec_assets.stages.diary_files import diary_files
from diet2vec_assets.stages.eaten import FoodLookup
from diet2vec_assets.stages.facts import InputFacts
from diet2vec_assets.stages.foods import foods
from diet2vec_assets.stages.loading import conclude, ids_differ_beyond_case, kept_rows, people
from diet2vec_assets.stages.repeats import with_repeats
from diet2vec_assets.stages.runner import run_asset, run_assets
from diet2vec_assets.stages.side_tables import food_tables, weights
from diet2vec_assets.stages.users import users
from diet2vec_assets.store.builds import Build, Builds
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.store.home import Home, HomePath

EXAMPLES_OF_A_REASON = 3
# The side tables load as in a run. The diary is read as in a run, but counted instead of stored.
SIDE_TABLES = [replace(table, blocking={}) for table in (food_tables, users, weights)]


class Counted(Facts):
    counts: dict[str, Any]


def check(paths: Tables, *, home: HomePath = None, **settings: Any) -> dict[str, Any]:
    """What a run of this home would read from these files, as `diet2vec check --json` gives it."""
    store = Home(home)
    with tempfile.TemporaryDirectory(prefix="diet2vec-") as folder:
        return inspect(
            as_files(paths, Path(folder)),
            store.settings().changed(settings),
            store.forgotten(),
            store.own_folders(),
            store.load(store.state().published),
        )


def inspect(
    paths: Sequence[Path],
    settings: Settings,
    forgotten: Forgotten | None = None,
    skip: Collection[Path] = (),
    published: Builds | None = None,
) -> dict[str, Any]:
    """Totals and the audit. `problems` lists what would stop a run of the `published` home."""
    inventory = take_inventory(paths, settings, skip)
    context = Context(settings, inventory=lambda: inventory, forgotten=forgotten or Forgotten())
    diary = {"entries": published["entries"]} if published and "entries" in published else {}
    context = replace(context, published=diary)
    with tempfile.TemporaryDirectory(prefix="diet2vec-") as scratch:
        folder = Path(scratch)
        loads = run_assets(SIDE_TABLES, context, {}, folder)
        listed = not loads["food_tables"].report.skipped
        known = {"foods": run_asset(foods, context, loads, folder)} if listed else {}
        loads = {"entries": run_asset(counted_entries, context, known, folder), **loads}
        census = Counted.of(loads["entries"]).counts
        ids = loads["entries"].report.checks["ids_differ_beyond_case"]
        named = census.pop("named_foods")
        return {
            "format": ", ".join(sorted({source.format for source in inventory.sources})),
            **census,
            "foods": named + loads["food_tables"].report.figures["rows"],
            "food_totals": _food_totals(loads["food_tables"]),
            "rows": {name: load.report.figures["rows"] for name, load in loads.items()},
            **{action: _reasons(loads, action) for action in (SET_ASIDE, REPAIRED, FLAGGED)},
            "forgotten": sum(load.report.figures["forgotten"] for load in loads.values()),
            "examples": _examples(loads),
            "files": [
                {"file": source.sheet.name, "format": source.format, "table": source.table}
                for source in inventory.sources
            ],
            "columns": inventory.columns(),
            "copies": sorted(file.name for file in inventory.copies),
            "unrecognised": inventory.unrecognised,
            "warnings": [*inventory.warnings(), *([] if ids.passed else [ids.message])],
            "problems": _problems(loads, census, bool(inventory.of("entries")), listed),
        }


@asset(INPUT, optional=("foods",))
def counted_entries(step: Step) -> Report:
    sources = step.context.inventory().of("entries")
    census, tallies = _count(step, sources)
    if repeating := with_repeats(step, sources, tallies):
        census, tallies = _count(step, [repeating.get(*pair) for pair in enumerate(sources)])
    ids = people(tallies)
    kept = sum(tally.kept for tally in tallies)
    step.draft.set_facts(Counted(counts=census.result(kept, len(ids))))
    report = conclude(step, sources, tallies)
    try:
        diary_files(step, sources, tallies)
    except Refusal as refusal:
        report.checks["files_are_whole"] = Check(False, refusal.cause, refusal.place)
    report.checks["ids_differ_beyond_case"] = ids_differ_beyond_case(ids)
    return report


def _count(step: Step, sources: list[Source]) -> tuple[Census, list[Tally]]:
    lookup = FoodLookup(step["foods"]) if sources and "foods" in step.inputs else None
    census, tallies = Census(lookup, step.settings.meal_gap_minutes), [Tally() for _ in sources]
    for number, source in enumerate(sources):
        for rows in kept_rows(step, number, source, tallies[number]):
            census.add(rows)
    return census, tallies


def _food_totals(tables: Build) -> dict[str, float | None]:
    names = ("serving_g", *STORED_NUTRIENTS)
    if tables.report.skipped:
        return dict.fromkeys(names)
    known = pl.when(pl.col(names).count() > 0).then(pl.col(names).sum().round(3))
    return tables.scan("_listed").select(known).collect().row(0, named=True)


def _reasons(loads: Builds, action: str) -> dict[str, int]:
    counts = (Counter(InputFacts.of(load).reasons[action]) for load in loads.values())
    return dict(sum(counts, Counter[str]()).most_common())


def _examples(loads: Builds) -> list[dict[str, Any]]:
    """The first rows for each reason, with the faults first."""
    among_first = pl.int_range(pl.len()).over("action", "reason") < EXAMPLES_OF_A_REASON
    shards = (path for load in loads.values() for path in load.paths("audit"))
    firsts = (pl.read_parquet(path, glob=False).sort("line").filter(among_first) for path in shards)
    order = pl.col("reason").is_in(ROUTINE), pl.col("action") != SET_ASIDE, "file", "line"
    rows = pl.concat(firsts).filter(among_first).sort(order, maintain_order=True)
    return rows.select("action", "reason", "file", "line", "text").to_dicts()


def _problems(
    loads: Builds, census: Mapping[str, Any], has_diary: bool, has_foods: bool
) -> list[str]:
    stopping = ("files_are_whole", "most_rows_kept")
    checks = (c for load in loads.values() for n, c in load.report.checks.items() if n in stopping)
    if failed := [f"{check.place}: {check.message}" for check in checks if not check.passed]:
        return failed
    entries, unknown = census["entries"], census["unknown_foods"]
    if not entries and (has_diary or not has_foods):
        return ["The input is empty: it has a header but no rows to keep."]
    if unknown > entries / 2:
        return [f"{unknown:,} of {entries:,} entries have a food_id that no food table lists."]
    return []
