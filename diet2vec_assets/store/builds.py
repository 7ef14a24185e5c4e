"""A build is one materialization of one asset: an immutable folder with a manifest."""

import hashlib
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from diet2vec_assets.errors import Refusal
from diet2vec_assets.store import older
from diet2vec_assets.store.parquet import write_parquet

MANIFEST = "manifest.json"
MODEL = "model.npz"
ATTACHED = "files"  # among the facts in a manifest
VECTOR = "_v"  # a vector is stored as columns _v0, _v1 and so on, which is fastest
WHOLE = "all"  # the only shard of a table that is not split


def digest(*parts: Any) -> str:
    """A short fingerprint of arrays and JSON values."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(part.tobytes())
        else:
            total.update(json.dumps(part, sort_keys=True).encode())
    return total.hexdigest()[:16]


def content_digest(frame: pl.DataFrame) -> str:
    """A fingerprint of a frame that ignores the order of its rows."""
    return digest(frame.columns, len(frame), frame.hash_rows().sum())


@dataclass
class Check:
    passed: bool
    message: str
    place: str = ""  # for the terminal only, as in `Refusal`


@dataclass
class Report:
    """What a build says about itself. It reaches Dagster, so it holds no ids or diary rows."""

    figures: dict[str, int | float] = field(default_factory=dict)
    preview: list[dict[str, Any]] = field(default_factory=list)
    checks: dict[str, Check] = field(default_factory=dict)
    skipped: str = ""
    incomplete: bool = False  # a backfill left some months behind their files
    files: list[dict[str, Any]] = field(default_factory=list)  # not shown; see `diary_files`

    def headline(self) -> str:
        counts = [(name, value) for name, value in self.figures.items() if isinstance(value, int)]
        shown = [
            f"{value:,} {name.replace('_', ' ').removesuffix('s' if value == 1 else '')}"
            for name, value in counts
            if value
        ]
        return ", ".join(shown[:3]) or "done"


class Facts(BaseModel):
    """What a build tells the assets below it, beside its tables. Each asset has its own class."""

    @classmethod
    def of(cls, build: "Build") -> Self:
        return cls.model_validate(build.stored_facts)


class KeyFacts(Facts):
    """How a build's key columns are shown. They are all stored, and as text."""

    integer_keys: dict[str, bool] = {}  # for each, whether the input had it as integers
    unused_keys: list[str] = []


@dataclass(frozen=True)
class MadeWith:
    """All that shaped a build, but for its inputs. It is stale when any of this would differ."""

    revision: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    files: str = ""  # a fingerprint
    names: dict[str, dict[str, str]] = field(default_factory=dict)  # the user's, if it shows them
    forgotten: int = 0  # of an input: how many people it leaves out
    trained_without: int = 0  # of a model: how many people had been forgotten by then


@dataclass(frozen=True)
class Build:
    folder: Path
    asset: str
    version: str  # of the content; downstream builds record it
    shards: dict[str, dict[str, dict[str, Any]]]  # table -> shard -> digest and counts
    stored_facts: dict[str, Any]  # read them through a class of `Facts`
    report: Report
    built_at: str
    format: int
    made_with: MadeWith = field(default_factory=MadeWith)
    inputs: dict[str, str] = field(default_factory=dict)  # their versions

    @classmethod
    def load(cls, folder: Path) -> "Build":
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
        report = manifest.pop("report")
        report["checks"] = {name: Check(**check) for name, check in report["checks"].items()}
        made_with, facts = MadeWith(**manifest.pop("recipe")), manifest.pop("facts")
        return cls(
            folder, made_with=made_with, stored_facts=facts, report=Report(**report), **manifest
        )

    def manifest(self) -> str:
        stored = {key: value for key, value in asdict(self).items() if key != "folder"}
        stored["recipe"], stored["facts"] = stored.pop("made_with"), stored.pop("stored_facts")
        return json.dumps(stored)

    @property
    def attached(self) -> dict[str, str]:
        """The files that are not tables, each with its hash."""
        return dict(self.stored_facts.get(ATTACHED, {}))

    def path(self, table: str, shard: str = WHOLE) -> Path:
        return self.folder / table / f"{shard}.parquet"

    def paths(self, table: str) -> list[Path]:
        return [self.path(table, shard) for shard in self.shards[table]]

    def read(
        self, table: str, shard: str = WHOLE, columns: Sequence[str] | None = None
    ) -> pl.DataFrame:
        return older.scan(table, [self.path(table, shard)]).select(columns or pl.all()).collect()

    def scan(self, table: str, shards: Iterable[str] | None = None) -> pl.LazyFrame:
        names = self.shards[table] if shards is None else shards
        return older.scan(table, [self.path(table, shard) for shard in names])

    def tables(self) -> dict[str, pl.DataFrame]:
        return {table: self.scan(table).collect() for table in self.shards}

    def total(self, table: str, count: str = "rows") -> Any:
        return sum(record[count] for record in self.shards[table].values())

    def required(self, absence: str = "") -> "Build":
        """Itself or, if it was skipped, a refusal that says what is absent and why."""
        if self.report.skipped:
            raise Refusal(f"{absence} {self.report.skipped}".lstrip())
        return self

    def model(self) -> dict[str, Any]:
        with np.load(self.folder / MODEL, allow_pickle=False) as arrays:
            return dict(arrays)

    def is_whole(self) -> bool:
        files = [path for table in self.shards for path in self.paths(table)]
        files += [self.folder / name for name in self.attached]
        return all(path.exists() for path in files)


Builds = Mapping[str, Build]  # by asset


class Draft:
    """A build being written. Nothing reads it until the home takes it in."""

    def __init__(self, folder: Path, previous: Build | None) -> None:
        self.folder = folder
        self.previous = previous
        self.shards: dict[str, dict[str, dict[str, Any]]] = {}
        self.stored_facts: dict[str, Any] = {}
        self.reused: Counter[str] = Counter()  # rows, by table

    @classmethod
    def under(cls, parent: Path, previous: Build | None = None) -> "Draft":
        return cls(Path(tempfile.mkdtemp(dir=parent)), previous)

    def path(self, table: str, shard: str = WHOLE) -> Path:
        """Where a shard goes. An earlier try is removed: it may be a link into another build."""
        path = self.folder / table / f"{shard}.parquet"
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        return path

    def write(
        self,
        table: str,
        frame: pl.DataFrame,
        shard: str = WHOLE,
        made_from: str = "",
        **counts: Any,
    ) -> None:
        """Store one shard. `made_from` fingerprints its inputs, which spares hashing it."""
        write_parquet(frame, self.path(table, shard))
        record = {"digest": made_from or content_digest(frame), "rows": len(frame), **counts}
        self.shards.setdefault(table, {})[shard] = record

    def reuse(self, table: str, shard: str, made_from: str) -> bool:
        """Take a shard over from the previous build, if it was made from the same inputs."""
        if self.previous is None or self.earlier(table, shard).get("digest") != made_from:
            return False
        source = self.previous.path(table, shard)
        try:
            os.link(source, self.path(table, shard))
        except OSError:  # some file systems have no hard links
            shutil.copyfile(source, self.path(table, shard))
        self.shards.setdefault(table, {})[shard] = self.earlier(table, shard)
        self.reused[table] += self.earlier(table, shard)["rows"]
        return True

    def reuse_all(self) -> None:
        """Start as a copy of the previous build, which must have no attached file."""
        assert self.previous is not None
        self.stored_facts = dict(self.previous.stored_facts)
        for table, records in self.previous.shards.items():
            for shard, record in records.items():
                self.reuse(table, shard, record["digest"])

    def earlier(self, table: str, shard: str) -> dict[str, Any]:
        """The previous build's record of a shard, or an empty one."""
        return self.previous.shards.get(table, {}).get(shard, {}) if self.previous else {}

    def absorb(self, part: "Draft") -> None:
        """Add the shards that a worker wrote into the same folder."""
        for table, records in part.shards.items():
            self.shards.setdefault(table, {}).update(records)
        self.reused += part.reused

    def set_facts(self, facts: Facts) -> None:
        self.stored_facts |= facts.model_dump(mode="json", by_alias=True, exclude_unset=True)

    def attach(self, name: str, content: bytes) -> None:
        """Store a file that is not a table, such as a page. It is `build.folder / name`."""
        (self.folder / name).write_bytes(content)
        self.stored_facts.setdefault(ATTACHED, {})[name] = hashlib.sha256(content).hexdigest()[:16]

    def total(self, table: str, count: str = "rows") -> Any:
        return sum(record[count] for record in self.shards[table].values())

    def scan(self, table: str, shards: Iterable[str] | None = None) -> pl.LazyFrame:
        names = sorted(self.shards[table]) if shards is None else shards
        return pl.scan_parquet([self.folder / table / f"{n}.parquet" for n in names], glob=False)

    def save_model(self, arrays: Mapping[str, Any]) -> None:
        named: dict[str, Any] = {name: np.asarray(arrays[name]) for name in sorted(arrays)}
        np.savez(self.folder / MODEL, allow_pickle=False, **named)
        arrays_digest = digest(*(array.ravel() for array in named.values()))
        self.stored_facts.setdefault(ATTACHED, {})[MODEL] = arrays_digest

    def sorted_shards(self) -> dict[str, dict[str, dict[str, Any]]]:
        return {table: dict(sorted(self.shards[table].items())) for table in sorted(self.shards)}


def merged_key_types(declared: Iterable[Mapping[str, bool]]) -> dict[str, bool]:
    """For each key column, whether every table that has it stores integers."""
    merged: dict[str, bool] = {}
    for types in declared:
        for key, is_integer in types.items():
            merged[key] = merged.get(key, True) and is_integer
    return merged
