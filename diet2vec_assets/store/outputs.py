"""The one way to write for the user. It replaces only what diet2vec wrote, and nobody changed.

Each folder that is written to has a hidden ledger, with one line of JSON for each file written.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from diet2vec_assets.errors import Refusal
from diet2vec_assets.store.names import BUILDS, HOME_MARKER, OWN_NAMES, STATE

PathLike = str | os.PathLike[str]

LEDGER = ".diet2vec-outputs"
EXPORT_MARKER = ".diet2vec-export"  # what version 0.1 wrote in its place
OWNER_ONLY_FILE, OWNER_ONLY_FOLDER = 0o600, 0o700
PAGE = (".html", ".htm")
FILE_ENDINGS = (*PAGE, ".csv", ".json", ".parquet", ".dta", ".duckdb", ".xlsx", ".zip")


class Kind(NamedTuple):
    command: str
    endings: tuple[str, ...] = ()  # none for a result that is a folder of files
    is_input: bool = False  # it holds nobody's data, and is there to be read


EXPORT, ASSIGNMENT, STUDY = Kind("export"), Kind("assign"), Kind("healthiness")
DEMO = Kind("demo", is_input=True)
ATLAS, PERSON_PAGE = Kind("report", PAGE), Kind("report --user", PAGE)
CHART = Kind("plan", (".html", ".csv", ".json"))
TEMPLATES = Kind("messages", (".toml",), is_input=True)
DOWNLOAD = Kind("fetch", (".xpt",), is_input=True)
FOLDER_COMMANDS = [kind.command for kind in (EXPORT, ASSIGNMENT, STUDY, DEMO)]


class Record(NamedTuple):
    name_hash: str  # a file's name may hold a user id, and its record may outlast it
    command: str
    origin: str = ""  # the same for all the files of one result, in whatever format
    size: int = 0
    modified: int = 0
    sha256: str = ""


def written_files(folder: Path) -> set[str]:
    """The names of the results in a folder that diet2vec wrote, and that are still its own."""
    own = _ours(folder, trust_times=True)
    return {name for name, record in own.items() if record.command != DEMO.command}


def check_file(path: PathLike, kind: Kind) -> Path:
    """Refuse now what `write_file` would refuse after the work. Returns the file's full path."""
    given = Path(path).expanduser()
    if given.is_dir():
        raise Refusal(f"This is a folder. Name a {kind.endings[0]} file.", str(path))
    if given.suffix.lower() not in kind.endings:
        raise Refusal(f"The file's name must end in {' or '.join(kind.endings)}.", str(path))
    _check_place(given)
    _check_names(given.parent, [given.name], kind)
    return given.parent.resolve() / given.name


def write_file(path: PathLike, kind: Kind, content: bytes) -> Path:
    with drafting(path, kind) as draft:
        draft.write_bytes(content)
    return Path(path).expanduser().parent.resolve() / draft.name


@contextmanager
def drafting(path: PathLike, kind: Kind) -> Iterator[Path]:
    """Where to write a file, which takes its place once it is whole."""
    file = check_file(path, kind)
    with _drafts(file.parent) as drafts:
        yield drafts / file.name
        _check_names(file.parent, [file.name], kind)
        if not kind.is_input:  # those are the user's from now on
            _add_to_ledger(file.parent, [_record(drafts / file.name, kind)])
        (drafts / file.name).replace(file)


def check_folder(
    path: PathLike, kind: Kind, names: Iterable[str] = (), inputs: Iterable[Path] = ()
) -> Path:
    """Refuse now what `write_folder` would refuse after the work, and a folder of `inputs`."""
    folder = Path(path).expanduser()
    is_file = folder.exists() or folder.suffix.lower() in FILE_ENDINGS
    if is_file and not folder.is_dir():
        raise Refusal("Name a folder, not a file.", str(path))
    if _is_home(folder):
        raise Refusal("This folder is a home. Write to another.", str(path))
    if folder.resolve() in ((p if p.is_dir() else p.parent).resolve() for p in inputs):
        raise Refusal("This folder holds the input. Write to another.", str(path))
    _check_place(folder / LEDGER)
    for record in _ours(folder, trust_times=True).values():
        if record.command in FOLDER_COMMANDS and record.command != kind.command:
            cause = f"This folder holds what `diet2vec {record.command}` wrote. Write to another."
            raise Refusal(cause, str(path))
    _check_names(folder, names, kind)
    return folder


def write_folder(
    path: PathLike,
    kind: Kind,
    fill: Callable[[Path], object],
    origin: str = "",
    endings: tuple[str, ...] = (),
) -> list[Path]:
    """Replace a folder's result with the files that `fill` writes in the folder that it is given.

    Earlier files stay only if they have the same `origin`, and none of this format's `endings`.
    """
    folder = check_folder(path, kind)
    with _drafts(folder, 0o777 if kind.is_input else OWNER_ONLY_FOLDER) as drafts:
        fill(drafts)
        new = {draft.name: _record(draft, kind, origin) for draft in sorted(drafts.iterdir())}
        check_folder(folder, kind, new)
        own = _ours(folder)
        _add_to_ledger(folder, new.values())
        # The old go first, so that not even a kill leaves two results side by side.
        for name, record in list(own.items()):
            is_twin = origin and record.origin == origin and not name.endswith(endings)
            if record.command == kind.command and not is_twin:
                (folder / name).unlink()
                del own[name]
        files = [(drafts / name).replace(folder / name) for name in new]
        _add_to_ledger(drafts, (own | new).values())
        (drafts / LEDGER).replace(folder / LEDGER)
        (folder / EXPORT_MARKER).unlink(missing_ok=True)
        return files


def adopt(path: PathLike, kind: Kind, hashes: Collection[str]) -> None:
    """Put a file that version 0.1 wrote in the ledger, if its SHA-256 starts with one of these."""
    file = Path(path).expanduser()
    is_unknown = _is_plain_file(file) and not _ours(file.parent, [file.name])
    if is_unknown and _sha256(file).startswith(tuple(hashes)):
        _check_place(file)
        _add_to_ledger(file.parent, [_record(file, kind)])


def remove(folder: Path, kind: Kind) -> None:
    for name, record in _ours(folder).items():
        if record.command == kind.command:
            (folder / name).unlink()


def _is_home(folder: Path) -> bool:
    has_builds = (folder / STATE).exists() and (folder / BUILDS).exists()
    return has_builds or (folder / HOME_MARKER).is_file()


def _check_place(file: Path) -> None:
    """Refuse a place among any home's own files, or one that cannot be written to."""
    real = file.parent.resolve() / file.name
    # A home's folder may be a link to another disk, so the path as it was given counts too.
    for path in (real, real if ".." in file.parts else file.absolute()):
        if any(p.name.lower() in OWN_NAMES and _is_home(p.parent) for p in (path, *path.parents)):
            raise Refusal(
                "This is among a home's own files. Write elsewhere.", str(path).removesuffix(LEDGER)
            )
    nearest = next(folder for folder in real.parents if os.path.lexists(folder))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise Refusal("This is not a folder that you may write in.", str(nearest))
    ledger = real.parent / LEDGER
    if os.path.lexists(ledger) and not (
        _is_plain_file(ledger) and ledger.read_bytes()[:2] in (b'["', b"")
    ):
        raise _not_ours(ledger)


def _check_names(folder: Path, names: Iterable[str], kind: Kind) -> None:
    taken = [name for name in names if os.path.lexists(folder / name)]
    own = _ours(folder, taken)
    for name in taken:
        if name not in own:
            raise _not_ours(folder / name)
        if own[name].command != kind.command:
            cause = f"`diet2vec {own[name].command}` wrote this file. Move it, or write elsewhere."
            raise Refusal(cause, str(folder / name))


def _not_ours(file: Path) -> Refusal:
    return Refusal(
        "This file exists, and is left as it is: diet2vec did not write it, or it may have been "
        "changed since. Move it, or write elsewhere.",
        str(file),
    )


@contextmanager
def _drafts(folder: Path, mode: int = 0o777) -> Iterator[Path]:
    """A folder on the same disk that only its owner may enter."""
    folder.mkdir(mode, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve(), prefix=".diet2vec-") as drafts:
        yield Path(drafts)


def _record(file: Path, kind: Kind, origin: str = "") -> Record:
    """Also makes a result readable by its owner alone."""
    if not kind.is_input:
        file.chmod(OWNER_ONLY_FILE)
    stat = file.stat()
    modified = 0 if kind.is_input else stat.st_mtime_ns  # equal demos are equal folders
    return Record(_hash(file.name), kind.command, origin, stat.st_size, modified, _sha256(file))


def _add_to_ledger(folder: Path, records: Iterable[Record]) -> None:
    """Appending lets several commands write in one folder at once."""
    (folder / LEDGER).touch(OWNER_ONLY_FILE)
    with (folder / LEDGER).open("ab") as file:
        file.write("".join(f"{json.dumps(record)}\n" for record in records).encode())


def _ours(
    folder: Path, names: Iterable[str] | None = None, *, trust_times: bool = False
) -> dict[str, Record]:
    """The files that are as diet2vec wrote them. `trust_times` spares reading most of them."""
    own, records = _from_marker(folder, trust_times), _records(folder)
    if not records:
        return own
    for name in [path.name for path in folder.iterdir()] if names is None else names:
        file = folder / name
        if (found := records.get(_hash(name))) and _is_plain_file(file):
            stat, last = file.stat(), found[-1]
            if trust_times and (stat.st_size, stat.st_mtime_ns) == (last.size, last.modified):
                own[name] = last
            elif any(record.size == stat.st_size for record in found):
                sha256 = _sha256(file)
                if same := [record for record in found if record.sha256 == sha256]:
                    own[name] = same[-1]
    return own


def _records(folder: Path) -> dict[str, list[Record]]:
    records: dict[str, list[Record]] = {}
    for line in _lines(folder / LEDGER):
        with suppress(ValueError, TypeError):  # a line that a full disk cut short
            record = Record(*json.loads(line))
            records.setdefault(record.name_hash, []).append(record)
    return records


def _from_marker(folder: Path, trust_times: bool) -> dict[str, Record]:
    """Version 0.1 listed only names, after writing the files and just before moving them in."""
    if not (names := _lines(folder / EXPORT_MARKER)):
        return {}
    marker = (folder / EXPORT_MARKER).stat()
    command = (EXPORT if "codebook.csv" in names else ASSIGNMENT).command
    return {
        file.name: Record(_hash(file.name), command)
        for file in folder.iterdir()
        if file.name in names
        and _is_plain_file(file)
        and file.stat().st_mtime_ns <= marker.st_mtime_ns
        and (trust_times or file.stat().st_ctime <= marker.st_ctime + 1)
    }


def _lines(file: Path) -> list[str]:
    readable = _is_plain_file(file) and os.access(file, os.R_OK)
    return file.read_text("utf-8", errors="replace").splitlines() if readable else []


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _hash(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
