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
from diet2vec_assets.pipeline.session import Session, open_session
from diet2vec_assets.report.stages import ATLAS_FILE
from diet2vec_assets.sources.text import tidy
from diet2vec_assets.stages import INPUTS
from diet2vec_assets.stages.entries import write_shard
from diet2vec_assets.stages.runner import seal
from diet2vec_assets.store.builds import Build, Draft, Report
from diet2vec_assets.store.forgotten import TELLING_COLUMNS, Forgotten
from diet2vec_assets.store.home import Home


@dataclass(frozen=True)
class Removal:
    rows: dict[str, int]  # removed, by input table
    sources: list[str]  # the paths that may still hold the person
    unbuilt: list[str]  # assets that could not be built again from what is left


def forget(home: str | os.PathLike[str], user_id: str | int) -> Removal:
    """Rebuild from what is stored, less this person, and delete every other build.

    It reads no source file. If it is cut short, running it again finishes it.
    """
    store, user = Home(home), tidy(pl.Series([user_id])).item()
    if user is None:
        raise Refusal("Give the id of the person to forget.")
    if not store.state().latest:
        raise Refusal(f"Nothing is stored in {store.path}.")
    with open_session(store) as session:
        state = store.state()
        salt = state.salt or secrets.token_hex(16)
        hashes = sorted({*state.forgotten, Forgotten(salt).hash(user)})
        store.save(replace(state, salt=salt, forgotten=hashes))
        removed = _scrub_inputs(session, Forgotten(salt, tuple(hashes)))
        kept = _rebuild(session)
        store.save(replace(store.state(), latest=kept, published=kept, retired={}))
        (store.path / ATLAS_FILE).unlink(missing_ok=True)
    paths = session.context.settings.paths
    return Removal(
        dict(removed),
        [str(store.path / path) for path in paths],
        [name for name in CORE if name not in kept],
    )


def _scrub_inputs(session: Session, forgotten: Forgotten) -> Counter[str]:
    removed = Counter[str]()
    session.pinned = [stage.name for stage in INPUTS]
    for name in session.pinned:
        if (build := session.builds.get(name)) and build.is_whole():
            draft = Draft(Path(tempfile.mkdtemp(dir=session.scratch)), build)
            report = _copy_without(forgotten, build, draft, removed)
            recipe = build.recipe | {"forgotten": len(forgotten.hashes)}
            session.keep(seal(name, draft, report, recipe, {}))
    return removed


def _copy_without(
    forgotten: Forgotten, build: Build, draft: Draft, removed: Counter[str]
) -> Report:
    draft.facts = build.facts
    for table, shards in build.shards.items():
        for shard, record in shards.items():
            scan = pl.scan_parquet(build.path(table, shard), glob=False)
            probe = scan.select(pl.selectors.by_name(TELLING_COLUMNS, require_all=False)).collect()
            if not (count := len(probe) - len(forgotten.remove_from(probe))):
                draft.reuse(table, shard, record["digest"])
                continue
            removed[table] += count
            rest = forgotten.remove_from(scan.collect())
            if table != "entries":
                draft.write(table, rest, shard)
            elif len(rest):
                write_shard(draft, shard, rest)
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
