"""Jobs, the schedules that run them, and the sensor that shows what is stale."""

from collections.abc import Sequence

import dagster as dg

from diet2vec_assets.pipeline import history
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.store.home import Home

NIGHTLY, MONTHLY = "0 2 * * *", "0 4 1 * *"
EVERYTHING = "everything"
JOBS = {
    "hierarchy": "The food, meal and diet words, and the index that look-ups search.",
    "advice": "The index of look-ups, and how good its swaps and recommendations are.",
    "nutrition": "Foods grouped by their shares of energy.",
    "healthiness": "How healthy foods and words are thought to be. It downloads a 90 MB model.",
    "outcomes": "Churn, weight change and support messages.",
    "evidence": "Tests of the diet words, their prevalence, and a methods paragraph.",
    "report": "The atlas. Its metadata has the path of the page.",
    EVERYTHING: "Every asset of every feature. The schedules run only the part that is kept.",
}


def assets_of_jobs(graph: Graph) -> dict[str, list[str]]:
    groups = {job: [name for name in graph if graph[name].group == job] for job in JOBS}
    return groups | {"hierarchy": graph.always, EVERYTHING: [*graph]}


def _request(graph: Graph, *, retrain: bool) -> dg.RunRequest | dg.SkipReason:
    home = Home()
    if not home.state().published:
        return dg.SkipReason("Nothing is built in this home yet.")
    freshness = Freshness(graph, home)
    reasons = freshness.survey(home.load(home.state().latest))
    stale = [name for name in freshness.kept if reasons[name]]
    due = graph.downstream([*stale, *(n for n in graph if retrain and graph[n].trained)])
    if not due:
        return dg.SkipReason("No input changed.")
    return dg.RunRequest(
        asset_selection=[dg.AssetKey(name) for name in due if name in freshness.kept],
        run_config={"resources": {"diet2vec": {"config": {"refresh": True, "retrain": retrain}}}},
    )


def schedules(graph: Graph, nightly: str = NIGHTLY) -> Sequence[dg.ScheduleDefinition]:
    @dg.schedule(job_name=EVERYTHING, cron_schedule=nightly)
    def nightly_refresh() -> dg.RunRequest | dg.SkipReason:
        """Give new foods, meals and people their words, and refresh the features that are kept."""
        return _request(graph, retrain=False)

    @dg.schedule(job_name=EVERYTHING, cron_schedule=MONTHLY)
    def monthly_retraining() -> dg.RunRequest | dg.SkipReason:
        """Train every model again. Words keep their ids."""
        return _request(graph, retrain=True)

    return nightly_refresh, monthly_retraining


def sensor(graph: Graph) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
    def staleness(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Records `up_to_date` for each asset, since Dagster knows no files or settings."""
        history.synchronise_if_idle(context.instance, graph, Home())
        return dg.SkipReason("It launches no runs.")

    return staleness
