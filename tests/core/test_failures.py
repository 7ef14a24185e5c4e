"""Users get a message, never a traceback."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
import pytest
from diaries import words

from diet2vec_assets.cli import main
from diet2vec_assets.cli.output import print_json
from diet2vec_assets.errors import Refusal, needs_extra

COMMAND = [sys.executable, "-m", "diet2vec_assets.cli"]
SECRET = "Ann Example ate cake"


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.fixture
def logs(tmp_path, monkeypatch):
    (folder := tmp_path / "logs").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("kind", [KeyError, ImportError, pl.exceptions.PanicException])
@pytest.mark.parametrize("place", ["import_module", "status.add_arguments", "status.main"])
def test_an_unforeseen_error_names_its_private_log(kind, place, logs, monkeypatch, capsys):
    monkeypatch.setattr(f"diet2vec_assets.cli.{place}", raising(kind(SECRET)))
    assert main(["status", "--json"]) == 1
    out, err = capsys.readouterr()
    (log,) = logs.iterdir()
    assert not out
    assert err.count("\n") == 1 and err.endswith(f"{log}\n") and SECRET not in err
    assert SECRET in log.read_text() and "Traceback" in log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_panic_in_a_stage_leaves_its_text_nowhere_in_the_home(small, logs, monkeypatch, capsys):
    panic = raising(pl.exceptions.PanicException(SECRET))
    monkeypatch.setattr("diet2vec_assets.stages.diet_vectors._as_diets", panic)
    assert main(["run", "--diet-size", "8", "--home", str(small)]) == 1
    assert SECRET in Path(capsys.readouterr().err.split()[-1]).read_text()
    files = [path for path in small.rglob("*") if path.is_file()]
    assert not [path for path in files if SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_is_said_plainly(error, cli, monkeypatch):
    monkeypatch.setattr("diet2vec_assets.cli.status.main", raising(error))
    assert "too little memory" in cli("status").err


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this limit.")
def test_a_limit_on_memory_that_would_abort_the_libraries_gets_a_message(tmp_path):
    result = subprocess.run(
        [*COMMAND, "run", "--home", tmp_path / "home"],
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
    )
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and "ulimit -v" in result.stderr


def test_a_stage_does_not_start_without_memory_to_spare(small, build, monkeypatch):
    before = words(small)
    monkeypatch.setattr("mmap.mmap", raising(OSError()))
    with pytest.raises(MemoryError):
        build(small, diet_size=8)
    assert words(small) == before


@pytest.mark.parametrize(("encoding", "about"), [("cp1252", "±"), ("ascii", "+/-")])
def test_output_is_spelled_in_the_locales_encoding(encoding, about):
    script = "from diet2vec_assets.cli import main, status\n"
    script += "status.main = lambda _: print('\\u2264 5 \\xb1 \\u8c46')\nmain()"
    command = [sys.executable, "-c", script, "status"]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert out.decode(encoding) == f"<= 5 {about} \\u8c46\n"


def test_json_has_null_for_what_is_not_a_number(capsys):
    print_json({"values": [float("nan"), float("inf"), 0.1, "NaN"]})
    assert json.loads(capsys.readouterr().out) == {"values": [None, None, 0.1, "NaN"]}


@pytest.mark.parametrize(("macos", "remedy"), [("12.7", "macOS 13"), ("13.0", "pip install")])
def test_a_missing_extra_names_only_a_remedy_that_works(macos, remedy, monkeypatch):
    monkeypatch.setattr("platform.mac_ver", lambda: (macos, (), ""))
    with pytest.raises(Refusal, match=remedy), needs_extra("healthiness"):
        raise ModuleNotFoundError(name="onnxruntime")
