"""Keep something loaded from a home, and load it again when a run publishes other builds."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from diet2vec_assets.store.home import Home
from diet2vec_assets.store.names import STATE

Loaded = TypeVar("Loaded")
Answer = TypeVar("Answer")


class Follower(Generic[Loaded]):
    """Threads may share it. While the home is unchanged, a call only reads its small state file."""

    def __init__(self, home: Home, load: Callable[[Home], Loaded]) -> None:
        self._home, self._load, self._lock = home, load, threading.Lock()
        self._state: bytes | None = None
        self._published: dict[str, str] | None = None
        self.answer(lambda _: None)

    def answer(self, question: Callable[[Loaded], Answer]) -> Answer:
        """From one set of builds. If a run removes them meanwhile, it starts again on the new."""
        while True:
            state = self._read_state()
            try:
                return question(self._current(state))
            except Exception:
                if self._read_state() == state:
                    raise

    def _current(self, state: bytes) -> Loaded:
        with self._lock:
            if state != self._state:
                # Read before loading, so that what is published meanwhile is noticed next time.
                published = self._home.state().published
                if published != self._published:
                    self._loaded = self._load(self._home)
                self._state, self._published = state, published
            return self._loaded

    def _read_state(self) -> bytes:
        try:
            return (self._home.path / STATE).read_bytes()
        except OSError:  # `Home` says what is wrong
            return b""
