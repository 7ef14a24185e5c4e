"""Find the files under a user's paths, and tell when they change."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.store.builds import digest
from diet2vec_assets.store.names import is_frame
from diet2vec_assets.store.outputs import written_files

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".xpt")
SUFFIXES = (*TABLE_SUFFIXES, ".zip", ".csv.gz", ".tsv.gz")


def is_hidden(name: str) -> bool:
    """Dot files, and what Office and macOS leave beside real ones."""
    return name.startswith((".", "~$", "__MACOSX"))


def find_files(paths: Iterable[Path], skip: Collection[Path] = ()) -> list[Path]:
    """Every file named, and every table-like file in the folders named, bar those in `skip`."""
    found: set[Path] = set()
    for path in paths:
        if is_frame(path) and not path.exists():
            raise Refusal("Give the input's frames again. After `forget`, no copy of them is kept.")
        if not path.exists():
            raise Refusal("There is no such file or folder.", str(path))
        found.update(_walk(path.resolve(), {*skip}) if path.is_dir() else [path.resolve()])
    return sorted(found)


def _walk(folder: Path, skip: set[Path]) -> Iterator[Path]:
    skip.add(folder)  # a link back up the tree must not loop
    results = written_files(folder)  # diet2vec's own, which are no input
    for path in folder.iterdir():
        if is_hidden(path.name) or path.name in results or path.resolve() in skip:
            continue
        is_table = path.name.lower().endswith(SUFFIXES)
        if not path.exists() and (is_table or not path.suffix[1:].isalpha()):
            raise Refusal("This link leads nowhere. Restore its target, or delete it.", str(path))
        if path.is_dir():
            yield from _walk(path.resolve(), skip)
        elif path.is_file() and is_table:
            yield path


def fingerprint(paths: Iterable[Path], skip: Collection[Path] = ()) -> str:
    """Changes whenever a file does, without reading it. A stored frame never changes."""
    try:
        files = find_files((path for path in paths if not is_frame(path)), skip)
        stats = {str(file): file.stat() for file in files}
    except (Refusal, OSError):
        return "missing"
    return digest([(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()])
