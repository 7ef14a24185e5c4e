"""Write the atlas, or one person's page."""

import os
import tempfile
from pathlib import Path
from urllib.parse import quote

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.session import ensure
from diet2vec_assets.report.stages import ATLAS_FILE
from diet2vec_assets.store.home import Home

PathLike = str | os.PathLike[str]


def write_atlas(home: PathLike = "data", *, out: PathLike | None = None) -> Path:
    """Write the atlas to `out`, by default `atlas.html` in the home. It is built if it is stale."""
    store = Home(home)
    file = _destination(store.path / ATLAS_FILE if out is None else out, store)
    page = ensure(store, "nutrient_groups", "atlas")["atlas"].folder / ATLAS_FILE
    return _write(file, page.read_bytes(), private=False)


def write_person_page(
    user: str | int, home: PathLike = "data", *, out: PathLike | None = None
) -> Path:
    """Write one person's page to `out`, by default `diet-USER.html` in the working folder."""
    from diet2vec_assets.advice import Advisor
    from diet2vec_assets.report import person

    store, user = Home(home), str(user)
    file = _destination(_file_name(user) if out is None else out, store)
    if file.is_relative_to(store.path):
        raise Refusal(
            "A person's page cannot go in the home, where it would outlast `forget`. "
            "Name a file elsewhere with --out."
        )
    builds = {name: build for name, build in store.published().items() if not build.report.skipped}
    found = person.find(builds, user)
    swaps = Advisor(store).swap(user=user)
    return _write(file, person.page(builds, found, swaps).encode(), private=True)


def _file_name(user: str) -> str:
    """Quoting keeps it in one folder whatever the id, and gives no two ids the same name."""
    return f"diet-{quote(user, safe='@')}.html"


def _destination(out: PathLike, home: Home) -> Path:
    file = Path(out).expanduser().resolve()
    if file.is_dir():
        raise Refusal("This is a folder. Name a file, such as atlas.html.", str(out))
    # A slip of the shell's completion must not cost anyone their diary or their home's state.
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise Refusal("This file exists and is not a page. Name one that ends in .html.", str(out))
    if any(file.is_relative_to(folder) for folder in home.own_folders()):
        raise Refusal("This folder is diet2vec's own. Write the page elsewhere.", str(out))
    return file


def _write(file: Path, page: bytes, *, private: bool) -> Path:
    """The file is never left half written."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as folder:
        draft = Path(folder, file.name)
        draft.write_bytes(page)
        if private:
            draft.chmod(0o600)
        return draft.replace(file)
