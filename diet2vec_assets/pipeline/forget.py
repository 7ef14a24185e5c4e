"""Remove a person from everything stored under a home."""

import os
import secrets
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.freshness import consistent
from diet2vec_assets.pipeline.graph import CORE, DEFAULT, STAGES
from diet2vec_assets.pipeline.session import Session, open_session, remembered_settings
from diet2vec_assets.report.stages import ATLAS_FILE
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.source import SCHEMAS, conform
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.stages import INPUTS
from diet2vec_assets.stages.entries import write_shard
from diet2vec_assets.stages.inspection import inspect
from diet2vec_assets.stages.runner import seal
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build, Draft, Report
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.store.home import Home

# The stored tables that have a plain table's columns, to which an upgrade may add.
PLAIN_TABLES = {"entries": "entries", "_listed": "foods"}


@dataclass(frozen=True)
class Removal:
    rows: dict[str, int]  # removed, by input table
    sources: list[str]  # the paths that may still hold the person
    unbuilt: list[str]  # assets that could not be built again from what is left


def forget(home: str | os.PathLike[str], user_id: str | int) -> Removal:
    """Rebuild from what is stored, less this person, and delete every other build.

    It needs no source file. If it is cut short, running it again finishes it.
    """
    store, user = Home(home), tidy_ids(pl.Series([user_id])).item()
    if user is None:
        raise Refusal("Give the id of the person to forget.")
    if not store.state().latest:
        raise Refusal(f"Nothing is stored in {store.path}.")
    person = Forgotten(hashes=(Forgotten().hash(user),))
    sources = remembered_settings(store).paths
    with open_session(store, _without_their_paths(store, person)) as session:
        state = store.state()
        salt = state.salt or secrets.token_hex(16)
        hashes = sorted({*state.forgotten, Forgotten(salt).hash(user)})
        store.save(replace(state, salt=salt, forgotten=hashes))
        outputs.adopt(store.path / ATLAS_FILE, outputs.ATLAS, store.attached(ATLAS_FILE))
        outputs.remove(store.path, outputs.ATLAS)
        dropped = {*sources} - {*session.context.settings.paths}
        removed = _scrub_inputs(session, Forgotten(salt, tuple(hashes)), dropped)
        kept = _rebuild(session)
        store.save(replace(store.state(), latest=kept, published=kept, retired={}))
        _scrub_history(store, person)
    return Removal(
        dict(removed),
        [str(store.path / path) for path in sources],
        [name for name in CORE if name not in kept],
    )


def _without_their_paths(home: Home, person: Forgotten) -> dict[str, list[Path]]:
    """A change of settings that drops the paths which are named after them, and hold only them."""
    settings = remembered_settings(home)
    paths = [home.path / path for path in settings.paths]
    named = [path for path in paths if person.named_in(path.name)]
    present = [path for path in named if path.exists()]
    # Together first, since a copy of their file is known for theirs only beside the original.
    if not _is_all(person, present, settings):
        present = [path for path in present if _is_all(person, [path], settings)]
    deleted = [p for p in named if not p.exists() and p.stem in person and not p.stem.isdecimal()]
    others = [path for path in paths if path not in (*present, *deleted)]
    return {"paths": others} if 0 < len(others) < len(paths) else {}  # no path means the demo


def _is_all(person: Forgotten, paths: list[Path], settings: Settings) -> bool:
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


def _scrub_inputs(session: Session, forgotten: Forgotten, dropped: set[str]) -> Counter[str]:
    removed = Counter[str]()
    session.pinned = [stage.name for stage in INPUTS]
    for name in session.pinned:
        if (build := session.builds.get(name)) and build.is_whole():
            draft = Draft(Path(tempfile.mkdtemp(dir=session.scratch)), build)
            report = _copy_without(forgotten, build, draft, removed)
            paths = [path for path in build.recipe["settings"]["paths"] if path not in dropped]
            settings = build.recipe["settings"] | {"paths": paths}
            recipe = build.recipe | {"forgotten": len(forgotten.hashes), "settings": settings}
            session.keep(seal(name, draft, report, recipe, {}))
    return removed


def _copy_without(
    forgotten: Forgotten, build: Build, draft: Draft, removed: Counter[str]
) -> Report:
    draft.facts = build.facts
    for table, shards in build.shards.items():
        for shard, record in shards.items():
            scan, plain = (
                pl.scan_parquet(build.path(table, shard), glob=False),
                PLAIN_TABLES.get(table),
            )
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
    for name in [name for name in session.builds if name not in CORE]:
        if name not in STAGES or STAGES[name].inputs or STAGES[name].optional:
            del session.builds[name]
    try:
        if all(name in session.builds for name in session.pinned):
            for name in DEFAULT:
                session.build(name)
    except Refusal:  # too little is left to build from, which must not stop the removal
        session.error = None
    session.builds = consistent(session.builds)
    return {name: build.folder.name for name, build in session.builds.items()}
