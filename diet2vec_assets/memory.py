"""Work under a limit on address space (`ulimit -v`), or stop before it is reached.

When an allocation fails, Polars aborts the process and faiss's BLAS tries again for ever, so
there would be no error to catch.
"""

import ctypes
import mmap
import os
import sys
from contextlib import ExitStack

MEGABYTES_TO_START = 1280
MEGABYTES_FOR_A_STAGE = 384
PIECE = 128  # Linux refuses any one mapping that is larger than the machine's memory
M_ARENA_MAX = -8  # from glibc's malloc.h


def reserve_little_under_a_limit() -> None:
    """For speed, glibc and Arrow otherwise reserve over 2 GB that they never use."""
    if sys.platform == "linux":
        import resource

        limits = {resource.getrlimit(k)[0] for k in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
        if limits != {resource.RLIM_INFINITY}:
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
            os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def require_memory(megabytes: int) -> None:
    """Reserve this much and give it back. No page is touched, so it costs nothing."""
    try:
        with ExitStack() as reserved:
            for _ in range(megabytes // PIECE):
                reserved.enter_context(mmap.mmap(-1, PIECE * 2**20, access=mmap.ACCESS_COPY))
    except OSError:
        raise MemoryError(f"This process may not reserve another {megabytes:,} MB.") from None
