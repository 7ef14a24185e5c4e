"""The one error that users are meant to see, and the log."""

import logging
import platform
import re
import shlex
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager

EXTRAS_WITH_ONNXRUNTIME = ("healthiness", "study")
FRAME_FILE = r"frame-[0-9a-f]{16}\.parquet"  # a name that the user has never seen
OLDEST_MACOS = 13  # for which onnxruntime is built

log = logging.getLogger("diet2vec")


class Refusal(Exception):
    """A request that cannot be met, in words that name the cause.

    `place` names a file, line or value. It may identify a person, so it is shown in the
    terminal and kept out of Dagster's logs.
    """

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        place = re.sub(rf"^.*{FRAME_FILE}", "Your data frame", self.place)
        return f"{place}: {self.cause}" if place else self.cause


def check_choice(kind: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise Refusal(f"There is no {kind} {value!r}. Choose from: {', '.join(choices)}.")


def unknown_user(user: str | int) -> Refusal:
    """It suggests no id, since that would name another person."""
    return Refusal("There is no such user. Check the id's spelling: 007 is not 7.", str(user))


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the imports of an extra in pyproject.toml, so that a missing one says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Refusal(
            f"This needs {error.name}, from the `{extra}` extra. {_how_to_install(extra)}"
        ) from None
    except ImportError as error:
        raise Refusal(
            f"A library of the `{extra}` extra is installed, but does not load here: {error}"
        ) from None


def _how_to_install(extra: str) -> str:
    macos = platform.mac_ver()[0]
    if extra in EXTRAS_WITH_ONNXRUNTIME and macos and int(macos.split(".")[0]) < OLDEST_MACOS:
        return f"It installs only on macOS {OLDEST_MACOS} or later."
    # Editable, or pip would swap the install that `make` made for a copy that no longer changes.
    return f'In the clone, run: {shlex.quote(sys.executable)} -m pip install -e ".[{extra}]"'
