"""Jobs, the schedules that run them, and the sensor that shows what is stale."""

import json

import dagster as dg

from diet2vec_assets.pipeline.assets import MONTHS
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import DEFAULT, STAGES
from diet2vec_assets.pipeline.metadata import UP_TO_DATE
from diet2vec_assets.pipeline.resources import INPUT_FILES, default_home, observe_files
from diet2vec_assets.pipeline.session import remembered_settings

NIGHTLY, MONTHLY = "0 2 * * *", "0 4 1 * *"

hierarchy = dg.define_asset_job(
    "hierarchy", DEFAULT, description="Everything that `diet2vec run` builds."
)
JOBS = [
    hierarchy,
    *(
        dg.define_asset_job(group, dg.AssetSelection.groups(group))
        for group in dict.fromkeys(stage.group for stage in STAGES.values() if not stage.by_default)
    ),
]


def _stale() -> tuple[Freshness, dict[str, str]]:
    home = default_home()
    freshness = Freshness(home, remembered_settings(home))
    return freshness, freshness.survey(home.load(home.state().latest))


def _request(**flags: bool) -> dg.RunRequest | dg.SkipReason:
    if not default_home().state().published:
        return dg.SkipReason("Nothing is built in this home yet.")
    return dg.RunRequest(
        partition_key=MONTHS.get_last_partition_key(),
        run_config={"resources": {"diet2vec": {"config": {"refresh": True, **flags}}}},
    )


def nightly_refresh(cron: str = NIGHTLY) -> dg.ScheduleDefinition:
    @dg.schedule(name="nightly_refresh", job=hierarchy, cron_schedule=cron)
    def schedule() -> dg.RunRequest | dg.SkipReason:
        """Give new foods, meals and people their words under the frozen models."""
        _, reasons = _stale()
        if any(reasons[name] for name in DEFAULT):
            return _request()
        return dg.SkipReason("No input changed.")

    return schedule


@dg.schedule(job=hierarchy, cron_schedule=MONTHLY)
def monthly_retraining() -> dg.RunRequest | dg.SkipReason:
    """Train every model again. Words keep their ids."""
    return _request(retrain=True)


@dg.sensor(minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def staleness(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Dagster's own staleness reaches one hop and knows no files or settings; this knows all."""
    freshness, reasons = _stale()
    files = observe_files(freshness)
    built = default_home().state().latest
    now = {name: [built[name], reasons[name]] for name in STAGES if name in built}
    before = json.loads(context.cursor or "{}")
    events: list[dg.AssetObservation | dg.AssetCheckEvaluation] = [
        dg.AssetCheckEvaluation(
            dg.AssetKey(name),
            UP_TO_DATE,
            passed=not reason,
            severity=dg.AssetCheckSeverity.WARN,
            description=f"Stale: {reason}." if reason else "Fresh.",
        )
        for name, reason in reasons.items()
        if before.get(name) != now.get(name)
    ]
    now[INPUT_FILES] = [*files.tags.values()]
    if before.get(INPUT_FILES) != now[INPUT_FILES]:
        events.append(files)
    return dg.SensorResult(asset_events=[*events], cursor=json.dumps(now))
