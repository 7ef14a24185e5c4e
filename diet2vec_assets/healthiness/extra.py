"""The libraries that only this feature needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from diet2vec_assets.errors import Refusal


@contextmanager
def needs_extra() -> Iterator[None]:
    """Wraps their imports, so that a missing one names its install command."""
    try:
        yield
    except ImportError as error:
        raise Refusal(
            f'Perceived healthiness needs {error.name}. Run `pip install ".[healthiness]"`.'
        ) from None
