"""Run assets through Dagster from this process, with the run history kept in the home."""

import logging
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import dagster as dg

from diet2vec_assets.pipeline.assets import ASSETS, MONTHS
from diet2vec_assets.pipeline.resources import observe_files
from diet2vec_assets.pipeline.session import Session
from diet2vec_assets.store.home import Home

INSTANCE_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Captured output could quote a diary.
compute_logs:
  module: dagster
  class: NoOpComputeLogManager
""".replace("module: dagster", "module: dagster._core.storage.noop_compute_log_manager")
FROM_COMMAND = {"diet2vec/launched_by": "command"}


def instance_folder(home: Home) -> Path:
    """Made aside and renamed, since a database that a kill left half made would stay broken."""
    if not home.dagster_folder.exists():
        home.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.path, prefix=".") as parent:
            draft = Path(parent, "dagster")
            draft.mkdir(0o700)
            (draft / "dagster.yaml").write_text(INSTANCE_SETTINGS)
            dg.DagsterInstance.from_config(str(draft)).dispose()
            with suppress(OSError):  # another process was quicker
                draft.rename(home.dagster_folder)
    return home.dagster_folder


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
