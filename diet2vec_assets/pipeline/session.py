"""One turn at changing a home: build assets, then publish those that belong together."""

import logging
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.pipeline.freshness import (
    FILES_CHANGED,
    Freshness,
    consistent,
    depends_on,
    usable,
)
from diet2vec_assets.pipeline.graph import CORE, STAGES, required
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.other_data import is_other_data
from diet2vec_assets.stages.runner import run_stage
from diet2vec_assets.stages.stage import Context, Mapper
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.store.home import Home
from diet2vec_assets.threads import in_threads

if TYPE_CHECKING:
    from diet2vec_assets.sources.inventory import Inventory

OTHER_DATA = "this is other data, which gets new words"
UPGRADED = "diet2vec was upgraded"
# In a model's recipe: how many people had been forgotten when it was trained.
TRAINED_WITHOUT = "trained_without"

log = logging.getLogger("diet2vec")


def remembered_settings(home: Home) -> Settings:
    return Settings().changed(home.state().settings)


def _with_stored_paths(changes: Mapping[str, Any] | None, home: Home) -> dict[str, Any]:
    """Paths become absolute, or relative to the home if inside it, so that it can be moved."""

    def stored(text: str | os.PathLike[str]) -> str:
        path = Path(text).expanduser().resolve()
        if any(path.is_relative_to(folder.resolve()) for folder in home.own_folders()):
            cause = "Input cannot be in the home's builds, scratch or dagster folder. Move it out."
            raise Refusal(cause, str(text))
        return str(path.relative_to(home.path) if path.is_relative_to(home.path) else path)

    changes = dict(changes or {})
    for key in {key for stage in STAGES.values() for key in stage.files if changes.get(key)}:
        value = changes[key]
        is_one = isinstance(value, str | os.PathLike)
        changes[key] = stored(value) if is_one else sorted({*map(stored, value)})
    return changes


class Session:
    """Made by `open_session`, which holds the home's lock."""

    def __init__(self, home: Home, settings: Settings, scratch: Path, mapper: Mapper) -> None:
        state = home.state()
        self.home, self.scratch = home, scratch
        self.builds = home.load(state.latest)
        self.freshness = Freshness(home, settings)
        self.context = Context(
            settings,
            home.path,
            cache(self._take_inventory),
            home.load(state.published),
            state.last_word_ids,
            forgotten=Forgotten(state.salt, tuple(state.forgotten)),
            mapper=mapper,
        )
        self.only_stale = True  # else Dagster's selected assets are computed again regardless
        self.retrain = False
        self.forced: set[str] = set()  # built once even if they are fresh
        self.pinned: Collection[str] = ()  # used as they are, even if they are stale
        self.on_built: Callable[[Build, Build | None], None] = lambda build, previous: None
        self.seconds: dict[str, float] = {}
        self.inventory: Inventory | None = None  # once the user's files have been looked at
        self.error: Exception | None = None

    def _take_inventory(self) -> "Inventory":
        from diet2vec_assets.sources.demo.generate import fill
        from diet2vec_assets.sources.inventory import take_inventory

        settings = self.context.settings
        paths = [self.home.path / path for path in settings.paths]
        if not paths:
            paths = [self.scratch / "demo"]
            fill(paths[0])
            return take_inventory(paths, Settings())
        self.inventory = take_inventory(paths, settings, self.home.own_folders())
        return self.inventory

    def reload_months(self, first: str, last: str) -> None:
        """Limit the next load of entries to these months. A first load takes in every month."""
        if self.freshness.why_stale("entries", self.builds) in ("", FILES_CHANGED):
            self.context = replace(self.context, months=(first, last))
        self.forced.add("entries")

    def build(self, name: str) -> Build:
        """Bring an asset up to date, and before it whichever of its inputs it cannot use."""
        try:
            self._update(name, set(), asked=True)
        except Exception as error:
            self.error = error
            raise
        return self.builds[name]

    def _update(self, name: str, seen: set[str], *, asked: bool) -> None:
        if name in seen or name in self.pinned:
            return
        seen.add(name)
        for parent in required(name):
            self._update(parent, seen, asked=False)
        reason = self.freshness.why_stale(name, self.builds)
        if STAGES[name].trained and name not in self.seconds:
            reason = self._why_train_again(name, reason)
        # The diary is read again only when that is asked for.
        may_wait = reason == FILES_CHANGED and name in CORE and not asked
        if name in self.forced or (reason and not may_wait):
            self.forced.discard(name)
            self._materialize(name)

    @cached_property
    def _is_other_data(self) -> bool:
        """Asked only for a model, by when the entries and foods are built."""
        return is_other_data(self.context.published, self.builds)

    def _why_train_again(self, name: str, reason: str) -> str:
        """Also logs it where the user did not ask for it."""
        published = self.context.published
        if name not in published or published[name].report.skipped:
            return reason
        if self._is_other_data and (reason or self.builds[name] == published[name]):
            reason = OTHER_DATA
        elif reason and published[name].recipe["revision"] != STAGES[name].revision:
            reason = UPGRADED
        if reason in (OTHER_DATA, UPGRADED):
            log.info("%s: training again, because %s", name, reason)
        return reason

    def _context_for(self, name: str) -> Context:
        """Other data's ids say nothing of who was in which word, so it is not shown those."""
        if not (STAGES[name].trained and self._is_other_data):
            return self.context
        words = [f"{level}_words" for level in LEVELS]
        shown = {asset: b for asset, b in self.context.published.items() if asset not in words}
        return replace(self.context, published=shown)

    def _materialize(self, name: str) -> None:
        started, builds = time.monotonic(), usable(name, self.builds)
        recipe, previous = self.freshness.recipe(name), self.builds.get(name)
        if STAGES[name].trained:
            recipe[TRAINED_WITHOUT] = len(self.context.forgotten.hashes)
        if previous and (
            previous.report.skipped
            or not previous.is_whole()
            or previous.recipe["revision"] != recipe["revision"]
        ):
            previous = None
        build = run_stage(
            STAGES[name],
            self._context_for(name),
            builds,
            self.scratch,
            previous=previous,
            recipe=recipe,
            depends_on=depends_on(name, builds),
        )
        self.seconds[name] = time.monotonic() - started
        if previous is None or _identity(build) != _identity(previous):
            self.keep(build)
        if not build.report.skipped:
            log.info("%s: %s (%.1f s)", name, build.report.headline(), self.seconds[name])
        self.on_built(build, previous)

    def keep(self, build: Build) -> None:
        """Store a build as its asset's latest, so that a killed run resumes from it."""
        self.builds[build.asset] = build = self.home.take_in(build)
        state = self.home.state()
        latest = state.latest | {build.asset: build.folder.name}
        self.home.save(replace(state, latest=latest, settings=self.context.settings.model_dump()))

    def publish(self) -> None:
        """Queries move on only when every level that they showed is there again."""
        state = self.home.state()
        whole = {name: build.folder.name for name, build in consistent(self.builds).items()}
        complete = all(name in whole for name in CORE if name in state.published)
        if complete and whole != state.published:
            facts = {name: self.builds[name].facts for name in whole}
            ids = {name: facts[name]["last_id"] for name in whole if "last_id" in facts[name]}
            state = replace(state, last_word_ids=state.last_word_ids | ids)
            retired = {} if self._replaces_a_model_of_the_forgotten(whole) else state.published
            self.home.save(replace(state, published=whole, retired=retired))

    def _replaces_a_model_of_the_forgotten(self, folders: Mapping[str, str]) -> bool:
        return any(
            build.recipe.get(TRAINED_WITHOUT, 0) < len(self.context.forgotten.hashes)
            for name, build in self.context.published.items()
            if name in CORE and STAGES[name].trained and folders.get(name) != build.folder.name
        )


def _identity(build: Build) -> tuple[Any, ...]:
    return build.version, build.recipe, build.inputs, build.report.incomplete


@contextmanager
def open_session(
    home: Home,
    changes: Mapping[str, Any] | None = None,
    *,
    patience: float = 2,
    mapper: Mapper = in_threads,
) -> Iterator[Session]:
    """Lock a home. After a refusal it is as it was; after any other end, it keeps what is done."""
    changes = _with_stored_paths(changes, home)
    Settings().changed(changes)  # invalid settings should not even create the home
    with home.locked(patience):
        start = home.state()
        settings = remembered_settings(home).changed(changes)
        home.check_catalogue()
        home.clean()
        with home.scratch() as scratch:
            session = Session(home, settings, scratch, mapper)
            try:
                yield session
            except Refusal as refusal:
                session.error = refusal
                raise
            finally:
                if isinstance(session.error, Refusal):
                    home.save(start)
                else:
                    home.save(replace(home.state(), settings=settings.model_dump()))
                    session.publish()
                home.sync_catalogue()
                home.clean()


def ensure(home: Home, *names: str, changes: Mapping[str, Any] | None = None) -> dict[str, Build]:
    """The published builds, after adding these assets to them if they are missing or stale.

    It never rebuilds the hierarchy, and needs no lock when there is nothing to do.
    """
    needs_hierarchy = any(STAGES[name].inputs for name in names)
    builds = home.published() if needs_hierarchy else home.load(home.state().published)
    if needs_hierarchy and not builds.keys() & {*CORE}:
        raise Refusal(f"Nothing is built in {home.path} yet. Start with `diet2vec run`.")
    settings = remembered_settings(home).changed(_with_stored_paths(changes, home))
    reasons = Freshness(home, settings).survey(builds, taken_as_fresh=CORE)
    if any(reasons[name] for name in names):
        with open_session(home, changes) as session:
            session.builds, session.pinned = dict(session.context.published), CORE
            _require(CORE if needs_hierarchy else (), session.builds)
            for name in names:
                session.build(name)
        builds = home.published()
    _require(names, builds)
    return builds


def _require(names: Iterable[str], builds: Mapping[str, Build]) -> None:
    if absent := [name for name in names if name not in builds]:
        raise Refusal(f"{absent[0]} is missing or out of date. Start with `diet2vec run`.")
