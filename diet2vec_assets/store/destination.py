"""The folder of an export. Its marker lists what diet2vec wrote, and nothing else is replaced."""

from collections.abc import Iterable
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import EXPORT_MARKER
from diet2vec_assets.store.home import Home


def _ours(folder: Path) -> set[str]:
    marker = folder / EXPORT_MARKER
    return {*marker.read_text("utf-8").splitlines()} if marker.exists() else set()


def check(home: Home, folder: Path) -> None:
    """Refuse a folder whose files the home reads or cleans."""
    place = folder.resolve()
    if place.exists() and not place.is_dir():
        raise Refusal("Export to a folder, not to a file.", str(folder))
    if place == home.path or any(map(place.is_relative_to, home.own_folders())):
        raise Refusal("Export to a folder other than the home and its builds.")
    settings = home.state().settings
    inputs = [home.path / path for path in settings.get("paths", [])]
    # Any other setting may name a file too, such as a table of food groups.
    ours = {str(place / name) for name in _ours(place)}
    named = any(
        str(home.path / value) in ours for value in settings.values() if isinstance(value, str)
    )
    # The marker would hide the files of an input's subfolder from the next run.
    hidden = any(map(place.is_relative_to, inputs)) and any(
        not path.name.startswith(".") and str(path) not in ours for path in place.glob("*")
    )
    if named or hidden or place in (path if path.is_dir() else path.parent for path in inputs):
        raise Refusal("This folder holds the home's input. Export to another.", str(folder))


def check_names(folder: Path, names: Iterable[str]) -> None:
    ours = _ours(folder)
    for name in names:
        if name not in ours and (folder / name).exists():
            raise Refusal(
                "The export would replace this file, which diet2vec did not write. "
                "Move it, or export to another folder.",
                str(folder / name),
            )


def deliver(drafts: Path, folder: Path, outdated: tuple[str, ...]) -> list[Path]:
    """Move finished files in. An earlier export's other files with these endings are removed."""
    names, earlier = sorted(path.name for path in drafts.iterdir()), _ours(folder)
    check_names(folder, names)
    present = {path.name for path in folder.iterdir()} & earlier
    for name in present - {*names}:
        if name.endswith(outdated):
            (folder / name).unlink()
            present.remove(name)
    (folder / EXPORT_MARKER).write_text(
        "".join(f"{n}\n" for n in sorted({*present, *names})), "utf-8"
    )
    return [(drafts / name).replace(folder / name) for name in names]
