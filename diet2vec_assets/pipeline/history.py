"""Keep Dagster's record of each asset equal to what the home has stored.

Steps report what they build. This covers what no step can report: a run that was undone, a month
or feature that is gone, a change in the files, and a home whose history is older than its builds.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dagster as dg
from dagster._core.execution.backfill import BulkActionStatus

from diet2vec_assets.pipeline import metadata
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.pipeline.metadata import (
    BUILD,
    DATA_VERSION,
    INPUT_FILES,
    MONTH_VERSION,
    UP_TO_DATE,
)
from diet2vec_assets.pipeline.months import ENTRIES, EVERYTHING, MONTHS, MONTHS_NAME, stored_months
from diet2vec_assets.store.builds import Build, Builds
from diet2vec_assets.store.home import Busy, Home

Record = dg.EventLogRecord | None  # an asset's latest materialization
INPUT_VERSION = "dagster/input_data_version/"


def synchronise_if_idle(instance: dg.DagsterInstance, graph: Graph, home: Home) -> None:
    """A run in progress does it as it ends. The lock is let go at once, so that no run waits."""
    with suppress(Busy):
        with home.locked(patience=0):
            freshness = Freshness(graph, home)
        synchronise(instance, freshness)


def synchronise(instance: dg.DagsterInstance, freshness: Freshness) -> None:
    builds = freshness.home.load(freshness.home.state().latest)
    reasons = freshness.survey(builds)
    report_files(instance, freshness, builds)
    _synchronise_months(instance, freshness, builds)
    records = {name: _latest(instance, name) for name in (INPUT_FILES, *freshness.graph)}
    failed = _marked_as_failed(instance, records)
    for name, asset in freshness.graph.items():
        build, record = builds.get(name), records[name]
        if build is None:
            if record:
                instance.wipe_assets([dg.AssetKey(name)])
                records[name] = None
            continue
        parents = [INPUT_FILES] if asset.reads_input else asset.parents
        inputs = {parent: records[parent] for parent in parents}
        is_stored = record and _value(record, BUILD) == build.folder.name
        checks = [metadata.up_to_date(asset, reasons[name])]
        is_unmarked = record and name not in failed and _is_synced(record, inputs)
        if not (is_stored and (reasons[name] or is_unmarked)):
            shown = metadata.metadata(build, builds, freshness)
            tags = _provenance(build, inputs, is_stale=bool(reasons[name]))
            event = dg.AssetMaterialization(name, "As the home has it.", shown, tags=tags)
            instance.report_runless_asset_event(event)
            records[name] = _latest(instance, name)
            checks += metadata.check_results(asset, build.report)
        elif record and _shown_verdict(instance, name, record.timestamp) == checks[0].description:
            continue
        for check in checks:
            key, check_name = dg.AssetKey(name), str(check.check_name)
            told: dict[str, Any] = {"severity": check.severity, "description": check.description}
            evaluation = dg.AssetCheckEvaluation(key, check_name, check.passed, **told)
            instance.report_runless_asset_event(evaluation)


def report_files(instance: dg.DagsterInstance, freshness: Freshness, builds: Builds) -> None:
    now, last = metadata.input_files(freshness, builds), _latest(instance, INPUT_FILES)
    if last is None or last.asset_materialization != now:
        instance.report_runless_asset_event(now)


def _latest(instance: dg.DagsterInstance, name: str) -> Record:
    return next(iter(instance.fetch_materializations(dg.AssetKey(name), limit=1).records), None)


def _marked_as_failed(instance: dg.DagsterInstance, records: Mapping[str, Record]) -> set[str]:
    """The assets whose last run failed without them. The mark stays until they are reported."""
    found = instance.get_asset_records([*map(dg.AssetKey, records)])
    runs = {a.asset_entry.asset_key.to_user_string(): a.asset_entry.last_run_id for a in found}
    failures = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE])
    ends = {r.dagster_run.run_id: r.end_time or 0 for r in instance.get_run_records(failures, 20)}
    others = {name: r for name, r in records.items() if r and r.run_id != runs[name]}
    return {name for name, r in others.items() if r.timestamp < ends.get(runs[name] or "", 0)}


def _shown_verdict(instance: dg.DagsterInstance, name: str, since: float) -> str | None:
    """Dagster hides a check from before the latest materialization, which was at `since`."""
    key = dg.AssetCheckKey(dg.AssetKey(name), UP_TO_DATE)
    last = instance.get_latest_asset_check_evaluation_record(key)
    if not (last and last.event and isinstance(last.evaluation, dg.AssetCheckEvaluation)):
        return None  # or only planned, in a run that failed
    return last.evaluation.description if last.event.timestamp > since else None


def _value(record: Record, name: str) -> object:
    event = record.asset_materialization if record else None
    return event.metadata[name].value if event and name in event.metadata else None


def _tags(record: Record) -> Mapping[str, str]:
    event = record.asset_materialization if record else None
    return (event.tags or {}) if event else {}


def _provenance(build: Build, inputs: Mapping[str, Record], *, is_stale: bool) -> dict[str, str]:
    """The tags that a step would record, from which Dagster tells whether an asset is synced."""
    tags = {DATA_VERSION: build.version, "dagster/code_version": str(build.made_with.revision)}
    older = {**build.inputs, INPUT_FILES: build.made_with.files} if is_stale else {}
    for name, record in inputs.items():
        tags[INPUT_VERSION + name] = older.get(name) or _tags(record).get(DATA_VERSION, "INITIAL")
        tags[f"dagster/input_event_pointer/{name}"] = str(record.storage_id) if record else "NULL"
    return tags


def _is_synced(record: dg.EventLogRecord, inputs: Mapping[str, Record]) -> bool:
    """Dagster compares an input by its data version or, if it has partitions, by its age."""
    return all(
        above.storage_id < record.storage_id
        if name == ENTRIES and above
        else _tags(record).get(INPUT_VERSION + name) == _tags(above).get(DATA_VERSION, "INITIAL")
        for name, above in inputs.items()
    )


def _synchronise_months(instance: dg.DagsterInstance, freshness: Freshness, builds: Builds) -> None:
    if instance.get_backfills(status=BulkActionStatus.REQUESTED):
        return  # a backfill fails if one of its partitions goes; the sensor follows it
    keys = (stored := [*stored_months(builds.get(ENTRIES))]) or [EVERYTHING]
    if (listed := instance.get_dynamic_partitions(MONTHS_NAME)) != keys:
        for key in listed:  # Dagster lists them in the order in which they were added
            instance.delete_dynamic_partition(MONTHS_NAME, key)
        instance.add_dynamic_partitions(MONTHS_NAME, keys)
    # Dagster cannot wipe one partition, so the others are reported again.
    if instance.get_materialized_partitions(dg.AssetKey(ENTRIES)) - {*stored}:
        instance.wipe_assets([dg.AssetKey(ENTRIES)])
    for event in month_events(instance, freshness, builds):
        instance.report_runless_asset_event(event)


def month_events(
    instance: dg.DagsterInstance, freshness: Freshness, builds: Builds
) -> list[dg.AssetMaterialization]:
    """One for each stored month that Dagster lacks, or wrongly shows as failed or unsynced."""
    key, months = dg.AssetKey(ENTRIES), stored_months(builds.get(ENTRIES))
    event_type = dg.DagsterEventType.ASSET_MATERIALIZATION
    ids = [*instance.get_latest_storage_id_by_partition(key, event_type).values()]
    latest = instance.fetch_materializations(dg.AssetRecordsFilter(key, storage_ids=ids), len(ids))
    records = {record.partition_key: record for record in latest.records}
    statuses = instance.get_status_by_partition(key, [*months], MONTHS) or {}
    files = freshness.made_with(ENTRIES, builds).files
    is_fresh = not freshness.why_stale(ENTRIES, builds)

    def is_shown(name: str) -> bool:
        is_unsynced = _tags(records.get(name)).get(INPUT_VERSION + INPUT_FILES, files) != files
        is_marked = is_unsynced or statuses.get(name) == dg.AssetPartitionStatus.FAILED
        is_stored = _value(records.get(name), MONTH_VERSION) == months[name].version
        return is_stored and not (is_fresh and is_marked)

    shown = {name: month for name, month in months.items() if not is_shown(name)}
    return [
        dg.AssetMaterialization(key, None, metadata.of_month(m), name, {DATA_VERSION: m.version})
        for name, m in shown.items()
    ]
