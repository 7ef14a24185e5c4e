"""One Dagster asset for each stage."""

import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import dagster as dg

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.graph import STAGES, parents
from diet2vec_assets.pipeline.metadata import check_names, check_results, metadata
from diet2vec_assets.pipeline.resources import INPUT_FILES
from diet2vec_assets.pipeline.session import Session
from diet2vec_assets.stages.runner import FailedCheck
from diet2vec_assets.stages.shards import month_of
from diet2vec_assets.stages.stage import Stage
from diet2vec_assets.store.builds import Build

# The first partition also holds earlier and undated entries, and the last one later entries.
FIRST_MONTH = "2000-01"
MONTHS = dg.MonthlyPartitionsDefinition(start_date=FIRST_MONTH, fmt="%Y-%m", end_offset=1)


def _asset(stage: Stage) -> dg.AssetsDefinition:
    @dg.asset(
        name=stage.name,
        description=stage.description,
        group_name=stage.group,
        deps=[*parents(stage.name), *([INPUT_FILES] if "paths" in stage.files else [])],
        check_specs=[dg.AssetCheckSpec(name, asset=stage.name) for name in check_names(stage)],
        partitions_def=MONTHS if stage.name == "entries" else None,
        backfill_policy=dg.BackfillPolicy.single_run(),
        code_version=str(stage.revision),
        required_resource_keys={"diet2vec"},
        kinds={"duckdb"},
        output_required=False,
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session: Session = context.resources.diet2vec
        if isinstance(session.error, Refusal):
            raise dg.Failure("An earlier step was refused, so this run stores nothing.")
        _instruct(session, stage, context)
        try:
            build = session.build(stage.name)
        except FailedCheck as failed:
            yield from check_results(stage, failed.report)
            raise dg.Failure(failed.cause, allow_retries=False) from None
        except Exception as error:
            failure = _without_personal_data(error)
        else:
            yield dg.MaterializeResult(
                metadata=metadata(build.report, session.builds.get("foods")),
                data_version=dg.DataVersion(build.version),
                check_results=check_results(stage, build.report),
            )
            return
        raise failure  # outside the handler, or Dagster would log the original with it

    return materialize


def _instruct(session: Session, stage: Stage, context: dg.AssetExecutionContext) -> None:
    session.on_built = partial(_log_others, context, stage.name)
    if session.retrain:
        own_models = [
            p for p in stage.inputs if STAGES[p].trained and STAGES[p].group == stage.group
        ]
        models = [stage.name] if stage.trained else own_models
        session.forced.update(name for name in models if name not in session.seconds)
    if session.only_stale or stage.trained or stage.name in session.seconds:
        return
    session.forced.add(stage.name)
    if stage.name == "entries":
        first, last = context.partition_key_range
        session.reload_months(
            "" if first == FIRST_MONTH else first,
            "9999-12" if last == MONTHS.get_last_partition_key() else last,
        )


def _without_personal_data(error: Exception) -> dg.Failure:
    """An error's own message may quote a diary, so Dagster gets its cause or only its kind."""
    if isinstance(error, Refusal):
        return dg.Failure(error.cause, allow_retries=False)
    reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return dg.Failure(
        f"{type(error).__name__}{reason}. `diet2vec run` logs the whole error.",
        metadata={"where": "".join(traceback.format_tb(error.__traceback__))},
    )


def _log_others(
    context: dg.AssetExecutionContext, asked: str, build: Build, previous: Build | None
) -> None:
    """Tell Dagster of what it did not select: inputs built on the way, and months that changed."""
    tags = {"dagster/data_version": build.version}
    if build.asset == "entries":
        for month, rows in _changed_months(build, previous).items():
            context.log_event(
                dg.AssetMaterialization(
                    "entries", metadata={"rows": rows}, partition=month, tags=tags
                )
            )
    elif build.asset != asked:
        shown = metadata(build.report, context.resources.diet2vec.builds.get("foods"))
        context.log_event(dg.AssetMaterialization(build.asset, metadata=shown, tags=tags))


def _changed_months(build: Build, previous: Build | None) -> dict[str, int]:
    before = previous.shards["entries"] if previous else {}
    rows, changed = Counter[str](), set()
    last = MONTHS.get_last_partition_key() or FIRST_MONTH
    for shard, record in build.shards.get("entries", {}).items():
        month = min(max(month_of(shard), FIRST_MONTH), last)
        rows[month] += record["rows"]
        if before.get(shard) != record:
            changed.add(month)
    return {month: rows[month] for month in sorted(changed)}


FILES = dg.AssetSpec(
    INPUT_FILES, description="The files under the `paths` setting.", group_name="input"
)
with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):  # backfill policies
    ASSETS = {name: _asset(stage) for name, stage in STAGES.items()}
