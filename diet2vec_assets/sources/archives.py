"""A file's bytes, whether it is on disk, gzipped or inside a zip. Nothing is unpacked to disk."""

import gzip
import hashlib
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.paths import TABLE_SUFFIXES, is_hidden

# Real tables pack about 10 to 1, and FoodData Central's largest download is under 4 GB unpacked.
MAX_UNPACKED_BYTES = 32 << 30
MAX_PACKING_RATIO = 200
ANY_RATIO_BYTES = 64 << 20
MAX_MEMBERS = 100_000


@dataclass(frozen=True)
class File:
    path: Path
    size: int
    member: str = ""  # its name inside the zip at `path`
    root: Path | None = None  # the folder that the user gave, if it was found in one

    @classmethod
    def at(cls, path: Path, root: Path | None = None) -> "File":
        return cls(path, path.stat().st_size, root=root)

    @property
    def location(self) -> Path:
        """Its path, with a zip taken for a folder."""
        return self.path / self.member.lstrip("/")

    @property
    def inside(self) -> Path:
        """Its location under the folder that the user gave."""
        return self.location.relative_to(self.root or self.path.parent)

    @property
    def name(self) -> str:
        return str(self.location)

    @property
    def suffix(self) -> str:
        return self.location.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[Any]:
        try:
            if self.member:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as stream:
                    yield stream
            else:
                with _Gunzip(self.path) if self.suffix == ".gz" else self.path.open("rb") as stream:
                    yield stream
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError):
            raise Refusal("The archive is damaged or cut short.", self.name) from None

    def whole(self) -> Path | bytes:
        """For the libraries that must seek."""
        if not self.member:
            return self.path
        with self.open() as stream:
            return bytes(stream.read())


class _Gunzip(gzip.GzipFile):
    """A gzip file does not say how large it is, so it is measured as it is read."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        check_unpacked_size(Path(self.name), self.tell())
        return data


def check_unpacked_size(path: Path, size: int, most: int = MAX_UNPACKED_BYTES) -> None:
    if size > min(most, max(ANY_RATIO_BYTES, MAX_PACKING_RATIO * path.stat().st_size)):
        raise Refusal(
            f"The file unpacks to more than the limit of {most >> 30} GB, or of "
            f"{MAX_PACKING_RATIO} times its own size.",
            str(path),
        )


def members(file: File) -> list[File]:
    """The tables in a zip, or else the file itself."""
    if file.suffix != ".zip":
        return [file]
    try:
        with zipfile.ZipFile(file.path) as archive:
            listed = archive.infolist()
    except zipfile.BadZipFile:
        raise Refusal("The file is damaged, or is not a zip.", file.name) from None
    if len(listed) > MAX_MEMBERS:
        raise Refusal(f"The zip holds more than the limit of {MAX_MEMBERS:,} files.", file.name)
    tables = [
        entry
        for entry in listed
        if (name := PurePosixPath(entry.filename)).suffix.lower() in TABLE_SUFFIXES
        and not any(map(is_hidden, name.parts))
    ]
    check_unpacked_size(file.path, sum(entry.file_size for entry in tables))
    if any(entry.flag_bits & 1 for entry in tables):
        raise Refusal("The zip has a password. Unpack it first.", file.name)
    found = {entry.filename: entry.file_size for entry in tables}
    return [replace(file, member=name, size=found[name]) for name in sorted(found)]


def copies(files: Iterable[File]) -> dict[File, File]:
    """The files that repeat another's bytes, each with its original: the shortest name."""
    by_size: dict[int, list[File]] = defaultdict(list)
    for file in sorted(files, key=lambda file: (len(file.name), file.name)):
        by_size[file.size].append(file)
    originals: dict[bytes, File] = {}
    alike = [file for group in by_size.values() if len(group) > 1 for file in group]
    found = {file: originals.setdefault(_digest(file), file) for file in alike}
    return {file: original for file, original in found.items() if original != file}


def _digest(file: File) -> bytes:
    with file.open() as stream:
        return hashlib.file_digest(stream, "sha256").digest()
