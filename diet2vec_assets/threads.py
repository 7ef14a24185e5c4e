"""Spread work over this machine's cores. NumPy, Polars and faiss all release Python's lock."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

# Polars binds NumPy on first use, and crashes if two threads get there at once.
pl.Series(np.empty(0))

MOST_THREADS = 4  # each may hold a shard in memory
PREFIX = "diet2vec"


def is_in_a_thread() -> bool:
    return threading.current_thread().name.startswith(PREFIX)


def in_threads(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """Results in order. Work that is already in one of these threads stays there."""
    if len(items) < 2 or is_in_a_thread():
        yield from map(function, items)
        return
    # One more than the cores, since each thread at times waits for Polars' own.
    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, MOST_THREADS), PREFIX) as pool:
        try:
            yield from pool.map(function, items)
        finally:
            pool.shutdown(cancel_futures=True)
