"""Remove a person from everything stored under a home."""

import secrets
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.pipeline.build import materialize
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.pipeline.session import Session, open_session
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.source import SCHEMAS, conform
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.stages.entries import write_shard
from diet2vec_assets.stages.runner import seal
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build, Draft, Report
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.store.home import Home
from diet2vec_assets.store.names import is_frame

# The stored tables that have a plain table's columns, to which an upgrade may add.
PLAIN_TABLES = {"entries": "entries", "_listed": "foods"}


@dataclass(frozen=True)
class Removal:
    rows: dict[str, int]  # removed, by input table
    sources: list[str]  # the paths that may still hold the person
    unbuilt: list[str]  # assets that could not be built again from what is left


def remove_person(graph: Graph, home: Home, user_id: str | int) -> Removal:
    """Rebuild the hierarchy from what is stored, less this person, and delete every other build."""
    user = tidy_ids(pl.Series([user_id])).item()
    if user is None:
        raise Refusal("Give the id of the person to forget.")
    if not home.state().latest:
        raise Refusal(f"Nothing is stored in {home.path}.")
    person = Forgotten(hashes=(Forgotten().hash(user),))
    sources = [home.path / path for path in home.settings().paths]
    with open_session(graph, home, Changes(_without_their_paths(home, person), {})) as session:
        state = home.state()
        salt = state.salt or secrets.token_hex(16)
        hashes = sorted({*state.forgotten, Forgotten(salt).hash(user)})
        home.save(replace(state, salt=salt, forgotten=hashes))
        for page in filter(None, (asset.page for asset in graph.values())):
            outputs.adopt(home.path / page, outputs.ATLAS, home.attached(page))
        outputs.remove(home.path, outputs.ATLAS)
        if is_frame(groups := home.path / (home.settings().food_groups or "")):
            groups.unlink(missing_ok=True)  # it may name foods that only they logged
        removed = _scrub_inputs(session, home.forgotten())
        kept = _rebuild(session)
        # A feature keeps its place, without a build, so that it is built again.
        latest = dict.fromkeys(state.latest.keys() & graph.features, "") | kept
        home.save(replace(home.state(), latest=latest, published=kept, retired={}))
        _scrub_history(home, person)
    if not removed:
        log.warning("No stored row has that id. Check its spelling: 007 is not 7.")
    unbuilt = [name for name in graph.hierarchy if name not in kept]
    return Removal(dict(removed), [str(path) for path in sources if not is_frame(path)], unbuilt)


def _without_their_paths(home: Home, person: Forgotten) -> dict[str, list[str]]:
    """A change of settings that drops the paths which are named after them, and hold only them."""
    settings = home.settings()
    paths = [home.path / path for path in settings.paths]
    named = [path for path in paths if person.named_in(path.name)]
    present = [path for path in named if path.exists()]
    # Together first, since a copy of their file is known for theirs only beside the original.
    if not _is_all(person, present, settings):
        present = [path for path in present if _is_all(person, [path], settings)]
    deleted = [p for p in named if not p.exists() and p.stem in person and not p.stem.isdecimal()]
    kept = [path for path in settings.paths if home.path / path not in (*present, *deleted)]
    return {"paths": kept} if 0 < len(kept) < len(paths) else {}  # no path means the demo


def _is_all(person: Forgotten, paths: list[Path], settings: Settings) -> bool:
    from diet2vec_assets.stages.inspection import inspect

    try:
        found = inspect(paths, settings, person)
    except Refusal:
        return False
    return bool(found["forgotten"]) and not any(found["rows"].values())


def _scrub_history(home: Home, person: Forgotten) -> None:
    """Dagster's history holds no diary, but it does hold the paths typed in its launchpad."""
    files = home.run_history.parent.glob(f"{home.run_history.name}*")
    if any(b'"paths": [' in file.read_bytes() for file in files):
        from diet2vec_assets.pipeline.launch import delete_runs  # Dagster is slow to import

        delete_runs(home, lambda path: person.named_in(Path(path).name))


def _scrub_inputs(session: Session, forgotten: Forgotten) -> Counter[str]:
    removed = Counter[str]()
    dropped = {*session.start.settings.get("paths", [])} - {*session.context.settings.paths}
    for name, asset in session.graph.items():
        if asset.reads_input and (build := session.builds.get(name)) and build.is_whole():
            draft = Draft.under(session.scratch, build)
            scrubbed = seal(name, draft, _copy_without(forgotten, build, draft, removed))
            settings = build.made_with.settings
            settings = settings | {"paths": [p for p in settings["paths"] if p not in dropped]}
            made_with = replace(build.made_with, forgotten=len(forgotten.hashes), settings=settings)
            session.keep(replace(scrubbed, made_with=made_with))
            session.settled.add(name)
    return removed


def _copy_without(
    forgotten: Forgotten, build: Build, draft: Draft, removed: Counter[str]
) -> Report:
    draft.stored_facts = build.stored_facts
    for table, shards in build.shards.items():
        for shard, record in shards.items():
            scan = pl.scan_parquet(build.path(table, shard), glob=False)
            plain = PLAIN_TABLES.get(table)
            is_current = not plain or scan.collect_schema().names() == [*SCHEMAS[plain]]
            probe = (scan.select("user_id", "date") if table == "entries" else scan).collect()
            rest = forgotten.remove_from(probe)
            if is_current and rest.equals(probe):
                draft.reuse(table, shard, record["digest"])
                continue
            removed += Counter({table: len(probe) - len(rest)})
            if table != "entries":
                draft.write(table, conform(rest, plain) if plain else rest, shard)
            elif len(rest):
                part = Draft(draft.folder, None)  # so that it cannot reuse the old shard
                write_shard(part, shard, forgotten.remove_from(scan.collect()))
                draft.absorb(part)
    if build.asset not in build.shards:
        return build.report
    if build.asset not in draft.shards:
        return Report(skipped="Everyone in the diary was forgotten.")
    return replace(build.report, figures=build.report.figures | {"rows": draft.total(build.asset)})


def _rebuild(session: Session) -> dict[str, str]:
    """The folders of the builds that hold nothing of the person."""
    graph = session.graph
    if all(name in session.settled for name in graph if graph[name].reads_input):
        # Too little may be left to build from, which must not stop the removal.
        with suppress(Refusal):
            materialize(session, graph.hierarchy)
        if not isinstance(error := session.hierarchy_failure, Refusal | None):
            raise error
        session.failures.clear()
    never_theirs = [name for name in graph if graph[name].in_hierarchy or not graph[name].parents]
    builds = graph.consistent({n: b for n, b in session.builds.items() if n in never_theirs})
    return {name: build.folder.name for name, build in builds.items()}
