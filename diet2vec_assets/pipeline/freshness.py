"""Which builds are out of date, and why. It needs neither Dagster nor the lock."""

from collections.abc import Collection
from functools import cache, partial
from typing import Any

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.settings import FILE_SETTINGS, NAME_SETTINGS, Settings
from diet2vec_assets.sources.frames import listed
from diet2vec_assets.sources.paths import fingerprint
from diet2vec_assets.store.builds import Build, Builds, MadeWith, Report
from diet2vec_assets.store.home import Home

MISSING = "not built"
UPGRADED = "diet2vec was upgraded"
FILES_CHANGED = "its files changed"
UPSTREAM_CHANGED = "an input was rebuilt"
WAITING = "an input is out of date"
RENAMED = "a word was renamed"


class Freshness:
    """Judges builds against a home's settings, and its files as they were when first asked."""

    def __init__(self, graph: Graph, home: Home, settings: Settings | None = None) -> None:
        self.graph, self.home, self.settings = graph, home, settings or home.settings()
        state = home.state()
        # What a plain run builds: a feature joins it by being built once.
        self.kept = [name for name in graph if name in graph.always or name in state.latest]
        self._forgotten = len(state.forgotten)
        self._fingerprint = cache(partial(fingerprint, skip=home.own_folders()))

    def made_with(self, name: str, builds: Builds) -> MadeWith:
        """What a build of this asset would record now."""
        asset = self.graph[name]
        settings = {key: getattr(self.settings, key) for key in asset.settings}
        files = [path for key in FILE_SETTINGS for path in listed(settings.get(key) or [])]
        names = {key: own for key in NAME_SETTINGS if (own := settings.pop(key, None))}
        for parent in asset.parents if asset.shows_names else ():
            names |= builds[parent].made_with.names if parent in builds else {}
        return MadeWith(
            asset.revision,
            settings,
            self._fingerprint(tuple(self.home.path / path for path in files)),
            names,
            self._forgotten if asset.reads_input else 0,
            self._forgotten if asset.trained else 0,
        )

    def why_stale(self, name: str, builds: Builds) -> str:
        """Why this asset itself needs building, or nothing."""
        build = builds.get(name)
        if build is None or not build.is_whole():
            return MISSING
        builds = self.graph.usable(name, builds)
        then, now = build.made_with, self.made_with(name, builds)
        if changed := [
            key for key, value in now.settings.items() if then.settings.get(key) != value
        ]:
            return f"changed setting: {', '.join(changed)}"
        if then.revision != now.revision:
            return UPGRADED
        if then.forgotten < now.forgotten:
            return "a person is to be forgotten"
        if build.inputs != self.graph.input_versions(name, builds):
            return UPSTREAM_CHANGED
        if then.files != now.files or build.report.incomplete:
            return FILES_CHANGED
        return RENAMED if then.names != now.names else ""

    def survey(self, builds: Builds, taken_as_fresh: Collection[str] = ()) -> dict[str, str]:
        """`why_stale` for every asset, counting those that are downstream of a stale one."""
        reasons: dict[str, str] = {}
        for name, asset in self.graph.items():
            if name in taken_as_fresh:
                reasons[name] = ""
                continue
            parents = self.graph.models_above(name) if asset.trained else asset.parents
            above = {reasons.get(parent, "") for parent in parents if parent in builds}
            reason = self.why_stale(name, builds)
            if reason in ("", RENAMED) and above - {"", RENAMED}:
                reason = WAITING
            reasons[name] = reason or (RENAMED if asset.shows_names and RENAMED in above else "")
        return reasons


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
