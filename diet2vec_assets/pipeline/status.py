"""What is fresh in a home, found without Dagster and without its lock."""

import os
from typing import Any

from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import DEFAULT, STAGES
from diet2vec_assets.pipeline.session import remembered_settings
from diet2vec_assets.store.builds import Build, Report
from diet2vec_assets.store.home import Home


def status(home: str | os.PathLike[str] = "data") -> dict[str, Any]:
    store = Home(home)
    store.repair()
    state, settings = store.state(), remembered_settings(store)
    builds = store.load(state.latest)
    reasons = Freshness(store, settings).survey(builds)
    return {
        "home": str(store.path),
        "settings": settings.model_dump(),
        "pending": [name for name in DEFAULT if reasons[name]],
        "assets": {
            name: _describe(builds.get(name), reasons[name])
            | {"published": name in builds and state.published.get(name) == state.latest[name]}
            for name in STAGES
        },
    }


def _describe(build: Build | None, reason: str) -> dict[str, Any]:
    report = build.report if build else Report()
    state = "stale" if reason else "skipped" if report.skipped else "fresh"
    return {
        "state": state if build else "missing",
        "reason": (reason or report.skipped) if build else "",
        "version": build.version if build else None,
        "built_at": build.built_at if build else None,
        "figures": report.figures,
        "warnings": [check.message for check in report.checks.values() if not check.passed],
    }
