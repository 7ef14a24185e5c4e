"""Where the work on shards runs: in this process's threads, or on a Dask cluster."""

import logging
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from diet2vec_assets.errors import Refusal, needs_extra
from diet2vec_assets.stages.asset import Mapper
from diet2vec_assets.store.home import Home
from diet2vec_assets.threads import in_threads, single_threaded_libraries

CONNECT_SECONDS = 4
SECONDS_WITHOUT_WORKERS = 60


@contextmanager
def workers(scheduler: str | None, home: Home) -> Iterator[Mapper]:
    if not scheduler:
        yield in_threads
        return
    with needs_extra("dask"):
        from distributed import Client
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise Refusal(f"No Dask scheduler answers at {scheduler}.") from None
    with client:
        yield partial(_on_cluster, client, home)


def _sees(folder: Path) -> tuple[bool, str]:
    return folder.is_dir(), version("diet2vec")


def _check_workers(client: Any, home: Home) -> None:
    try:
        client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
    except TimeoutError:
        raise OSError(
            f"the Dask cluster has had no worker for {SECONDS_WITHOUT_WORKERS} s"
        ) from None
    for answer in client.run(_sees, home.scratch_folder, on_error="return").values():
        if isinstance(answer, OSError):
            continue  # it has just died, and the scheduler will give it no work
        if answer != _sees(home.scratch_folder):
            raise Refusal(
                "Every Dask worker needs this version of diet2vec, and must see the home and the "
                "input files at the same paths as this machine."
            )


def _on_cluster(
    client: Any, home: Home, function: Callable[[Any], Any], items: Sequence[Any]
) -> Iterator[Any]:
    """Tasks only write files and return counts, so Dask may repeat those of a lost worker."""
    _check_workers(client, home)
    # Bound, so that Dask does not look inside an item for tasks of its own.
    futures = [
        client.submit(partial(_on_worker, function, item), key=f"shard-{uuid.uuid4().hex}")
        for item in items
    ]
    try:
        for future in futures:
            while not _finishes(future):
                _check_workers(client, home)
            yield future.result()
    finally:
        client.cancel(futures)


def _on_worker(function: Callable[[Any], Any], item: Any) -> Any:
    with single_threaded_libraries():
        return function(item)


def _finishes(future: Any) -> bool:
    try:
        future.exception(timeout=10)
    except TimeoutError:
        return False
    return True
