"""The Dagster definition of each asset."""

import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import dagster as dg

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline import history, metadata
from diet2vec_assets.pipeline.failures import as_failure
from diet2vec_assets.pipeline.months import ENTRIES, MONTHS, MONTHS_NAME, stored_months
from diet2vec_assets.pipeline.session import Session
from diet2vec_assets.stages.asset import Asset
from diet2vec_assets.stages.runner import FailedCheck

INPUT_FILES = dg.AssetSpec(
    metadata.INPUT_FILES,
    description="The files under the `paths` setting. Its metadata has the home and its settings.",
    group_name="input",
)


def definitions_of(assets: Iterable[Asset]) -> list[dg.AssetsDefinition]:
    """The input tables are one step, so that none is shown as stored if another is refused."""
    assets = [*assets]
    steps = [tuple(asset for asset in assets if asset.reads_input)]
    steps += [(asset,) for asset in assets if not asset.reads_input]
    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):  # backfill policies
        return [_step(together) for together in steps if together]


def _spec(asset: Asset) -> dg.AssetSpec:
    return dg.AssetSpec(
        asset.name,
        description=asset.description,
        group_name=asset.group,
        deps=[INPUT_FILES] if asset.reads_input else asset.parents,
        partitions_def=MONTHS if asset.name == ENTRIES else None,
        code_version=str(asset.revision),
        kinds={"duckdb"},
        skippable=True,
    )


@cache
def _step(assets: tuple[Asset, ...]) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name="read_files" if assets[0].reads_input else assets[0].name,
        specs=[*map(_spec, assets)],
        check_specs=[spec for asset in assets for spec in metadata.check_specs(asset)],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={"diet2vec"},
        # So that the hierarchy is stored before a feature can fail, or take its time.
        op_tags={"dagster/priority": int(assets[0].in_hierarchy)},
    )
    def step(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session: Session = context.resources.diet2vec
        if isinstance(session.hierarchy_failure, Refusal):
            return  # the run will store nothing
        selected = [a for a in assets if dg.AssetKey(a.name) in context.selected_asset_keys]
        for asset in selected:
            try:
                session.build(asset.name)
            except Exception as error:
                if isinstance(error, FailedCheck):
                    failed = metadata.check_results(asset, error.report)
                    yield from _selected(context, failed)
                break
        else:
            yield from _results(context, session, assets)
            return
        # Outside the handler, or Dagster would log the original error with it.
        raise as_failure(session.failures[asset.name])

    return step


def _selected(
    context: dg.AssetExecutionContext, results: Iterable[dg.AssetCheckResult]
) -> list[dg.AssetCheckResult]:
    keys = {(key.asset_key, key.name) for key in context.selected_asset_check_keys}
    return [result for result in results if (result.asset_key, result.check_name) in keys]


def _results(
    context: dg.AssetExecutionContext, session: Session, assets: tuple[Asset, ...]
) -> Iterator[Any]:
    reasons = session.freshness.survey(session.builds)
    for asset in assets:
        build, checks = session.builds.get(asset.name), []
        if build and dg.AssetKey(asset.name) in context.selected_asset_keys:
            shown = metadata.metadata(build, session.builds, session.freshness)
            if asset.name not in session.seconds:
                shown["unchanged"] = "It is frozen." if asset.trained else "It was up to date."
            if asset.name == ENTRIES:
                shown = _report_months(context, session, shown)
            version = dg.DataVersion(build.version)
            yield dg.MaterializeResult(asset_key=asset.name, metadata=shown, data_version=version)
        if build:
            checks = metadata.check_results(asset, build.report)
        yield from _selected(context, [*checks, metadata.up_to_date(asset, reasons[asset.name])])


def _report_months(
    context: dg.AssetExecutionContext, session: Session, shown: dict[str, Any]
) -> dict[str, Any]:
    """Give each month its own count. Returns the metadata that is for the run's own result.

    Dagster stamps that result on each partition that the run was launched with.
    """
    months = stored_months(session.builds[ENTRIES])
    is_partitioned = context.has_partition_key or context.has_partition_key_range
    stamped = context.partition_keys if is_partitioned else []
    context.instance.add_dynamic_partitions(MONTHS_NAME, [*months])
    for event in history.month_events(context.instance, session.freshness, session.builds):
        if event.partition not in stamped:
            context.log_event(event)
    for key in months.keys() & stamped:
        context.add_asset_metadata(metadata.of_month(months[key]), ENTRIES, key)
    totals = (*session.builds[ENTRIES].report.figures, "dagster/row_count", "preview")
    return {key: value for key, value in shown.items() if not stamped or key not in totals}
