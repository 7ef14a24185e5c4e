"""The libraries that only this feature needs."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

from diet2vec_assets.errors import Refusal

OLDEST_MACOS = 13  # for which onnxruntime is built


@contextmanager
def needs_extra() -> Iterator[None]:
    """Wraps their imports, so that a missing one says how to get it, if it can be had."""
    try:
        yield
    except ModuleNotFoundError as error:
        macos = platform.mac_ver()[0]
        remedy = 'In the clone, run `pip install ".[healthiness]"`.'
        if macos and int(macos.split(".")[0]) < OLDEST_MACOS:
            remedy = f"The `healthiness` extra installs only on macOS {OLDEST_MACOS} or later."
        raise Refusal(f"Perceived healthiness needs {error.name}. {remedy}") from None
    except ImportError as error:
        raise Refusal(
            f"A library for perceived healthiness is installed, but does not load here: {error}"
        ) from None
