"""Keep Dagster's record of each asset equal to what the home has stored.

Steps report what they build. This covers what no step can report: a run that was undone, a month
or feature that is gone, a change in the files, and a home whose history is older than its builds.
"""

from collections.abc import Mapping
from contextlib import suppress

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
from diet2vec_assets.pipeline.months import (
    ENTRIES,
    EVERYTHING,
    MONTHS,
    MONTHS_NAME,
    Month,
    stored_months,
)
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.home import Busy, Home

Records = dict[str, dg.EventLogRecord]


def observe_files(instance: dg.DagsterInstance, freshness: Freshness) -> dg.EventLogRecord:
    now = metadata.input_files(freshness, freshness.home.load(freshness.home.state().latest))
    last = instance.fetch_observations(now.asset_key, limit=1).records
    if not last or last[0].asset_observation != now:
        instance.report_runless_asset_event(now)
    return instance.fetch_observations(now.asset_key, limit=1).records[0]


def synchronise_if_idle(instance: dg.DagsterInstance, graph: Graph, home: Home) -> None:
    """A run in progress does it as it ends. The lock is let go at once, so that no run waits."""
    with suppress(Busy):
        with home.locked(patience=0):
            freshness = Freshness(graph, home)
        synchronise(instance, freshness)


def synchronise(instance: dg.DagsterInstance, freshness: Freshness) -> None:
    graph, home = freshness.graph, freshness.home
    builds = home.load(home.state().latest)
    reasons = freshness.survey(builds)
    months_changed = _synchronise_months(instance, freshness, stored_months(builds.get(ENTRIES)))
    records = {INPUT_FILES: observe_files(instance, freshness)}
    for name, asset in graph.items():
        key, build = dg.AssetKey(name), builds.get(name)
        if found := instance.fetch_materializations(key, limit=1).records:
            records[name] = found[0]
        if build is None:
            if records.pop(name, None):
                instance.wipe_assets([key])
            continue
        parents = [INPUT_FILES] if asset.reads_input else asset.parents
        inputs = {parent: records.get(parent) for parent in parents}
        checks = [metadata.up_to_date(name, reasons[name])]
        if (
            _value(records.get(name), BUILD) != build.folder.name
            or (name == ENTRIES and months_changed)
            or (not reasons[name] and not _is_synced(records[name], inputs))
        ):
            shown = metadata.metadata(build, builds, freshness)
            event = dg.AssetMaterialization(
                key, "As the home has it.", shown, tags=_tags(build, inputs)
            )
            instance.report_runless_asset_event(event)
            [records[name]] = instance.fetch_materializations(key, limit=1).records
            checks += metadata.check_results(asset, build.report)
        elif _last_verdict(instance, key) == checks[0].description:
            continue
        for check in checks:
            instance.report_runless_asset_event(
                dg.AssetCheckEvaluation(
                    key,
                    str(check.check_name),
                    check.passed,
                    severity=check.severity,
                    description=check.description,
                )
            )


def _last_verdict(instance: dg.DagsterInstance, key: dg.AssetKey) -> str | None:
    last = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(key, UP_TO_DATE))
    evaluation = last.evaluation if last else None  # or only planned, in a run that failed
    return evaluation.description if isinstance(evaluation, dg.AssetCheckEvaluation) else None


def _value(record: dg.EventLogRecord | None, name: str) -> object:
    event = record.asset_materialization if record else None
    return event.metadata[name].value if event and name in event.metadata else None


def _tags_of(record: dg.EventLogRecord | None) -> Mapping[str, str]:
    event = (record.asset_materialization or record.asset_observation) if record else None
    return (event.tags or {}) if event else {}


def _tags(build: Build, inputs: Mapping[str, dg.EventLogRecord | None]) -> dict[str, str]:
    """What a step would record of a build, from which Dagster tells whether it is synced."""
    tags = {DATA_VERSION: build.version, "dagster/code_version": str(build.made_with.revision)}
    for name, record in inputs.items():
        tags[f"dagster/input_data_version/{name}"] = _tags_of(record).get(DATA_VERSION, "INITIAL")
        tags[f"dagster/input_event_pointer/{name}"] = str(record.storage_id) if record else "NULL"
    return tags


def _is_synced(record: dg.EventLogRecord, inputs: Mapping[str, dg.EventLogRecord | None]) -> bool:
    """Dagster compares an input by its data version or, if it has partitions, by its age."""
    tags = _tags_of(record)
    return all(
        above is None
        or (
            above.storage_id < record.storage_id
            if name == ENTRIES
            else tags.get(f"dagster/input_data_version/{name}") == _tags_of(above)[DATA_VERSION]
        )
        for name, above in inputs.items()
    )


def add_months(instance: dg.DagsterInstance, months: Mapping[str, Month]) -> None:
    instance.add_dynamic_partitions(MONTHS_NAME, [*months])


def _synchronise_months(
    instance: dg.DagsterInstance, freshness: Freshness, months: Mapping[str, Month]
) -> bool:
    """Returns whether any month had to be reported."""
    keys, listed = [*months] or [EVERYTHING], instance.get_dynamic_partitions(MONTHS_NAME)
    if instance.get_backfills(status=BulkActionStatus.REQUESTED):
        return False  # a backfill fails if one of its partitions goes; the sensor follows it
    if listed != keys:  # Dagster lists them in the order in which they were added
        for key in listed:
            instance.delete_dynamic_partition(MONTHS_NAME, key)
        instance.add_dynamic_partitions(MONTHS_NAME, keys)
    # Dagster cannot wipe one partition, so the others are reported again.
    if instance.get_materialized_partitions(dg.AssetKey(ENTRIES)) - (months.keys() or {EVERYTHING}):
        instance.wipe_assets([dg.AssetKey(ENTRIES)])
    events = month_events(instance, freshness, months)
    for event in events:
        instance.report_runless_asset_event(event)
    return bool(events)


def month_events(
    instance: dg.DagsterInstance, freshness: Freshness, months: Mapping[str, Month]
) -> list[dg.AssetMaterialization]:
    """One for each stored month that Dagster does not show as it is."""
    key = dg.AssetKey(ENTRIES)
    ids = instance.get_latest_storage_id_by_partition(
        key, dg.DagsterEventType.ASSET_MATERIALIZATION
    )
    wanted = dg.AssetRecordsFilter(key, storage_ids=[*ids.values()])
    found = instance.fetch_materializations(wanted, limit=len(ids)).records if ids else []
    records = {record.partition_key: record for record in found}
    status = instance.get_status_by_partition(key, [*months], MONTHS) or {}
    files, entries = freshness.made_with(ENTRIES, {}).files, freshness.home.state().latest
    is_fresh = not freshness.why_stale(ENTRIES, freshness.home.load(entries))

    def is_shown(name: str) -> bool:
        read = _tags_of(records.get(name)).get(f"dagster/input_data_version/{INPUT_FILES}", files)
        has_failed = status.get(name) == dg.AssetPartitionStatus.FAILED
        is_behind = is_fresh and (has_failed or read != files)
        return _value(records.get(name), MONTH_VERSION) == months[name].version and not is_behind

    return [
        dg.AssetMaterialization(
            key, None, metadata.month_metadata(month), name, {DATA_VERSION: month.version}
        )
        for name, month in months.items()
        if not is_shown(name)
    ]
