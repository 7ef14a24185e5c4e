"""Which builds belong together, and which are out of date."""

from collections.abc import Collection, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from diet2vec_assets.pipeline.graph import STAGES, parents, required, trained_ancestors
from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.paths import fingerprint
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.home import Home

MISSING = "not built"
FILES_CHANGED = "its files changed"
UPSTREAM_CHANGED = "an input was rebuilt"
WAITING = "an input is out of date"


def depends_on(name: str, builds: Mapping[str, Build]) -> dict[str, str]:
    """The versions that a build must agree with. A model ignores changes in the data alone."""
    present = [parent for parent in parents(name) if parent in builds]
    if not STAGES[name].trained:
        return {parent: builds[parent].version for parent in present}
    models = {model: builds[model].version for model in trained_ancestors(name) if model in builds}
    skipped = {parent: "skipped" for parent in present if builds[parent].report.skipped}
    catalogue = {"foods": builds["foods"].facts["catalogue"]} if "foods" in builds else {}
    return models | skipped | catalogue


def consistent(builds: Mapping[str, Build]) -> dict[str, Build]:
    """The builds that were made from one another."""
    kept: dict[str, Build] = {}
    for name, stage in STAGES.items():
        has_inputs = name in builds and all(parent in kept for parent in stage.inputs)
        if has_inputs and builds[name].inputs == depends_on(name, kept) and builds[name].is_whole():
            kept[name] = builds[name]
    return kept


def usable(name: str, builds: Mapping[str, Build]) -> dict[str, Build]:
    """The builds, less those optional inputs of this asset that no run brings up to date."""
    doubtful = {parent for parent in STAGES[name].optional if not STAGES[parent].by_default}
    behind = doubtful - consistent(builds).keys() if doubtful else set()
    return {asset: build for asset, build in builds.items() if asset not in behind}


class Freshness:
    """Judges builds against a home's settings, and its files as they were when first asked."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self._settings = settings.model_dump()
        self._fingerprint = cache(partial(fingerprint, skip=home.own_folders()))
        self._home, self._forgotten = home.path, len(home.state().forgotten)

    def recipe(self, name: str) -> dict[str, Any]:
        stage = STAGES[name]
        paths: list[Path] = []
        for value in filter(None, (self._settings[key] for key in stage.files)):
            paths += [self._home / path for path in ([value] if isinstance(value, str) else value)]
        return {
            "revision": stage.revision,
            "settings": {key: self._settings[key] for key in stage.settings},
            "files": self._fingerprint(tuple(paths)),
            "forgotten": self._forgotten if "paths" in stage.files else 0,
        }

    def why_stale(self, name: str, builds: Mapping[str, Build]) -> str:
        """Why this asset itself needs building, or nothing."""
        build, recipe = builds.get(name), self.recipe(name)
        if build is None or not build.is_whole():
            return MISSING
        before = build.recipe["settings"]
        if changed := [
            key for key, value in recipe["settings"].items() if before.get(key) != value
        ]:
            return f"changed setting: {', '.join(changed)}"
        if build.recipe["revision"] != recipe["revision"]:
            return "diet2vec was upgraded"
        if build.recipe.get("forgotten", 0) < recipe["forgotten"]:
            return "a person is to be forgotten"
        if build.inputs != depends_on(name, usable(name, builds)):
            return UPSTREAM_CHANGED
        if build.recipe["files"] != recipe["files"] or build.report.incomplete:
            return FILES_CHANGED
        return ""

    def survey(
        self, builds: Mapping[str, Build], taken_as_fresh: Collection[str] = ()
    ) -> dict[str, str]:
        """`why_stale` for every asset, counting those that are downstream of a stale one."""
        reasons = dict.fromkeys(taken_as_fresh, "")
        for name, stage in STAGES.items():
            if name in reasons:
                continue
            upstream = trained_ancestors(name) if stage.trained else required(name)
            waiting = any(reasons[parent] for parent in upstream if parent in builds)
            reasons[name] = self.why_stale(name, builds) or (WAITING if waiting else "")
        return reasons
