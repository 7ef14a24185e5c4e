"""Entries never vanish with a file that is spoiled, unreachable or unrecognised."""

import diaries
import pytest
from diaries import query, stored

from diet2vec_assets.errors import Refusal


def test_a_spoiled_file_is_refused_instead_of_losing_its_month(small, build, cli):
    before, path = stored(small).keys(), small / "input" / "entries-2024-03.csv"
    lines = path.read_text().splitlines(keepends=True)
    spoiled = [
        "",
        "<html>502 Bad Gateway</html>",
        lines[0],
        "".join(lines[:40]),
        "".join(lines)[:-2],
        "user_id,age\nperson-001,40\n",
    ]
    for text in spoiled:
        path.write_text(text)
        with pytest.raises(Refusal, match="entries-2024-03"):
            build(small)
        assert stored(small).keys() == before
        assert "entries-2024-03" in cli("check", small / "input", "--home", small).err
    path.unlink()
    path.symlink_to(small / "unplugged" / path.name)
    with pytest.raises(Refusal, match="entries-2024-03"):
        build(small)


def test_rows_and_files_may_still_be_removed(small, build):
    path = small / "input" / "entries-2024-03.csv"
    header, *rows = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *rows[-40:]]))
    (small / "input" / "entries-2024-01.csv").unlink()
    (small / "input" / "entries-2024-04.csv").write_text(header)
    build(small)
    assert query(small, "FROM entries").height == 40


def test_a_new_export_beside_the_old_one_is_stored_once(small, build):
    before, path = query(small, "FROM entries").height, small / "input" / "entries-2024-03.csv"
    path.with_stem("diary (1)").write_text(path.read_text() + "person-001,2024-03-09,tea,egg,1\n")
    build(small)
    assert query(small, "FROM entries").height == before + 1
    assert query(small, "SELECT reason, count(*) FROM audit GROUP BY ALL").rows() == [
        ("the same row is in another file", before / 2)
    ]


def test_an_export_hides_no_diary_and_is_no_input(small, cli, tmp_path):
    for person, folder in enumerate(("study/a", "study/b")):
        (tmp_path / folder).mkdir(parents=True)
        diaries.entries("2024-01", [person]).write_csv(tmp_path / folder / "log.csv")
    diaries.foods().write_csv(tmp_path / "study/foods.csv")
    assert cli("export", tmp_path / "study/b", "--home", small).status == 0
    result = cli("check", tmp_path / "study", "--json", "--home", small).json
    assert (result["users"], len(result["files"]), result["unrecognised"]) == (2, 3, [])


def test_run_says_what_each_column_was_read_as(small, cli):
    path = small / "input" / "typed.csv"
    path.write_text(
        "User,Date,Meal,Food,kJ,Mood\nAnn,2024-03-09,tea,Bun,lots,3\nann,2024-03-09,tea,Bun,9,3\n"
    )
    said = cli("run", "--select", "entries", "--home", small).out
    assert "kJ as calories\n    Not read: Mood" in said
    assert "unreadable calories" in said
    assert "letter case" in said
