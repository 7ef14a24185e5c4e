"""What Dagster loads."""

import os

import dagster as dg

from diet2vec_assets.api import GRAPH
from diet2vec_assets.pipeline import automation
from diet2vec_assets.pipeline.resources import session_resource
from diet2vec_assets.pipeline.steps import INPUT_FILES, definitions_of

_jobs = automation.assets_of_jobs(GRAPH)

defs = dg.Definitions(
    assets=[INPUT_FILES, *definitions_of(GRAPH.values())],
    jobs=[
        dg.define_asset_job(name, assets, description=automation.JOBS[name])
        for name, assets in _jobs.items()
    ],
    schedules=automation.schedules(
        GRAPH, os.environ.get("DIET2VEC_REFRESH_CRON", automation.NIGHTLY)
    ),
    sensors=[automation.sensor(GRAPH)],
    resources={"diet2vec": session_resource(GRAPH, _jobs)},
    # One process holds the home's lock, and a new one for each step would cost seconds.
    executor=dg.in_process_executor,
)
