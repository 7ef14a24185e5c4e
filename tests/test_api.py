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
