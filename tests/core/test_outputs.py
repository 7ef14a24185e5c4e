import os
import shutil
import stat

import diaries
import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import FILE_SETTINGS
from diet2vec_assets.store import outputs
from diet2vec_assets.store.home import Home
from diet2vec_assets.store.outputs import EXPORT_MARKER

pytestmark = pytest.mark.usefixtures("without_dagster")

# Each command, with a name that it writes in the folder.
COMMANDS = {
    "export {out} --format csv": "diet_words.csv",
    "export {out} --format duckdb": "diet2vec.duckdb",
    "assign {home}/input/entries-2024-01.csv --out {out} --format csv": "diet_words.csv",
    "report --out {out}/page.html": "page.html",
    "report --user person-001 --out {out}/page.html": "page.html",
    "messages --write-templates {out}/mine.toml": "mine.toml",
    "demo {out} --people 1": "foods.parquet",
}
EXPORT, _, ASSIGN, ATLAS, PAGE, *_ = COMMANDS


@pytest.fixture(scope="module")
def built(_small, build, tmp_path_factory):
    build(home := shutil.copytree(_small, tmp_path_factory.mktemp("outputs") / "home"))
    return home


@pytest.fixture(scope="module")
def write(cli, built):
    def run(command, out):
        return cli(*(word.format(out=out, home=built) for word in command.split()), "--home", built)

    return run


def snapshot(*paths):
    return [(p.is_symlink() and p.readlink(), p.exists() and p.read_bytes()) for p in paths]


def visible(folder):
    return {path.name for path in folder.glob("[!.]*")}


def put(path, way, elsewhere):
    """Makes `path` the user's."""
    elsewhere.write_text("mine")
    if way == "edit" and path.is_file():  # even with the same size and time
        before, content = path.stat(), path.read_bytes()
        path.write_bytes(b"#" + content[1:])
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return
    path.unlink(missing_ok=True)
    if way == "hard link":
        path.hardlink_to(elsewhere)
    elif way.endswith("link"):
        path.symlink_to(elsewhere if way == "link" else elsewhere.with_suffix(".gone"))
    else:
        path.write_text("mine")


WAYS = st.sampled_from(["new", "edit", "link", "hard link", "broken link"])


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from([*COMMANDS]), WAYS), min_size=1, max_size=2))
def test_no_command_changes_a_file_that_it_did_not_write(write, tmp_path_factory, steps):
    out, elsewhere = tmp_path_factory.mktemp("out"), tmp_path_factory.mktemp("elsewhere")
    mine = []
    for number, (command, way) in enumerate(steps):
        before = snapshot(*mine)
        write(command, out)
        assert snapshot(*mine) == before
        put(out / COMMANDS[command], way, elsewhere / str(number))
        mine += [out / COMMANDS[command], elsewhere / str(number), elsewhere / f"{number}.gone"]
        before = snapshot(*mine)
        assert write(command, out).status == 1
        assert snapshot(*mine) == before


@pytest.mark.parametrize("command", [EXPORT, ASSIGN, ATLAS, PAGE])
def test_a_command_replaces_its_own_results_which_are_its_owners_alone(write, tmp_path, command):
    assert [write(command, tmp_path).status for _ in range(2)] == [0, 0]
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}
    assert outputs.written_files(tmp_path) == visible(tmp_path)


def test_a_folder_never_holds_two_results(write, tmp_path):
    assert write(EXPORT, tmp_path).status == 0
    before = snapshot(*tmp_path.iterdir())
    assert "`diet2vec export` wrote" in write("assign {home}/input --out {out}", tmp_path).err
    assert snapshot(*tmp_path.iterdir()) == before


def test_another_format_stays_only_if_it_is_of_the_same_result(tmp_path):
    def export(name, origin):
        def fill(drafts):
            (drafts / name).write_text(origin)

        outputs.write_folder(tmp_path, outputs.EXPORT, fill, origin, (name[-4:],))
        return visible(tmp_path)

    export("a.csv", "first")
    assert export("a.dta", "first") == {"a.csv", "a.dta"}
    assert export("a.dta", "second") == {"a.dta"}


def test_the_reader_is_told_of_results_but_not_of_diaries_or_the_demo(write, tmp_path):
    write(EXPORT, tmp_path / "b")
    results = visible(tmp_path / "b")
    for name in ("diary.csv", "meals.csv"):
        diaries.entries("2024-01").write_csv(tmp_path / "b" / name)
    copy = shutil.copytree(tmp_path / "b", tmp_path / "copy", copy_function=shutil.copyfile)
    assert outputs.written_files(tmp_path / "b") == results - {"meals.csv"}
    assert outputs.written_files(copy) == results - {"meals.csv"}
    assert write("demo {out} --people 1", tmp_path / "demo").status == 0
    assert outputs.written_files(tmp_path / "demo") == set()


def test_an_export_of_the_first_version_is_replaced_unless_it_was_changed(write, tmp_path):
    names = ["codebook.csv", "foods.csv", "old.csv"]
    for name in names:
        (tmp_path / name).write_text("old")
    (tmp_path / EXPORT_MARKER).write_text("\n".join(names))
    later = (tmp_path / EXPORT_MARKER).stat().st_mtime + 60
    os.utime(tmp_path / "foods.csv", (later, later))
    assert outputs.written_files(tmp_path) == {"codebook.csv", "old.csv"}
    assert "foods.csv: This file exists" in write(EXPORT, tmp_path).err
    (tmp_path / "foods.csv").unlink()
    assert write(EXPORT, tmp_path).status == 0
    assert "old.csv" not in visible(tmp_path)


def test_an_atlas_from_before_the_ledger_is_replaced(write, tmp_path):
    write(ATLAS, tmp_path)
    (tmp_path / outputs.LEDGER).unlink()
    assert write(ATLAS, tmp_path).status == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("report --out {out}/slide.pdf", "must end in .html"),
        ("export {out}/results.csv", "Name a folder"),
        ("export {home}", "is a home"),
        ("export {home}/dagster/x", "own files"),
        ("demo {home}/scratch/x", "own files"),
        ("report --out {home}/builds/x.html", "own files"),
    ],
)
def test_a_wrong_place_is_refused(write, tmp_path, command, cause):
    assert cause in write(command, tmp_path).err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("setting", FILE_SETTINGS)
def test_input_among_the_homes_own_files_is_refused_and_never_cleaned(built, build, setting):
    (file := built / "scratch" / "new.csv").write_text("mine")
    with pytest.raises(Refusal, match="Input cannot be in"):
        build(built, **{setting: [str(file)] if setting == "paths" else str(file)})
    build(built)
    assert file.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, "mine") for name in ("diet2vec.duckdb", "diet2vec.duckdb.wal", ".catalogue")),
        *((name, "mine") for name in (".lock", "dagster/dagster.yaml", "scratch/a", "builds/a")),
        *(("state.json", text) for text in ("", "[]", '{"a": 1}', '{"format": 1}')),
    ],
)
def test_someone_elses_folder_does_not_become_a_home(cli, tmp_path, name, text):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    assert "not diet2vec's" in cli("run", "--home", tmp_path).err
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == [text]


def test_what_a_user_keeps_in_a_home_outlasts_runs_and_forget(small, build, cli):
    (small / "atlas.html").write_text("mine")
    with duckdb.connect(small / "diet2vec.duckdb") as notebook:
        notebook.execute("CREATE TABLE mine AS SELECT 7")
    assert cli("forget", "person-003", "--home", small).status == 0
    assert (small / "atlas.html").read_text() == "mine"
    with duckdb.connect(small / "yours-1.duckdb") as notebook:
        assert notebook.sql("FROM mine").fetchall() == [(7,)]
    for name in ("state.json", "diet2vec.duckdb"):
        assert stat.S_IMODE((small / name).stat().st_mode) == 0o600
    (small / "diet2vec.duckdb").write_text("mine")
    with pytest.raises(Refusal, match="not diet2vec's catalogue"):
        build(small, diet_words=1)
    assert (small / "diet2vec.duckdb").read_text() == "mine"


@pytest.mark.parametrize("name", ["a%20b", "why?"])
def test_a_path_that_dagster_would_misread_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="Rename the folder"):
        Home(tmp_path / name).claim()
    assert not any(tmp_path.iterdir())


def test_results_go_to_a_path_with_any_characters(write, tmp_path):
    out = tmp_path / "a%20b?#'\"[x]{y}é"
    assert "Rename the folder" in write("export {out} --format duckdb", out).err
    assert write("export {out}", out).status == 0
    assert visible(tmp_path) == {out.name}
    assert "foods.parquet" in visible(out)
