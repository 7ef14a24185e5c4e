"""Move queries on to the newest builds that were made from one another."""

from contextlib import suppress
from dataclasses import replace

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.stages.facts import CentroidFacts
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Builds
from diet2vec_assets.store.home import Home, State


def publish(graph: Graph, home: Home) -> None:
    """The hierarchy moves on only when every part that queries showed is there again."""
    state = home.state()
    if state.latest == state.published:
        return
    latest, before = home.load(state.latest), home.load(state.published)
    builds = graph.consistent(latest)
    if any(name not in builds for name in graph.hierarchy if name in state.published):
        # While a new hierarchy is half built, features can still join the published one.
        hierarchy = {name: before[name] for name in graph.hierarchy if name in before}
        still_asked = {name: build for name, build in before.items() if name in state.latest}
        builds = graph.consistent(still_asked | graph.consistent(latest | hierarchy))
    folders = {name: build.folder.name for name, build in builds.items()}
    if folders == state.published or not folders.keys() >= before.keys() & graph.hierarchy:
        return
    last_ids = {
        name: CentroidFacts.of(build).last_id
        for name, build in builds.items()
        if name.endswith("_centroids") and not build.report.skipped
    }
    retired = (
        {} if _drops_a_model_of_the_forgotten(graph, state, before, builds) else state.published
    )
    _copy_pages(graph, home, before, builds)
    last_ids = state.last_word_ids | last_ids
    home.save(replace(state, published=folders, retired=retired, last_word_ids=last_ids))


def _drops_a_model_of_the_forgotten(graph: Graph, state: State, old: Builds, new: Builds) -> bool:
    return any(
        old[name].made_with.trained_without < len(state.forgotten) and old[name] != new[name]
        for name in graph.hierarchy
        if name in old and graph[name].trained
    )


def _copy_pages(graph: Graph, home: Home, old: Builds, new: Builds) -> None:
    for name, asset in graph.items():
        if name in new and new[name] != old.get(name) and asset.page in new[name].attached:
            file = home.path / asset.page
            with suppress(Refusal):  # the user's own file has its place
                outputs.adopt(file, outputs.ATLAS, home.attached(asset.page))
                outputs.write_file(
                    file, outputs.ATLAS, (new[name].folder / asset.page).read_bytes()
                )
