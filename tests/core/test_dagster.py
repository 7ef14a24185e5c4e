import os
import subprocess
import sys
from pathlib import Path

import dagster as dg
import diaries
from diaries import query, stored
from processes import background, wait_for

from diet2vec_assets.definitions import defs
from diet2vec_assets.pipeline import automation
from diet2vec_assets.pipeline.resources import CONFIG
from diet2vec_assets.settings import Settings

CHECKOUT = Path(__file__).parents[2]
MODULE = ("-m", "diet2vec_assets.definitions")


def add_month(home, month):
    diaries.entries(month).write_csv(home / "input" / f"entries-{month}.csv")


def months(home):
    return {*query(home, "SELECT DISTINCT strftime(date, '%Y-%m') FROM meal_words").to_series()}


def materialize(home, name, **config):
    job = defs.resolve_implicit_global_asset_job_def()
    return job.execute_in_process(
        {"resources": {"diet2vec": {"config": {"home": str(home), **config}}}},
        asset_selection=[dg.AssetKey(name)],
        raise_on_error=False,
    )


def test_a_real_daemon_fires_the_schedule_builds_once_and_skips_the_next_tick(small, tmp_path):
    add_month(small, "2024-02")
    environment = {
        "DAGSTER_HOME": str(small / "dagster"),
        "DIET2VEC_HOME": str(small),
        "DIET2VEC_REFRESH_CRON": "* * * * *",
    }
    start = [sys.executable, "-m", "dagster", "schedule", "start", "nightly_refresh", *MODULE]
    subprocess.run(start, env=os.environ | environment, check=True, capture_output=True)
    daemon = [Path(sys.executable).with_name("dagster-daemon"), "run", *MODULE]
    with (
        dg.DagsterInstance.from_config(environment["DAGSTER_HOME"]) as instance,
        background(daemon, tmp_path / "daemon.log", **environment),
    ):
        [state] = [s for s in instance.all_instigator_state() if s.name == "nightly_refresh"]

        def skipped():
            ticks = instance.get_ticks(state.instigator_origin_id, state.selector_id)
            return [tick.skip_reason for tick in ticks if tick.skip_reason]

        wait_for(skipped)
        scheduled = dg.RunsFilter(tags={"dagster/schedule_name": "nightly_refresh"})
        wait_for(lambda: all(run.is_finished for run in instance.get_runs(scheduled)))
        assert {run.is_success for run in instance.get_runs(scheduled)} == {True}
        february = dg.AssetRecordsFilter(dg.AssetKey("entries"), asset_partitions=["2024-02"])
        assert len(instance.fetch_materializations(february, limit=9).records) == 1
    assert "2024-02" in months(small)


def test_the_schedules_skip_or_retrain_and_the_sensor_shows_what_is_stale(small, monkeypatch):
    monkeypatch.setenv("DIET2VEC_HOME", str(small))
    context = dg.build_schedule_context()
    assert automation.nightly_refresh()(context).skip_message == "No input changed."
    config = automation.monthly_retraining(context).run_config
    assert config["resources"]["diet2vec"]["config"]["retrain"]
    fresh = automation.staleness(dg.build_sensor_context())
    add_month(small, "2024-02")
    *checks, files = automation.staleness(dg.build_sensor_context(cursor=fresh.cursor)).asset_events
    stale = {check.asset_key.path[0] for check in checks if not check.passed}
    assert {"entries", "diet_words"} <= stale
    assert "diet_centroids" not in stale
    assert files.tags != fresh.asset_events[-1].tags


def test_dg_launch_backfills_a_range_in_one_run(small):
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
    assert months(small) == {"2024-01", "2024-02", "2024-03"}


def test_the_launchpad_has_every_setting_and_one_asset_brings_its_own_model(small):
    assert {*Settings.model_fields} <= {*CONFIG}
    result = materialize(small, "diet_words", diet_words=1)
    events = result.get_asset_materialization_events()
    assert [event.asset_key.path[0] for event in events] == ["diet_centroids", "diet_words"]
    assert query(small, "SELECT count(DISTINCT word) FROM diet_words").item() == 1


def test_a_refusal_in_dagster_names_its_cause_and_changes_nothing(small):
    before = stored(small)
    result = materialize(small, "diet_words", diet_words=11)
    assert "more diet words" in result.failure_data_for_node("diet_words").error.message
    assert stored(small) == before


def test_an_unrecognised_file_fails_a_check_that_names_it_but_no_person(small):
    for name in ("april.csv", "person-003 notes.csv"):
        (small / "input" / name).write_text(f"Wer;Tag;Was\nann;1;{name}\n")
    result = defs.resolve_job_def("hierarchy").execute_in_process(
        {"resources": {"diet2vec": {"config": {"home": str(small), "refresh": True}}}},
        asset_selection=[dg.AssetKey("entries")],
        partition_key="2024-03",
    )
    [failed] = [check for check in result.get_asset_check_evaluations() if not check.passed]
    assert "april.csv" in failed.description
    assert "person-003" not in failed.description
