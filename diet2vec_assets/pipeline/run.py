"""Bring a home up to date."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline import graph
from diet2vec_assets.pipeline.cluster import workers
from diet2vec_assets.pipeline.graph import DEFAULT, STAGES
from diet2vec_assets.pipeline.session import Session, ensure, open_session
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.home import Home


@dataclass(frozen=True)
class Outcome:
    seconds: dict[str, float]  # for each asset that was computed
    builds: dict[str, Build]  # the latest of every asset
    pending: list[str]  # assets of a plain run that are still stale
    # If the files were read:
    unrecognised: list[str] = field(default_factory=list)  # those that were no table of diet2vec's
    columns: dict[str, dict[str, str | None]] = field(default_factory=dict)  # header -> read as
    warnings: list[str] = field(default_factory=list)


def run(
    home: str | os.PathLike[str] = "data",
    settings: Mapping[str, Any] | None = None,
    *,
    select: Iterable[str] = (),
    retrain: bool = False,
    months: tuple[str, str] | None = None,
    scheduler: str | None = None,
) -> Outcome:
    """Build what is missing or stale. The home remembers `settings`, such as `paths`."""
    store, wanted = Home(home), graph.select(select) or DEFAULT
    with (
        workers(scheduler, store) as mapper,
        open_session(store, settings, mapper=mapper) as session,
    ):
        session.retrain = retrain
        if months:
            session.reload_months(*months)
        if names := _plan(session, wanted):
            from diet2vec_assets.pipeline.launch import materialize  # Dagster is slow to import

            materialize(session, names)
    reasons = session.freshness.survey(session.builds)
    pending = [name for name in DEFAULT if reasons[name]]
    files = session.inventory
    read = (files.unrecognised, files.columns(), files.warnings()) if files else ()
    return Outcome(session.seconds, session.builds, pending, *read)


def _plan(session: Session, wanted: list[str]) -> list[str]:
    if session.retrain:
        return [name for name in wanted if not STAGES[name].files or _is_stale(session, name)]
    reasons = session.freshness.survey(session.builds)
    forced = {name for name in graph.with_descendants(session.forced) if not STAGES[name].trained}
    return [name for name in wanted if reasons[name] or name in forced]


def _is_stale(session: Session, name: str) -> bool:
    return bool(session.freshness.why_stale(name, session.builds))


def name_word(home: str | os.PathLike[str], level: str, word: int, name: str) -> Outcome:
    """Give a word a name that it keeps through retraining. An empty one undoes that."""
    store, asset, setting = Home(home), f"{level}_words", f"{level}_names"
    build = ensure(store, asset)[asset]
    if build.report.skipped or word not in build.read(f"{level}_word_profiles")["word"]:
        raise Refusal(f"There is no {level} word {word}. `diet2vec words {level}` lists them.")
    names = store.state().settings.get(setting, {}) | {str(word): " ".join(name.split())}
    return run(home, {setting: names}, select=[f"{asset}+"])
