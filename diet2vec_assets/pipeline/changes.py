"""A caller's changes of settings, in the form in which a home remembers them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import FILE_SETTINGS, Settings
from diet2vec_assets.sources.frames import is_path, listed, stored_name, to_polars
from diet2vec_assets.store.home import Home


@dataclass(frozen=True)
class Changes:
    settings: dict[str, Any]
    frames: dict[Path, pl.DataFrame]  # those given in place of files, by the file that each becomes

    @classmethod
    def of(cls, given: Mapping[str, Any] | None, home: Home) -> "Changes":
        """Paths become absolute, or relative to the home if inside it, so that it can be moved."""
        changes = cls(dict(given or {}), {})
        for key in FILE_SETTINGS:
            tables = changes.settings.get(key)
            if tables is not None and not listed(tables):
                raise Refusal(f"The list of {key} is empty. Leave it out to keep the home's own.")
            if tables is not None and not (is_path(tables) and not tables):
                paths = sorted({changes._stored(table, home) for table in listed(tables)})
                changes.settings[key] = paths[0] if key != "paths" and len(paths) == 1 else paths
        Settings().changed(changes.settings)  # invalid settings should not even create the home
        return changes

    def _stored(self, table: Any, home: Home) -> str:
        if not is_path(table):
            frame = to_polars(table)
            self.frames[name := stored_name(frame)] = frame
            return str(name)
        path = Path(table).expanduser().resolve()
        if any(path.is_relative_to(folder.resolve()) for folder in home.own_folders()):
            cause = "Input cannot be in the home's builds, scratch or dagster folder. Move it out."
            raise Refusal(cause, str(table))
        return str(path.relative_to(home.path) if path.is_relative_to(home.path) else path)

    def store_frames(self, home: Home, scratch: Path) -> None:
        for name, frame in self.frames.items():
            frame.write_parquet(scratch / name.name)
            (scratch / name.name).replace(home.path / name)
