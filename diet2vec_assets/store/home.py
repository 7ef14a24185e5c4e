"""A home folder: its builds, which of them are current, and the lock that guards them."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

from filelock import FileLock, Timeout

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.store import names
from diet2vec_assets.store.builds import MANIFEST, Build, Builds, digest
from diet2vec_assets.store.catalogue import create_views, has_users_work, replace_catalogue
from diet2vec_assets.store.database import Connection, connect
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.store.outputs import OWNER_ONLY_FILE, OWNER_ONLY_FOLDER

HomePath: TypeAlias = str | os.PathLike[str] | None

FORMAT = 1
# Cleaning removes only what has a name that diet2vec gives.
BUILD_NAME = re.compile(r"\w+-[0-9a-f]{16}")
SCRATCH_NAME = re.compile(r"tmp[a-z0-9_]{8}")


@dataclass(frozen=True)
class State:
    """Everything in a home that changes. Each set of builds maps an asset to a folder name."""

    format: int = FORMAT
    settings: dict[str, Any] = field(default_factory=dict)
    latest: dict[str, str] = field(default_factory=dict)  # a feature that is here is kept fresh
    published: dict[str, str] = field(default_factory=dict)  # the last consistent `latest`
    retired: dict[str, str] = field(default_factory=dict)  # kept for notebooks that are still open
    last_word_ids: dict[str, int] = field(default_factory=dict)  # outlives the models
    salt: str = ""
    forgotten: list[str] = field(default_factory=list)  # salted hashes of user ids


class Busy(Refusal):
    """Another process is changing the home."""


class Home:
    def __init__(self, path: HomePath = None) -> None:
        self.path = Path(names.default_home() if path is None else path).expanduser().resolve()
        self.builds_folder = self.path / names.BUILDS
        self.scratch_folder = self.path / names.SCRATCH
        self.dagster_folder = self.path / names.DAGSTER
        self.run_history = self.dagster_folder / "history" / "runs.db"
        self._state_file = self.path / names.STATE
        self._catalogue_stamp = self.path / names.CATALOGUE_STAMP

    def own_folders(self) -> list[Path]:
        return [self.builds_folder, self.scratch_folder, self.dagster_folder]

    def inputs(self) -> list[Path]:
        """The `paths`, and any other setting that names a file, such as a table of food groups."""
        settings = self.state().settings
        named = (self.path / value for value in settings.values() if isinstance(value, str))
        paths = [
            *(self.path / p for p in settings.get("paths", [])),
            *filter(os.path.isfile, named),
        ]
        return [path for path in paths if not names.is_frame(path)]

    def settings(self) -> Settings:
        return Settings().changed(self.state().settings)

    def forgotten(self) -> Forgotten:
        state = self.state()
        return Forgotten(state.salt, tuple(state.forgotten))

    def state(self) -> State:
        if not os.path.lexists(self._state_file):
            return State()
        try:
            stored = json.loads(self._state_file.read_text("utf-8"))
            if stored["format"] > FORMAT:
                raise Refusal(
                    f"This home has storage format {stored['format']}, and this diet2vec reads up "
                    f"to format {FORMAT}. Upgrade diet2vec to open it."
                )
            state, blank = State(**stored), asdict(State())
            if "latest" not in stored or any(type(stored[k]) is not type(blank[k]) for k in stored):
                raise TypeError
        except (ValueError, TypeError, KeyError, FileNotFoundError, IsADirectoryError):
            raise Refusal(
                "This file is damaged, or is not diet2vec's. Restore it, or use another home. "
                "A new home does not know whom this one has forgotten.",
                str(self._state_file),
            ) from None
        return state

    def save(self, state: State) -> None:
        """One atomic rename, after which the new state is the only one."""
        if state == State():
            self._state_file.unlink(missing_ok=True)
        elif state != self.state():
            self._replace(self._state_file, json.dumps(asdict(state), indent=1))

    def _replace(self, path: Path, text: str) -> None:
        with self.scratch() as scratch:
            draft = scratch / path.name
            draft.touch(OWNER_ONLY_FILE)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)

    def load(self, folders: Mapping[str, str]) -> dict[str, Build]:
        found = {asset: self.builds_folder / name for asset, name in folders.items()}
        return {asset: Build.load(at) for asset, at in found.items() if (at / MANIFEST).exists()}

    def attached(self, name: str) -> set[str]:
        """The hashes of the files with this name in the stored builds."""
        state = self.state()
        sets = (self.load(folders) for folders in (state.latest, state.published, state.retired))
        files = (build.attached for builds in sets for build in builds.values())
        return {hashes[name] for hashes in files if name in hashes}

    def take_in(self, build: Build) -> Build:
        """Move a finished draft among the builds."""
        name = f"{build.asset}-{digest(build.version, build.inputs, build.built_at)}"
        (build.folder / MANIFEST).write_text(build.manifest(), "utf-8")
        return replace(build, folder=build.folder.rename(self.builds_folder / name))

    @contextmanager
    def locked(self, patience: float = 2) -> Iterator[None]:
        """The right to change the home. The system releases it if the process dies."""
        self.claim()
        lock = FileLock(self.path / names.LOCK)
        try:
            # The default outlasts a reader that is repairing the catalogue.
            lock.acquire(timeout=patience)
        except Timeout:
            raise Busy("Another run is using this home. Try again when it has ended.") from None
        try:
            yield
        finally:
            lock.release()

    def claim(self) -> None:
        """Make the home, but never adopt what someone else keeps under one of its names."""
        if self.path.exists() and not self.path.is_dir():
            raise Refusal("The home must be a folder.", str(self.path))
        # Listed before the marker is looked for, since another first run makes that first.
        present = [self.path / n for n in names.OWN_NAMES if os.path.lexists(self.path / n)]
        marker = self.path / names.HOME_MARKER
        is_home = self.state() != State() or _is_empty_file(marker)
        for path in present:
            if not _is_ours(path, is_home):
                raise Refusal("This is not diet2vec's. Move it, or use another home.", str(path))
        if not is_home:
            self.check_path()
        self.path.mkdir(parents=True, exist_ok=True)
        if marker not in present:
            marker.touch()
        for folder in (self.builds_folder, self.scratch_folder):
            folder.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)

    def check_path(self) -> None:
        """Dagster puts the path, unquoted, in the URL of its SQLite databases."""
        if "?" in str(self.path) or unquote(str(self.path)) != str(self.path):
            raise Refusal(
                "Dagster cannot keep its history under a path with a ? or an escape such as %20. "
                "Rename the folder, or use another home.",
                str(self.path),
            )

    def check_catalogue(self) -> None:
        """Refuse now what `sync_catalogue` would refuse after a run. The caller holds the lock."""
        with self.scratch() as scratch:
            has_users_work(self.path, scratch)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder on the home's disk, for the holder of the lock."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch_folder))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def clean(self) -> None:
        """Remove the builds and frames that the state lacks, and whatever a killed run left."""
        state = self.state()
        kept = {*state.latest.values(), *state.published.values(), *state.retired.values()}
        for folder, name in ((self.builds_folder, BUILD_NAME), (self.scratch_folder, SCRATCH_NAME)):
            for path in folder.iterdir():
                is_ours = name.fullmatch(path.name) and path.is_dir() and not path.is_symlink()
                if is_ours and path.name not in kept:
                    shutil.rmtree(path)
        # A diary's frames may hold someone who was forgotten, so then they are read and not kept.
        in_use = json.dumps(state.settings | ({"paths": []} if state.forgotten else {}))
        for frame in filter(names.is_frame, self.builds_folder.iterdir()):
            if frame.name not in in_use:
                frame.unlink()

    def _stamp(self, state: State) -> str:
        return digest(str(self.path), state.published)

    def _catalogue_is_current(self, state: State) -> bool:
        return not state.published or (
            (self.path / names.CATALOGUE).exists()
            and self._catalogue_stamp.is_file()
            and self._catalogue_stamp.read_bytes() == self._stamp(state).encode()
        )

    def sync_catalogue(self) -> None:
        """Point the catalogue at the published builds. The caller holds the lock."""
        state = self.state()
        if not self._catalogue_is_current(state):
            builds = self.load(state.published)
            with self.scratch() as scratch:
                whole = {asset: build for asset, build in builds.items() if build.is_whole()}
                replace_catalogue(self.path, whole, scratch)
            self._replace(self._catalogue_stamp, self._stamp(state))

    def repair(self) -> None:
        """The catalogue's paths are absolute, so it needs rewriting when the home has moved."""
        if not self._catalogue_is_current(self.state()):
            # A run in progress repairs it on its own, and commands can read without it.
            with suppress(Refusal, PermissionError), self.locked():
                self.sync_catalogue()

    def published(self) -> dict[str, Build]:
        self.repair()
        builds = self.load(self.state().published)
        if "foods" not in builds:
            raise Refusal(f"Nothing is built in {self.path} yet. Start with `diet2vec run`.")
        return builds

    @contextmanager
    def connect(self, builds: Builds | None = None) -> Iterator[Connection]:
        """The published views, without opening the catalogue file."""
        builds = builds or self.published()
        with tempfile.TemporaryDirectory() as spill, connect(Path(spill)) as connection:
            create_views(connection, builds)
            yield connection


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and not path.stat().st_size


def _is_ours(path: Path, in_a_home: bool) -> bool:
    match path.name:
        case names.DAGSTER:  # its owner may have changed the settings, but telemetry stays off
            file = path / "dagster.yaml"
            settings = file.read_bytes() if file.is_file() else b""
            is_quiet = re.search(rb"telemetry:\s+enabled: false", settings)
            return b"could quote a diary" in settings or (in_a_home and bool(is_quiet))
        case names.LOCK:
            return in_a_home or _is_empty_file(path)
        case names.CATALOGUE_STAMP:
            is_stamp = path.is_file() and re.fullmatch(rb"([0-9a-f]{16})?", path.read_bytes())
            return in_a_home and bool(is_stamp)
    return in_a_home
