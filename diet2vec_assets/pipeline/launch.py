"""Run assets through Dagster from this process, with the run history kept in the home."""

import logging
import sqlite3
import tempfile
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import dagster as dg

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline import history
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.pipeline.session import Session
from diet2vec_assets.pipeline.steps import INPUT_FILES, definitions_of
from diet2vec_assets.store.home import Busy, Home
from diet2vec_assets.store.names import HOME_MARKER
from diet2vec_assets.store.outputs import OWNER_ONLY_FOLDER

DAGSTER_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Captured output could quote a diary.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
"""
FROM_COMMAND = {"diet2vec/launched_by": "command"}


def instance_folder(home: Home) -> Path:
    """Made aside and renamed, since a database that a kill left half made would stay broken."""
    home.check_path()
    home.claim()
    if not home.dagster_folder.exists():
        with tempfile.TemporaryDirectory(dir=home.path, prefix=".") as parent:
            draft = Path(parent, "dagster")
            draft.mkdir(OWNER_ONLY_FOLDER)
            (draft / "dagster.yaml").write_text(DAGSTER_SETTINGS, "utf-8")
            dg.DagsterInstance.from_config(str(draft)).dispose()
            with suppress(OSError):  # another process was quicker
                draft.rename(home.dagster_folder)
    settings = home.dagster_folder / "dagster.yaml"
    if DAGSTER_SETTINGS.partition("python_logs")[0] == settings.read_text("utf-8"):  # from 0.1
        settings.write_text(DAGSTER_SETTINGS, "utf-8")
    return home.dagster_folder


def delete_runs(home: Home, is_personal: Callable[[str], bool]) -> None:
    """Delete the runs that the launchpad gave such a path, and the pages that they took up."""
    with dg.DagsterInstance.from_config(str(instance_folder(home))) as instance:
        for run in instance.get_runs():
            resources: Any = run.run_config.get("resources", {})
            paths = resources.get("diet2vec", {}).get("config", {}).get("paths", [])
            if any(map(is_personal, paths)):
                instance.delete_run(run.run_id)
    with closing(sqlite3.connect(home.run_history)) as history:
        history.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")


def open_history(session: Session) -> dg.DagsterInstance:
    """The home's own Dagster instance, which is brought in line when the session has published."""
    logging.getLogger("alembic").setLevel(logging.WARNING)
    instance = dg.DagsterInstance.from_config(str(instance_folder(session.home)))
    session.after_publishing.enter_context(instance)
    _fail_killed_runs(instance, FROM_COMMAND)
    follow(session, instance)
    return instance


def prepare_for_ui(graph: Graph, home: Home) -> Path:
    """The instance's folder, with the record brought in line."""
    with dg.DagsterInstance.from_config(str(folder := instance_folder(home))) as instance:
        with suppress(Busy), home.locked(patience=0):
            _fail_killed_runs(instance, {})
        history.synchronise_if_idle(instance, graph, home)
    return folder


def _fail_killed_runs(instance: dg.DagsterInstance, tags: dict[str, str]) -> None:
    """The caller holds the lock, so none of these is at work."""
    started = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=started, tags=tags)):
        instance.report_run_failed(run, "Its process was killed.")


def check_instance(instance: dg.DagsterInstance, home: Home) -> None:
    folder = Path(instance.root_directory).resolve()
    if (folder.parent / HOME_MARKER).exists() and folder.parent != home.path:
        raise Refusal("This history is another home's. Start `diet2vec ui` on the one to build.")


def follow(session: Session, instance: dg.DagsterInstance) -> None:
    history.report_files(instance, session.freshness, session.builds)
    session.after_publishing.callback(
        lambda: history.synchronise(instance, Freshness(session.graph, session.home))
    )


def run_until_done(session: Session, instance: dg.DagsterInstance, wanted: Collection[str]) -> None:
    """Dagster skips what is below a failure, so a second run takes what can do without it."""
    while names := session.plan(wanted):
        failures = len(session.failures)
        result = dg.materialize(
            [INPUT_FILES, *definitions_of(session.graph[name] for name in names)],
            instance=instance,
            resources={"diet2vec": session},
            tags=FROM_COMMAND,
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            raise_on_error=False,
        )
        if len(session.failures) == failures and not (
            result.success and names[0] in session.settled
        ):
            raise OSError("the run was stopped, or Dagster could not record it")
