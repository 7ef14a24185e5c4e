import contextlib
import io
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from homes import build_without_dagster, run_steps
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from diet2vec_assets.cli import main
from diet2vec_assets.cli.failures import UNFORESEEN
from diet2vec_assets.sources.demo import write_demo

# Several workers share the cores, where BLAS threads would only wait for each other.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
threadpool_limits(1)

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

SLOWEST_FILES = ("test_ui", "test_dagster", "test_api", "test_safety", "test_forget")


def pytest_collection_modifyitems(items):
    """So that no worker is left with a long file when the others have finished."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST_FILES)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def run_command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    # Or a crash would pass for a refusal.
    assert UNFORESEEN not in err.getvalue(), Path(err.getvalue().split()[-1]).read_text()
    return Result(status, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session")
def cli():
    """Runs the `diet2vec` command in this process."""
    return run_command


@pytest.fixture(scope="session")
def build():
    """What `run` does for some assets, without the seconds that Dagster's bookkeeping takes."""
    return build_without_dagster


@pytest.fixture
def without_dagster(monkeypatch):
    """The same saving for commands and the API, in a test that is about something else."""
    monkeypatch.setattr("diet2vec_assets.pipeline.launch.open_history", lambda session: None)
    monkeypatch.setattr("diet2vec_assets.pipeline.launch.run_until_done", run_steps)


@pytest.fixture(scope="session")
def _demo(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "demo"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            write_demo(folder / "input", people=200)
            result = run_command("run", folder / "input", "--home", folder / "home")
            assert result.status == 0, result.err
    return folder


@pytest.fixture(scope="session")
def demo_input(_demo):
    """Simulated diaries of 200 people, in the plain layout. Do not change them."""
    return _demo / "input"


@pytest.fixture(scope="session")
def demo_home(_demo):
    """A home built from `demo_input`, for reading only."""
    return _demo / "home"


@pytest.fixture
def home(demo_home, tmp_path):
    """A copy of `demo_home` that a test may change."""
    return shutil.copytree(demo_home, tmp_path / "home")


@pytest.fixture(scope="module")
def module_home(demo_home, tmp_path_factory):
    """A copy of `demo_home` that one file's tests share, for assets built on demand."""
    return shutil.copytree(demo_home, tmp_path_factory.mktemp("module") / "home")
