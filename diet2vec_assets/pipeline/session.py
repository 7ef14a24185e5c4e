"""One turn at changing a home. Dagster's steps build in it, and it publishes what they built."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.pipeline import publishing
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.freshness import FILES_CHANGED, RENAMED, UPGRADED, Freshness
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.asset import Context, Mapper
from diet2vec_assets.stages.other_data import is_other_data
from diet2vec_assets.stages.runner import run_asset
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.home import Home
from diet2vec_assets.threads import in_threads

if TYPE_CHECKING:  # the readers are slow to import, and an idle run needs none
    from diet2vec_assets.sources.inventory import Inventory

OTHER_DATA = "this is other data, which gets new words"


class Session:
    """Made by `open_session`, which holds the home's lock."""

    def __init__(self, freshness: Freshness, scratch: Path, mapper: Mapper) -> None:
        self.freshness, self.graph, self.home = freshness, freshness.graph, freshness.home
        self.scratch, self.start = scratch, self.home.state()
        self.builds = self.home.load(self.start.latest)
        self.context = Context(
            freshness.settings,
            self.home.path,
            cache(self._take_inventory),
            self.home.load(self.start.published),
            self.start.last_word_ids,
            forgotten=self.home.forgotten(),
            mapper=mapper,
        )
        self.forced: set[str] = set()  # to be built even if they are fresh
        self.settled: set[str] = set()  # to be used as they are, even if they are stale
        self.failures: dict[str, Exception] = {}
        self.seconds: dict[str, float] = {}  # of the assets that were computed
        self.inventory: Inventory | None = None  # once the user's files have been looked at
        self.after_publishing = ExitStack()

    def _take_inventory(self) -> "Inventory":
        from diet2vec_assets.sources.demo.generate import fill
        from diet2vec_assets.sources.inventory import take_inventory

        settings = self.context.settings
        if not settings.paths:
            fill(self.scratch / "demo")
            return take_inventory([self.scratch / "demo"], Settings())
        paths = [self.home.path / path for path in settings.paths]
        self.inventory = take_inventory(paths, settings, self.home.own_folders())
        return self.inventory

    def use_published_hierarchy(self) -> None:
        features = {name: b for name, b in self.builds.items() if name not in self.graph.hierarchy}
        self.builds = {**self.context.published, **features}
        self.settled.update(self.graph.hierarchy)

    def reload_months(self, first: str, last: str) -> None:
        """Limit the next load of entries to these months. A first load takes in every month."""
        if self.freshness.why_stale("entries", self.builds) in ("", FILES_CHANGED):
            self.context = replace(self.context, months=(first, last))
        self.forced.add("entries")

    def retrain(self, wanted: Iterable[str]) -> None:
        """Train these models again, and those that these assets use on their own level."""
        for asset in map(self.graph.__getitem__, wanted):
            own = [name for name in asset.inputs if self.graph[name].group == asset.group]
            names = [asset.name] if asset.trained else own
            self.forced.update(name for name in names if self.graph[name].trained)

    @property
    def hierarchy_failure(self) -> Exception | None:
        return next((e for n, e in self.failures.items() if n in self.graph.hierarchy), None)

    def plan(self, wanted: Collection[str]) -> list[str]:
        """What must be materialized for these assets to be fresh, stale inputs included."""
        graph, why_stale = self.graph, self.freshness.why_stale
        inputs = [name for name in graph.hierarchy if graph[name].reads_input]
        # The files are read again only when that is asked for.
        unasked = [name for name in inputs if name not in wanted and name not in self.settled]
        left = self.settled | {n for n in unasked if why_stale(n, self.builds) == FILES_CHANGED}
        left |= {*graph.downstream(self.failures, optional=False)}
        needed = [name for name in graph.upstream(wanted, self.freshness.kept) if name not in left]
        reasons = self.freshness.survey(self.builds, left) | dict.fromkeys(self.forced, "forced")
        due = [name for name in needed if reasons[name]]
        if not due or self.hierarchy_failure:
            return []
        # A frozen model is selected with the data above it, which may turn out to be other data.
        loaded = [n for n in inputs if self.builds.get(n) != self.context.published.get(n)]
        changing = graph.downstream([*loaded, *(n for n in due if reasons[n] != RENAMED)])
        return [n for n in needed if n in due or (n in changing and n not in loaded)]

    def build(self, name: str) -> Build:
        """One asset, from its inputs as they are. If it is fresh, its build stays."""
        try:
            if name not in self.settled:
                if reason := self._why_build(name):
                    self._compute(name, reason)
                self.settled.add(name)
        except Exception as error:
            self.failures[name] = error
            raise
        return self.builds[name]

    def _why_build(self, name: str) -> str:
        """Also tells the user of a training that they did not ask for."""
        reason, published = self.freshness.why_stale(name, self.builds), self.context.published
        if self.graph[name].trained and name in published and not published[name].report.skipped:
            if self._is_other_data and (reason or self.builds[name] == published[name]):
                reason = OTHER_DATA
            elif reason and published[name].made_with.revision != self.graph[name].revision:
                reason = UPGRADED
            if reason in (OTHER_DATA, UPGRADED):
                log.info("%s: training again, because %s", name, reason)
        return "forced" if name in self.forced else reason

    @cached_property
    def _is_other_data(self) -> bool:
        """Asked only for a model, by when the entries and foods are built."""
        return is_other_data(self.context.published, self.builds)

    def _context_for(self, name: str) -> Context:
        """Other data's ids say nothing of who was in which word, so it is not shown those."""
        if not (self.graph[name].trained and self._is_other_data):
            return self.context
        words = [f"{level}_words" for level in LEVELS]
        shown = {asset: b for asset, b in self.context.published.items() if asset not in words}
        return replace(self.context, published=shown)

    def _compute(self, name: str, reason: str) -> None:
        only_relabel = reason == RENAMED and self.graph[name].relabel is not None
        started, builds = time.monotonic(), self.graph.usable(name, self.builds)
        made_with, previous = self.freshness.made_with(name, builds), self.builds.get(name)
        if previous and (
            previous.report.skipped
            or not previous.is_whole()
            or previous.made_with.revision != made_with.revision
        ):
            previous = None
        context = self._context_for(name)
        build = run_asset(
            self.graph[name], context, builds, self.scratch, previous, only_relabel=only_relabel
        )
        build = replace(build, made_with=made_with, inputs=self.graph.input_versions(name, builds))
        self.seconds[name] = time.monotonic() - started
        if previous is None or _identity(build) != _identity(previous):
            self.keep(build)
        if not build.report.skipped:
            headline = "relabelled" if only_relabel else build.report.headline()
            log.info("%s: %s (%.1f s)", name, headline, self.seconds[name])

    def keep(self, build: Build) -> None:
        """Store a build as its asset's latest, so that a killed run resumes from it."""
        self.builds[build.asset] = build = self.home.take_in(build)
        state = self.home.state()
        latest = state.latest | {build.asset: build.folder.name}
        self.home.save(replace(state, latest=latest, settings=self.context.settings.model_dump()))

    def _new_feature_settings(self) -> set[str]:
        before, now = Settings().changed(self.start.settings), self.context.settings
        of_hierarchy = {key for name in self.graph.hierarchy for key in self.graph[name].settings}
        return {key for key, value in now if value != getattr(before, key)} - of_hierarchy

    def refused_setting(self) -> Refusal | None:
        """The refusal of a feature that was given a new setting, which is then the likely cause."""
        for name, error in self.failures.items():
            if isinstance(error, Refusal) and self._new_feature_settings() & {
                *self.graph[name].settings
            }:
                return error
        return None

    def publish(self) -> None:
        """If a feature refused, the features' new settings are undone, with what they shaped."""
        state, settings = self.home.state(), self.context.settings
        if self.refused_setting():
            new, undone = self._new_feature_settings(), set[str]()
            for name in filter(self.builds.__contains__, self.graph.features):
                if new & {*self.graph[name].settings} or undone & {*self.builds[name].inputs}:
                    undone.add(name)
            old = Settings().changed(self.start.settings).model_dump(include=new)
            done = {name: folder for name, folder in state.latest.items() if name not in undone}
            state, settings = replace(state, latest=self.start.latest | done), settings.changed(old)
        self.home.save(replace(state, settings=settings.model_dump()))
        publishing.publish(self.graph, self.home)


def _identity(build: Build) -> tuple[object, ...]:
    return build.version, build.made_with, build.inputs, build.report.incomplete


@contextmanager
def open_session(
    graph: Graph,
    home: Home,
    changes: Changes | None = None,
    *,
    patience: float = 2,
    mapper: Mapper = in_threads,
) -> Iterator[Session]:
    """Lock a home. It keeps what is done however the session ends, unless by a refusal."""
    changes = changes or Changes({}, {})
    with home.locked(patience):
        freshness = Freshness(graph, home, home.settings().changed(changes.settings))
        home.check_catalogue()
        publishing.publish(graph, home)  # what a killed run had finished
        home.clean()
        with home.scratch() as scratch:
            changes.store_frames(home, scratch)
            session = Session(freshness, scratch, mapper)
            with session.after_publishing:
                refused = False
                try:
                    yield session
                except Refusal:
                    refused = True
                    raise
                finally:
                    if refused or isinstance(session.hierarchy_failure, Refusal):
                        home.save(session.start)
                    else:
                        session.publish()
                    home.sync_catalogue()
                    home.clean()
