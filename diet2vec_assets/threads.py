"""Spread work over this machine's cores, so that no result depends on how many there are.

A library that splits a sum among its own threads rounds it differently for each number of them,
and k-means turns the last bit into other words. So the libraries get one thread, and the work is
cut into pieces of a fixed size for ours. NumPy, Polars and faiss all release Python's lock.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

# Polars binds NumPy on first use, and crashes if two threads get there at once.
pl.Series(np.empty(0))

MOST_THREADS = 4  # each may hold a shard in memory
PREFIX = "diet2vec"

_blas_lock = threading.Lock()
_blas_limit: Any = None
_blas_users = 0


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, then give the caller its own settings back.

    OpenMP's limit is this thread's own. BLAS has one for the process, so it lasts until the last
    of several threads has left, as on a Dask worker.
    """
    global _blas_limit, _blas_users
    # Only a loaded library can be limited, and these two have a BLAS of their own.
    import faiss  # noqa: F401
    import scipy.linalg  # noqa: F401
    from threadpoolctl import OpenBLASController, ThreadpoolController

    libraries = ThreadpoolController()
    with libraries.select(user_api="openmp").limit(limits=1):
        with _blas_lock:
            if not _blas_users:
                # Otherwise only the thread that last set a limit may change it.
                OpenBLASController.clear_controlling_thread(force=True)
                _blas_limit = libraries.select(user_api="blas").limit(limits=1)
            _blas_users += 1
        try:
            yield
        finally:
            with _blas_lock:
                _blas_users -= 1
                if not _blas_users:
                    OpenBLASController.clear_controlling_thread(force=True)
                    _blas_limit.restore_original_limits()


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
