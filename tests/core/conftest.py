import shutil

import diaries
import pytest
from filelock import FileLock

from diet2vec_assets.pipeline.graph import DEFAULT
from diet2vec_assets.pipeline.session import open_session
from diet2vec_assets.store.home import Home


def _build(home, **settings):
    with open_session(Home(home), settings) as session:
        for name in DEFAULT:
            session.build(name)
    return session


@pytest.fixture(scope="session")
def build():
    """What `run` does, without the seconds that Dagster's bookkeeping takes."""
    return _build


@pytest.fixture(scope="session")
def _small(_demo, cli):
    home = _demo.parent / "small"
    with FileLock(f"{home}.lock"):
        if not home.exists():
            result = cli("run", diaries.write(home / "input"), *diaries.WORDS, "--home", home)
            assert result.status == 0, result.err
    return home


@pytest.fixture
def small(_small, tmp_path):
    """A fresh home of the small diary, which is in its `input` folder."""
    home = shutil.copytree(_small, tmp_path / "small")
    _build(home)
    return home
