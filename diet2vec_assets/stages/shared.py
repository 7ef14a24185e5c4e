"""Something large that every shard of a step needs, loaded once in each process."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from diet2vec_assets.store.builds import Build

Loaded = TypeVar("Loaded")

_lock = threading.RLock()
_held: dict[Callable[[Build], Any], tuple[str, Any]] = {}


def once(load: Callable[[Build], Loaded], build: Build) -> Loaded:
    with _lock:
        if load not in _held or _held[load][0] != build.version:
            _held[load] = (build.version, load(build))
        loaded: Loaded = _held[load][1]
        return loaded


def release() -> None:
    with _lock:
        _held.clear()
