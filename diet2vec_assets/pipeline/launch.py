"""Run assets through Dagster from this process, with the run history kept in the home."""

import logging
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import dagster as dg

from diet2vec_assets.pipeline.assets import ASSETS, MONTHS
from diet2vec_assets.pipeline.resources import observe_files
from diet2vec_assets.pipeline.session import Session
from diet2vec_assets.store.home import DAGSTER_SETTINGS, Home
from diet2vec_assets.store.outputs import OWNER_ONLY_FOLDER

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


def materialize(session: Session, names: Sequence[str]) -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)
    with dg.DagsterInstance.from_config(str(instance_folder(session.home))) as instance:
        # This process holds the lock, so any other unfinished command was killed.
        unfinished = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags=FROM_COMMAND)
        for run in instance.get_runs(unfinished):
            instance.report_run_failed(run, "The command was killed.")
        instance.report_runless_asset_event(observe_files(session.freshness))
        result = dg.materialize(
            [ASSETS[name] for name in names],
            instance=instance,
            resources={"diet2vec": session},
            partition_key=MONTHS.get_last_partition_key() if "entries" in names else None,
            tags=FROM_COMMAND,
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            raise_on_error=False,
        )
    if session.error is not None:
        raise session.error
    if not result.success:
        raise OSError("the run was stopped, or Dagster could not record it")
