"""Find the files under a user's paths, and tell when they change."""

import filecmp
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import EXPORT_MARKER
from diet2vec_assets.store.builds import digest

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")


def find_files(paths: Iterable[Path], skip: Collection[Path] = ()) -> list[Path]:
    """Every file named, and every table-like file in the folders named, bar those in `skip`."""
    found: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise Refusal("There is no such file or folder.", str(path))
        found.update(_walk(path.resolve(), {*skip}) if path.is_dir() else [path.resolve()])
    return sorted(found)


def _walk(folder: Path, skip: set[Path]) -> Iterator[Path]:
    skip.add(folder)  # a link back up the tree must not loop
    for path in folder.iterdir():
        if path.name.startswith((".", "~$", "__MACOSX")) or path.resolve() in skip:
            continue
        if path.is_dir() and not (path / EXPORT_MARKER).exists():
            yield from _walk(path.resolve(), skip)
        elif path.is_file() and path.suffix.lower() in SUFFIXES:
            yield path


def fingerprint(paths: Iterable[Path], skip: Collection[Path] = ()) -> str:
    """Changes whenever a file does, without reading it."""
    try:
        stats = {str(file): file.stat() for file in find_files(paths, skip)}
    except (Refusal, FileNotFoundError):
        return "missing"
    return digest([(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()])


def without_copies(files: Iterable[Path]) -> list[Path]:
    """The same file given twice, under any name, is still one file."""
    by_size: dict[int, list[Path]] = defaultdict(list)
    for file in files:
        alike = by_size[file.stat().st_size]
        if not any(filecmp.cmp(file, other, shallow=False) for other in alike):
            alike.append(file)
    return sorted(file for alike in by_size.values() for file in alike)
