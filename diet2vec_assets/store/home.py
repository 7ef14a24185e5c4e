"""A home folder: its builds, which of them are current, and the lock that guards them."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from diet2vec_assets.errors import Refusal
from diet2vec_assets.store.builds import MANIFEST, Build, digest
from diet2vec_assets.store.catalogue import CATALOGUE, create_views, replace_catalogue
from diet2vec_assets.store.database import connect

FORMAT = 1
OWNER_ONLY = 0o700


@dataclass(frozen=True)
class State:
    """Everything in a home that changes. Each set of builds maps an asset to a folder name."""

    format: int = FORMAT
    settings: dict[str, Any] = field(default_factory=dict)
    latest: dict[str, str] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)  # the last consistent `latest`
    retired: dict[str, str] = field(default_factory=dict)  # kept for notebooks that are still open
    last_word_ids: dict[str, int] = field(default_factory=dict)  # outlives the models
    salt: str = ""
    forgotten: list[str] = field(default_factory=list)  # salted hashes of user ids


class Busy(Refusal):
    """Another process is changing the home."""


class Home:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self.builds_folder = self.path / "builds"
        self.scratch_folder = self.path / "scratch"
        self.dagster_folder = self.path / "dagster"
        self._state_file = self.path / "state.json"
        self._catalogue_stamp = self.path / ".catalogue"

    def own_folders(self) -> list[Path]:
        return [self.builds_folder, self.scratch_folder, self.dagster_folder]

    def state(self) -> State:
        if not self._state_file.exists():
            return State()
        stored = json.loads(self._state_file.read_text("utf-8"))
        if stored["format"] > FORMAT:
            raise Refusal(
                f"This home has storage format {stored['format']}, and this diet2vec reads up to "
                f"format {FORMAT}. Upgrade diet2vec to open it."
            )
        return State(**stored)

    def save(self, state: State) -> None:
        """One atomic rename, after which the new state is the only one."""
        if state == State():
            self._state_file.unlink(missing_ok=True)
        elif state != self.state():
            draft = self.scratch_folder / self._state_file.name
            with draft.open("w", encoding="utf-8") as file:
                json.dump(asdict(state), file, indent=1)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._state_file)

    def load(self, folders: Mapping[str, str]) -> dict[str, Build]:
        found = {asset: self.builds_folder / name for asset, name in folders.items()}
        return {
            asset: Build.load(folder)
            for asset, folder in found.items()
            if (folder / MANIFEST).exists()
        }

    def take_in(self, build: Build) -> Build:
        """Move a finished draft among the builds."""
        name = f"{build.asset}-{digest(build.version, build.recipe, build.inputs, build.built_at)}"
        (build.folder / MANIFEST).write_text(build.manifest(), "utf-8")
        return replace(build, folder=build.folder.rename(self.builds_folder / name))

    @contextmanager
    def locked(self, patience: float = 2) -> Iterator[None]:
        """The right to change the home. The system releases it if the process dies."""
        self.state()  # a newer format is refused before anything is touched
        if self.path.exists() and not self.path.is_dir():
            raise Refusal("The home must be a folder.", str(self.path))
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            # The default outlasts a reader that is repairing the catalogue.
            lock.acquire(timeout=patience)
        except Timeout:
            raise Busy("Another run is using this home. Try again when it has ended.") from None
        try:
            self._claim_folders()
            yield
        finally:
            lock.release()

    def _claim_folders(self) -> None:
        """Make the folders that get cleaned, but never adopt someone else's."""
        claimed = self.path / ".diet2vec"
        if not claimed.exists() and not self._state_file.exists():
            for folder in (self.builds_folder, self.scratch_folder):
                if folder.exists():
                    raise Refusal("This folder is not diet2vec's. Use another --home.", str(folder))
            claimed.touch()
        for folder in (self.builds_folder, self.scratch_folder):
            folder.mkdir(OWNER_ONLY, exist_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder on the home's disk, for the holder of the lock."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch_folder))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def clean(self) -> None:
        """Remove the builds that no state names, and whatever a killed run left."""
        state = self.state()
        kept = {*state.latest.values(), *state.published.values(), *state.retired.values()}
        for path in [*self.builds_folder.iterdir(), *self.scratch_folder.iterdir()]:
            if path.is_file():
                path.unlink()
            elif path.name not in kept:
                shutil.rmtree(path)

    def _catalogue_is_current(self, state: State) -> bool:
        return not state.published or (
            (self.path / CATALOGUE).exists()
            and self._catalogue_stamp.exists()
            and self._catalogue_stamp.read_text() == digest(str(self.path), state.published)
        )

    def sync_catalogue(self) -> None:
        """Point the catalogue at the published builds. The caller holds the lock."""
        state = self.state()
        if not self._catalogue_is_current(state):
            builds = self.load(state.published)
            with self.scratch() as scratch:
                whole = {asset: build for asset, build in builds.items() if build.is_whole()}
                replace_catalogue(self.path, whole, scratch)
            self._catalogue_stamp.write_text(digest(str(self.path), state.published))

    def repair(self) -> None:
        """The catalogue's paths are absolute, so it needs rewriting when the home has moved."""
        if not self._catalogue_is_current(self.state()):
            # A run in progress repairs it on its own, and a read-only home can still be read.
            with suppress(Busy, PermissionError), self.locked():
                self.sync_catalogue()

    def published(self) -> dict[str, Build]:
        self.repair()
        builds = self.load(self.state().published)
        if not builds:
            raise Refusal(f"Nothing is built in {self.path} yet. Start with `diet2vec run`.")
        return builds

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """The published views, without opening the catalogue file."""
        builds = self.published()
        with tempfile.TemporaryDirectory() as spill, connect(Path(spill)) as connection:
            create_views(connection, builds)
            yield connection
