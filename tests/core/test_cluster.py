import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from diaries import words
from processes import free_port

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes."""
    address = f"tcp://127.0.0.1:{free_port()}"
    scheduler = [
        "scheduler",
        "--host",
        address,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    worker = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        processes = []
        for arguments in (scheduler, *[[*worker, "--no-dashboard"]] * 2):
            command = [sys.executable, "-m", "dask", *arguments]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]


def test_a_cluster_gives_the_local_words_though_a_worker_is_killed(
    cluster, demo_input, demo_home, tmp_path
):
    client, workers = cluster
    command = [sys.executable, "-m", "diet2vec_assets.cli", "run", demo_input]
    command += ["--home", tmp_path / "home", "--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and not all(client.processing().values()):
            time.sleep(0.02)
        workers[0].kill()  # both have a task in hand
        assert run.poll() is None
    assert run.returncode == 0
    assert words(tmp_path / "home") == words(demo_home)


def test_an_unreachable_scheduler_is_refused(cli, tmp_path):
    result = cli(
        "run",
        "--scheduler",
        address := f"tcp://127.0.0.1:{free_port()}",
        "--home",
        tmp_path / "home",
    )
    assert f"No Dask scheduler answers at {address}" in result.err
    assert not (tmp_path / "home").exists()
