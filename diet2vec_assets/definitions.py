"""What Dagster loads."""

import os

import dagster as dg

from diet2vec_assets.pipeline import automation
from diet2vec_assets.pipeline.assets import ASSETS, FILES
from diet2vec_assets.pipeline.resources import session_resource

defs = dg.Definitions(
    assets=[FILES, *ASSETS.values()],
    jobs=automation.JOBS,
    schedules=[
        automation.nightly_refresh(os.environ.get("DIET2VEC_REFRESH_CRON", automation.NIGHTLY)),
        automation.monthly_retraining,
    ],
    sensors=[automation.staleness],
    resources={"diet2vec": session_resource},
    # One process holds the home's lock, and a new one for each step would cost seconds.
    executor=dg.in_process_executor,
)
