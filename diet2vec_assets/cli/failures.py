"""What to tell the user about an error, in place of a traceback."""

import errno
import os
import platform
import sys
import tempfile
import traceback
from importlib.metadata import distributions

from diet2vec_assets.errors import Refusal

WHOLE = "What was stored before is whole."
UNFORESEEN = "Something unforeseen went wrong"
USE_WSL = "On Windows, run diet2vec in WSL."
# Each library has its own class for these errors, so they are known by their text.
FULL_DISK = (os.strerror(errno.ENOSPC), os.strerror(errno.EFBIG), "disk is full", "disk I/O error")
NO_MEMORY = (os.strerror(errno.ENOMEM), "Out of Memory Error", "can't start new thread")


def explain(error: BaseException) -> str:
    if isinstance(error, Refusal):
        return str(error)
    return f"{_cause(error)} {USE_WSL}" if sys.platform == "win32" else _cause(error)


def _cause(error: BaseException) -> str:
    if any(sign in str(error) for sign in FULL_DISK):
        return f"The disk is full, or refused a write. {WHOLE}"
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in NO_MEMORY):
        return (
            f"There is too little memory. {WHOLE} If `ulimit -v` or `ulimit -d` sets a limit, "
            "raise it: the libraries reserve more than they use."
        )
    if "Could not determine home directory" in str(error):
        return "A path starts with ~ and a name that is no user's."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    # The error's own text may name another person, so it goes to the log alone.
    start = f"{UNFORESEEN} ({type(error).__name__})."
    try:
        log = _write_log(error)
    except OSError as failure:
        return f"{start} Its details could not be logged: {failure.strerror}."
    return f"{start} Its details, which may quote a diary, are logged in {log}"


def _write_log(error: BaseException) -> str:
    """Readable by its owner alone, and outside the home, where `forget` must leave no trace."""
    packages = sorted({f"{found.name} {found.version}" for found in distributions()})
    text = "".join(traceback.format_exception(error))
    text += f"\nPython {platform.python_version()} on {platform.platform()}\n"
    text += ", ".join(packages) + "\n"
    descriptor, path = tempfile.mkstemp(".log", "diet2vec-")
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode(errors="backslashreplace"))
    return path
