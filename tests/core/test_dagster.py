"""What Dagster shows, in a real instance, against what DuckDB and `status` say."""

import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
import diaries
import pytest
from dagster._core.test_utils import create_run_for_test
from dagster._utils.test.data_versions import get_stale_status_resolver
from diaries import query, stored

import diet2vec_assets as diet2vec
from diet2vec_assets.api import GRAPH
from diet2vec_assets.definitions import defs
from diet2vec_assets.pipeline.failures import in_launchpad_terms
from diet2vec_assets.pipeline.launch import prepare_for_ui
from diet2vec_assets.pipeline.months import MONTHS, MONTHS_NAME
from diet2vec_assets.pipeline.resources import CONFIG
from diet2vec_assets.settings import Settings
from diet2vec_assets.store.home import Home

CHECKOUT = Path(__file__).parents[2]
ENTRIES = dg.AssetKey("entries")


@pytest.fixture
def instance(small, monkeypatch):
    monkeypatch.setenv("DIET2VEC_HOME", str(small))
    with dg.DagsterInstance.from_config(str(small / "dagster")) as opened:
        sense(opened)  # the copy's files are new
        yield opened


def add_month(home, month, people=range(10)):
    diaries.entries(month, people).write_csv(home / "input" / f"entries-{month}.csv")


def months(home):
    sql = "SELECT strftime(date, '%Y-%m'), count(*) FROM entries GROUP BY 1 ORDER BY 1"
    return dict(query(home, sql).rows())


def launch(instance, job="everything", assets=None, months=None, **config):
    tags = {
        f"dagster/asset_partition_range_{end}": m
        for end, m in zip(("start", "end"), months or (), strict=False)
    }
    return defs.resolve_job_def(job).execute_in_process(
        {"resources": {"diet2vec": {"config": config}}},
        instance=instance,
        asset_selection=assets and [*map(dg.AssetKey, assets)],
        tags=tags,
        raise_on_error=False,
    )


def tick(instance, schedule, date):
    context = dg.build_schedule_context(instance, date, repository_def=defs.get_repository_def())
    return defs.resolve_schedule_def(schedule).evaluate_tick(context)


def sense(instance):
    defs.resolve_sensor_def("staleness")(dg.build_sensor_context(instance))


def latest(instance, name, partition=None):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(name), asset_partitions=partition and [partition])
    records = instance.fetch_materializations(wanted, limit=1).records
    return records[0].asset_materialization if records else None


def stale_as_both_say(instance, home):
    """Asserts that Dagster agrees with the home, and returns the stale assets."""
    counts = months(home)
    assert instance.get_dynamic_partitions(MONTHS_NAME) == [*counts]
    assert instance.get_materialized_partitions(ENTRIES) == counts.keys()
    shown = {month: latest(instance, "entries", month).metadata for month in counts}
    assert {month: shown[month]["dagster/row_count"].value for month in counts} == counts
    resolver = get_stale_status_resolver(instance, defs.resolve_asset_graph().assets_defs)
    assets = diet2vec.status(home)["assets"]
    for name, asset in assets.items():
        key, event = dg.AssetKey(name), latest(instance, name)
        assert (event is None) == (asset["state"] == "missing"), name
        if event is None:
            continue
        if "rows" in asset["figures"] and name != "entries":
            assert event.metadata["dagster/row_count"].value == asset["figures"]["rows"], name
        check = instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(key, "up_to_date")
        )
        assert check.evaluation.passed == (asset["state"] != "stale"), name
        [record] = instance.fetch_materializations(key, limit=1).records
        assert check.event.timestamp > record.timestamp, name  # or the UI hides it
        # Dagster's own mark reaches one hop from a change, and has none for a half-loaded diary.
        if asset["state"] != "stale":
            for partition in counts if name == "entries" else [None]:
                assert not resolver.get_stale_causes(key, partition), name
        elif name != "entries" and asset["reason"] != "an input is out of date":
            assert resolver.get_stale_causes(key), name
    if assets["entries"]["state"] == "fresh":
        statuses = instance.get_status_by_partition(ENTRIES, [*counts], MONTHS)
        assert {*statuses.values()} == {dg.AssetPartitionStatus.MATERIALIZED}
    return {name for name, asset in assets.items() if asset["state"] == "stale"}


def test_it_agrees_after_a_load_a_backfill_and_a_refresh(small, instance, build):
    build(small, "diary_facts")
    sense(instance)
    assert not stale_as_both_say(instance, small)
    for month in ("2023-12", "2024-02"):
        add_month(small, month, range(7))
    add_month(small, "2024-03", range(6))
    sense(instance)
    assert {"entries", "users", "diet_words"} <= stale_as_both_say(instance, small)

    assert launch(instance, "hierarchy", months=("2024-02", "2024-03")).success
    assert months(small) == {"2024-01": 6 * (5 * 5 + 5 * 6), "2024-02": 228, "2024-03": 198}
    stale = stale_as_both_say(instance, small)
    assert "entries" in stale and "diet_centroids" not in stale
    assert query(small, "SELECT max(days_logged) FROM diary_facts").item() > 12  # a kept feature

    [request] = tick(instance, "nightly_refresh", datetime(2031, 2, 3, 2, tzinfo=UTC)).run_requests
    names = [key.to_user_string() for key in request.asset_selection]
    config = request.run_config["resources"]["diet2vec"]["config"]
    assert launch(instance, assets=names, **config).success
    assert "2023-12" in months(small)
    assert not stale_as_both_say(instance, small)
    assert tick(instance, "nightly_refresh", datetime.now(UTC)).skip_message == "No input changed."


def test_it_agrees_after_a_failure_a_repair_and_a_deletion(small, instance, capsys):
    add_month(small, "2024-02")
    (weights := small / "input" / "weights.csv").write_text("user_id,date,weight_kg\na,never,70\n")
    failed = launch(instance, "hierarchy", months=("2024-03", "2024-03"))
    assert not failed.get_asset_materialization_events()
    assert "weights.csv" in capsys.readouterr().err
    assert "weights.csv" not in "".join(map(str, instance.all_logs(failed.run_id)))
    assert "entries" in stale_as_both_say(instance, small)

    weights.unlink()
    with pytest.raises(diet2vec.Refusal, match="more diet words"):
        diet2vec.run(diet_words=11)  # refused after the new month was read
    assert "2024-02" not in months(small)
    assert "entries" in stale_as_both_say(instance, small)

    (small / "input" / "entries-2024-01.csv").unlink()
    diet2vec.run()
    assert [*months(small)] == ["2024-02", "2024-03"]
    assert not stale_as_both_say(instance, small)


@pytest.mark.parametrize("date", ["1999-12-31", "2024-02-29", "2100-01-01"])
def test_a_tick_works_on_any_date(small, instance, date):
    add_month(small, "2024-02")
    for schedule, first in (("nightly_refresh", "entries"), ("monthly_retraining", "food_encoder")):
        [request] = tick(instance, schedule, datetime.fromisoformat(f"{date}T04:00Z")).run_requests
        assert dg.AssetKey(first) in request.asset_selection
        assert dg.AssetKey("healthiness_model") not in request.asset_selection


def test_dg_launch_backfills_a_range_that_ends_in_a_new_month(small):
    for month in ("2024-02", "2024-04"):
        add_month(small, month)
    command = [Path(sys.executable).with_name("dg"), "launch", "--job", "hierarchy"]
    result = subprocess.run(
        [*command, "--partition-range", "2024-01...2024-02"],
        cwd=CHECKOUT,
        env=os.environ | {"DAGSTER_HOME": str(small / "dagster"), "DIET2VEC_HOME": str(small)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr[-2000:]
    assert "DEBUG" not in result.stderr
    assert [*months(small)] == ["2024-01", "2024-02", "2024-03"]


def test_one_asset_brings_its_stale_inputs_or_is_refused_whole(small, instance):
    assert {*Settings.model_fields} <= {*CONFIG}
    before = stored(small)
    refused = launch(instance, assets=["diet_words"], diet_words=11)
    assert "more diet words" in "".join(map(str, instance.all_logs(refused.run_id)))
    assert stored(small) == before
    sense(instance)  # the asset is as it was, so the failure must not stay its last event
    [record] = instance.fetch_materializations(dg.AssetKey("diet_words"), limit=1).records
    assert record.timestamp > instance.get_run_record_by_id(refused.run_id).end_time
    assert launch(instance, assets=["diet_words"], diet_words=1).success
    assert query(small, "SELECT count(DISTINCT word) FROM diet_words").item() == 1
    assert not stale_as_both_say(instance, small)


def test_starting_the_ui_fails_a_run_that_was_killed(small, instance):
    run = create_run_for_test(instance, status=dg.DagsterRunStatus.STARTED)
    prepare_for_ui(GRAPH, Home(small))
    assert instance.get_run_by_id(run.run_id).is_failure


def test_an_unrecognised_file_fails_a_check_that_names_it_but_no_person(small, instance):
    for name in ("april.csv", "person-003 notes.csv", "person-042.csv", "1042.csv"):
        (small / "input" / name).write_text(f"Wer;Tag;Was\nann;1;{name}\n")
    result = launch(instance, assets=["entries"])
    [failed] = [check for check in result.get_asset_check_evaluations() if not check.passed]
    assert "april.csv" in failed.description
    assert "person" not in failed.description and "42" not in failed.description


def test_every_asset_job_and_check_is_described_and_blocking_checks_say_so():
    graph = defs.resolve_asset_graph()
    checks = [graph.get_check_spec(key) for key in graph.asset_check_keys]
    assert all(part.description for part in (*graph.asset_nodes, *checks, *defs.jobs))
    blocking = {check.name for check in checks if check.blocking}
    assert blocking >= {"most_rows_kept", "finite"} and "no_drift" not in blocking


@pytest.mark.parametrize(
    ("remedy", "for_the_launchpad"),
    [
        ("Pass `--date-order day-first`.", "Pass `date_order: day-first`."),
        ("Pass `--column user_id=@file`.", "Pass `columns: {'user_id': '@file'}`."),
        ("Pass `--column 'fat_g=Total Fat'`.", "Pass `columns: {'fat_g': 'Total Fat'}`."),
        ("`--food-groups auto` does without.", "`food_groups: null` does without."),
        ("Try `diet2vec check --json`.", "Try `diet2vec check --json`."),
    ],
)
def test_a_remedy_is_given_as_the_launchpad_takes_it(remedy, for_the_launchpad):
    assert in_launchpad_terms(remedy) == for_the_launchpad
