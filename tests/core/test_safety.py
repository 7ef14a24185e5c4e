import json
import resource
import shutil
import subprocess
import sys

import diaries
import duckdb
import pytest
from diaries import query, stored, words

from diet2vec_assets.store.home import Home

COMMAND = [sys.executable, "-m", "diet2vec_assets.cli"]


def add_month(home):
    diaries.entries("2024-02", range(12)).write_csv(home / "input" / "entries-2024-02.csv")


def people(home):
    """In the meal words and in the diet words, which must agree."""
    sql = (
        "SELECT (SELECT count(DISTINCT user_id) FROM meal_words), (SELECT count(*) FROM diet_words)"
    )
    return query(home, sql).row(0)


@pytest.mark.parametrize("after", ["entries", "diet_words"])
def test_a_killed_run_leaves_a_whole_build_and_the_next_recovers(small, cli, after):
    add_month(small)
    with subprocess.Popen([*COMMAND, "run", "--home", small], stderr=subprocess.PIPE) as process:
        assert any(line.startswith(f"{after}:".encode()) for line in process.stderr)
        process.kill()
    assert people(small) in [(10, 10), (12, 12)]
    assert cli("run", "--home", small).status == 0
    assert people(small) == (12, 12)
    assert not [*(small / "scratch").iterdir()]


def test_a_disk_that_refuses_writes_loses_nothing(small, build):
    add_month(small)
    result = subprocess.run(
        [*COMMAND, "run", "--home", small],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert result.returncode == 1
    assert "disk" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert people(small) == (10, 10)
    build(small)
    assert people(small) == (12, 12)


def test_a_second_run_is_refused_but_reading_goes_on(small, cli):
    with Home(small).locked():
        assert "Another run" in cli("run", "--home", small).err
        assert len(cli("words", "diet", "--json", "--home", small).json) == 2


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_notebook_blocks_no_run(small, build, read_only):
    script = (
        f"import duckdb, sys; notebook = duckdb.connect(sys.argv[1], read_only={read_only})\n"
        + ("" if read_only else "notebook.execute('CREATE TABLE mine AS SELECT 1')\n")
        + "for _ in sys.stdin: print(len(notebook.sql('FROM diet_words').fetchall()))"
    )
    arguments = [sys.executable, "-uc", script, small / "diet2vec.duckdb"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(arguments, **pipes) as notebook:
        print(file=notebook.stdin)
        assert notebook.stdout.readline() == "10\n"
        add_month(small)
        build(small)
        print(file=notebook.stdin)
        assert notebook.stdout.readline() == "10\n"
    assert people(small) == (12, 12)


def test_a_moved_home_works_after_any_command(small, cli, tmp_path):
    before, moved = words(small), tmp_path / "it's [moved] *"
    shutil.move(small, moved)
    with pytest.raises(duckdb.Error):
        words(moved)
    assert cli("status", "--home", moved).status == 0
    assert words(moved) == before


def test_old_builds_are_cleaned_up(small, build):
    for count in (1, 2, 1, 2):
        build(small, diet_words=count)
    assert len([*(small / "builds").glob("diet_words-*")]) == 2


def test_a_deleted_file_is_built_again(small, build):
    before = words(small)
    Home(small).published()["meal_words"].paths("meal_words")[0].unlink()
    build(small)
    assert words(small) == before


@pytest.mark.parametrize("command", ["run", "status", "forget ana"])
def test_a_newer_format_is_refused(small, cli, command):
    state = small / "state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"format": 99}))
    before = stored(small)
    assert "Upgrade diet2vec" in cli(*command.split(), "--home", small).err
    assert stored(small) == before
