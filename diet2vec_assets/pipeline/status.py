"""What is fresh in a home, found without Dagster and without its lock."""

from typing import Any

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.store.builds import Build, Report
from diet2vec_assets.store.home import Home


def describe(graph: Graph, home: Home) -> dict[str, Any]:
    home.repair()
    state, freshness = home.state(), Freshness(graph, home)
    builds = home.load(state.latest)
    reasons = freshness.survey(builds)
    return {
        "home": str(home.path),
        "simulated": is_simulated(builds),
        "settings": freshness.settings.model_dump(),
        "pending": [name for name in freshness.kept if reasons[name]],
        "assets": {
            name: _describe(builds.get(name), reasons[name])
            | {"published": name in builds and state.published.get(name) == state.latest[name]}
            | {"kept": name in freshness.kept}
            for name in graph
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
