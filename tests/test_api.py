import inspect
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import diet2vec_assets as diet2vec

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text()
WITHOUT_A_HOME = {"fetch_nhanes", "write_demo", "write_templates"}
DIARY = {
    "user_id": [4, 4, 5, 5],
    "date": ["2024-01-01"] * 4,
    "meal": ["lunch", "dinner"] * 2,
    "food_name": ["Rice", "Tea", "Rice", "Soup"],
    "calories": [200.0, None, 200.0, 90.0],
}


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DIET2VEC_HOME", "")  # so that the examples' own is undone
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})
    assert "Western" in pl.read_csv("results/diet_stability.csv")["name"]
    assert diet2vec.words("diet", home="study")["size"].sum() == 39
    assert not [*Path("study").rglob("frame-*")]
    assert not Path("data").exists()


def test_every_public_name_is_documented_and_takes_its_home_alike():
    for name in diet2vec.__all__:
        assert re.search(rf"`{name}\b", PAGE), name
        public = getattr(diet2vec, name)
        if (inspect.isfunction(public) and name not in WITHOUT_A_HOME) or name == "Advisor":
            assert inspect.signature(public).parameters["home"].default is None, name


@pytest.mark.parametrize(
    "path",
    [
        "advice:Advisor",
        "nutrition:Person foods_near group_curves nutrient_groups plan",
        "evidence.api:evidence",
        "healthiness.api:perceived_healthiness word_healthiness health_halos healthiness_study",
        "outcomes.api:outcome_scores outcome_predictions outcome_forecasts support_messages",
        "report.api:write_atlas write_person_page",
    ],
)
def test_the_import_paths_of_version_0_1_give_the_same_objects(path):
    module, names = path.split(":")
    found = __import__(f"diet2vec_assets.{module}", fromlist=names.split())
    for name in names.split():
        assert getattr(found, name) is getattr(diet2vec, name.replace("evidence", "diet_evidence"))


def test_a_frame_of_either_kind_is_read_as_its_file_is(tmp_path, build):
    pl.DataFrame(DIARY).write_parquet(tmp_path / "diary.parquet")
    pandas = pd.DataFrame(DIARY).assign(date=lambda rows: pd.to_datetime(rows["date"]))
    given = [tmp_path / "diary.parquet", pl.LazyFrame(DIARY), pandas.set_index("user_id")]
    builds = [
        build(tmp_path / str(n), "entries", paths=table).builds for n, table in enumerate(given)
    ]
    first, *others = (found["entries"].scan("entries").collect() for found in builds)
    for other in others:
        assert_frame_equal(first, other)
    assert not build(tmp_path / "1", "entries").seconds
    assert not build(tmp_path / "1", "entries", paths=pl.DataFrame(DIARY)).seconds
    build(tmp_path / "1", "entries", paths=pl.DataFrame(DIARY).head(2))
    assert len([*(tmp_path / "1").rglob("frame-*")]) == 1
    with pytest.raises(diet2vec.Refusal, match="not a dict"):
        diet2vec.check(DIARY, home=tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.set_index("user_id", drop=False),
        lambda rows: rows.assign(date=pd.to_datetime(rows["date"]).dt.to_period("D")),
        lambda rows: rows.assign(date=pd.to_datetime(rows["date"] + " 00:30+05:30")),
        lambda rows: rows.assign(note=pd.Categorical([1, "a", 1, "a"])),
        lambda rows: rows.assign(cholesterol_mg=5.4e-79),  # as pandas reads a SAS file's zeros
    ],
)
def test_what_pandas_makes_of_a_diary_is_the_same_diary(change, tmp_path):
    found = diet2vec.check(change(pd.DataFrame(DIARY)), home=tmp_path)
    assert (found["entries"], found["users"], found["first_date"]) == (4, 2, "2024-01-01")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (pd.DataFrame(DIARY).assign(day=pd.Timedelta(days=1)), "day column holds Duration"),
        (pd.DataFrame(DIARY).rename(columns={"meal": "date"}), "cannot be read"),
        (pd.Series([1]), "not a Series"),
        # Named after its content, the person would be another after any edit, and beyond `forget`.
        (
            pd.DataFrame({"Day": ["2024-01-01"], "Food Name": "Rice", "Amount": "1 g"}),
            "Your data frame: .* Add a user_id",
        ),
    ],
)
def test_a_frame_that_cannot_be_read_is_refused(rows, cause, tmp_path):
    with pytest.raises(diet2vec.Refusal, match=cause):
        diet2vec.check(rows, home=tmp_path)


@pytest.mark.usefixtures("without_dagster")
def test_a_frame_that_is_given_again_leaves_nothing_of_a_forgotten_person(tmp_path):
    diary = pl.DataFrame(DIARY).with_columns(user_id=pl.format("person-{}", "user_id"))
    diet2vec.run(tmp_path, paths=diary, select="entries")
    diet2vec.forget("person-5", home=tmp_path)
    outcome = diet2vec.run(tmp_path, paths=diary.reverse(), select="entries")
    assert outcome.builds["entries"].report.figures["forgotten"] == 2
    for file in tmp_path.rglob("*.parquet"):
        assert "person-5" not in pl.read_parquet(file).write_json()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda home: diet2vec.run(home, paths=[]), "is empty"),
        (lambda home: diet2vec.run(home, months=("2025-01-01", "2025-01-31")), "like 2024-01"),
        (lambda home: diet2vec.run(home, months="2025-01"), "like 2024-01"),
        (lambda home: diet2vec.diet_evidence(home, diet_words=5), "a setting for `run`"),
        (lambda home: diet2vec.run(home.parent / "input"), "holds tables"),
    ],
)
def test_a_slip_is_refused_and_changes_nothing(demo_home, call, cause):
    before = diet2vec.status(demo_home)
    with pytest.raises(diet2vec.Refusal, match=cause):
        call(demo_home)
    assert diet2vec.status(demo_home) == before
