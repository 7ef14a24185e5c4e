"""Have assets built. Dagster is slow to import, so it is imported only if there is work."""

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.settings.features import FeatureSettings
from diet2vec_assets.stages.asset import Asset
from diet2vec_assets.store.builds import Build, Builds
from diet2vec_assets.store.home import Home

if TYPE_CHECKING:
    from diet2vec_assets.pipeline.session import Session


def materialize(session: "Session", wanted: Collection[str]) -> None:
    """Bring these assets up to date as far as can be. The session records each failure."""
    if session.plan(wanted):
        from diet2vec_assets.pipeline import launch

        launch.run_until_done(session, launch.open_history(session), wanted)


def raise_failure(session: "Session", asked: Iterable[str]) -> None:
    """Raise what stopped the assets that were asked for, but no other feature's failure."""
    needed = session.graph.upstream(asked, kept=())
    failures = [session.hierarchy_failure, session.refused_setting()]
    if error := next(filter(None, [*failures, *map(session.failures.get, needed)]), None):
        raise error


def ensure(
    home: Home, assets: Iterable[Asset], *names: str, changes: Mapping[str, Any] | None = None
) -> dict[str, Build]:
    """The published builds, after adding the named assets if they are missing or stale.

    `assets` are the feature's own, of which those that are kept follow the named ones. It never
    rebuilds the hierarchy, and needs no lock when there is nothing to do.
    """
    graph, given = Graph(assets), Changes.of(changes, home)
    if others := sorted(given.settings.keys() - FeatureSettings.model_fields):
        raise Refusal(f"`{others[0]}` shapes the words, so it is a setting for `run`.")
    builds = home.load(home.state().published)
    if any(graph[name].inputs for name in names):
        builds = home.published()
    freshness = Freshness(graph, home, home.settings().changed(given.settings))
    reasons = freshness.survey(builds)
    if any(reasons[name] for name in names):
        from diet2vec_assets.pipeline.session import open_session
        from diet2vec_assets.stages.assets import HIERARCHY

        needed = graph.upstream(names, kept=())
        _require([p for name in needed for p in graph[name].inputs if p not in graph], builds)
        with open_session(Graph([*HIERARCHY, *graph.values()]), home, given) as session:
            session.use_published_hierarchy()
            following = {*session.graph.downstream(session.plan(names))} & {*freshness.kept}
            materialize(session, [*names, *following])
        raise_failure(session, names)
        builds = home.load(home.state().published)
    _require(names, builds)
    return builds


def _require(names: Iterable[str], builds: Builds) -> None:
    if absent := [name for name in names if name not in builds]:
        raise Refusal(f"{absent[0]} is missing or out of date. Start with `diet2vec run`.")
