import shutil

import diaries
import pytest
from filelock import FileLock


@pytest.fixture(scope="session")
def _small(_demo, cli):
    home = _demo.parent / "small"
    with FileLock(f"{home}.lock"):
        if not home.exists():
            result = cli("run", diaries.write(home / "input"), *diaries.WORDS, "--home", home)
            assert result.status == 0, result.err
    return home


@pytest.fixture
def small(_small, tmp_path, build):
    """A fresh home of the small diary, which is in its `input` folder."""
    home = shutil.copytree(_small, tmp_path / "small")
    build(home)
    return home
