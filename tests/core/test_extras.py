import re
import tomllib
from pathlib import Path

import pytest

from diet2vec_assets.errors import Refusal, needs_extra

ROOT = Path(__file__).parents[2]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def test_all_installs_every_extra():
    assert EXTRAS["all"] == [f"diet2vec[{','.join(sorted(EXTRAS.keys() - {'all', 'dev'}))}]"]


def test_the_code_asks_only_for_extras_that_exist():
    code = "".join(file.read_text() for file in (ROOT / "diet2vec_assets").rglob("*.py"))
    asked = set(re.findall(r'needs_extra(?:\(|, )"(\w+)"', code))
    assert asked and asked <= EXTRAS.keys()


def test_the_install_line_names_this_python_and_the_extra(monkeypatch):
    monkeypatch.setattr("sys.executable", "/my clone/.venv/bin/python")
    monkeypatch.setattr("platform.mac_ver", lambda: ("12.7", (), ""))
    with pytest.raises(Refusal) as refused, needs_extra("ui"):
        import no_such_library  # noqa: F401
    assert "needs no_such_library" in refused.value.cause
    assert "'/my clone/.venv/bin/python' -m pip install" in refused.value.cause
    assert refused.value.cause.endswith('-e ".[ui]"')
