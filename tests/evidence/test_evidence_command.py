import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import diet2vec_assets as diet2vec
from diet2vec_assets.errors import Refusal
from diet2vec_assets.evidence.api import evidence
from diet2vec_assets.store.home import Home

pytestmark = pytest.mark.usefixtures("without_dagster")


@pytest.fixture(scope="module")
def found(survey):
    return evidence(survey / "home")


@pytest.fixture
def copy(survey, tmp_path):
    return shutil.copytree(survey / "home", tmp_path / "home")


@pytest.fixture(scope="module")
def people(survey):
    """Those with a diet word and a weight, straight from the input."""
    with Home(survey / "home").connect() as connection:
        words = connection.sql("FROM diet_words").pl()
    users = pl.read_parquet(survey / "input/users.parquet")
    return users.join(words, on="user_id").filter(pl.col("WTDR") > 0)


def test_planted_ways_of_eating_are_stable_clusters(found):
    assert found.verdicts["structure"] == "clusters"
    assert found.verdicts["stability"] == "3 of 3 stable"
    assert found["diet_word_counts"].filter("current")["separated"].item()


def test_the_flow_accounts_for_everyone(found):
    flow = found["flow"]
    assert flow.filter(unit="people").select("description", "excluded", "remaining").rows() == [
        ("Named in the input", 0, 63),
        ("Excluded: in the users table, but without a diary", 1, 62),
        ("Excluded: every entry was set aside", 1, 61),
        ("Excluded: no meal with a word", 1, 60),
        ("Given a diet word", 0, 60),
        ("Excluded: not in the users table", 1, 59),
        ("Excluded: no usable survey weight", 2, 57),
        ("In the survey estimates", 0, 57),
    ]
    assert flow.filter(unit="entries")["remaining"].to_list() == [482, 481, 481]
    assert flow.filter(unit="meals")["remaining"].to_list() == [241, 240, 240]


def test_prevalence_and_profiles_are_weighted(found, people):
    prevalence, profiles = found["diet_prevalence"], found["diet_characteristics"]
    assert {*prevalence["variable"]} == {None, "way", "age"}
    assert people["word"].n_unique() == 3
    for (word,), members in people.group_by("word"):
        overall = prevalence.filter(pl.col("variable").is_null(), word=word).row(0, named=True)
        assert overall["people"] == len(members)
        assert overall["prevalence"] == pytest.approx(members["WTDR"].sum() / people["WTDR"].sum())
        age = members["age"].dot(members["WTDR"]) / members["WTDR"].sum()
        assert profiles.filter(word=word, variable="age")["estimate"].item() == pytest.approx(age)
        ways = profiles.filter(word=word, variable="way")
        assert dict(ways.select("level", "estimate").rows()) == {
            way: pytest.approx(float(way == members["way"][0]))
            for way in ("dairy", "fruit", "meat")
        }
        assert ways["se"].null_count() == 3
    assert "sodium_mg" not in profiles["variable"]  # unknown, so not zero


def test_the_usual_method_finds_the_same_three_groups(found):
    patterns = found["usual_patterns"].filter(method="kmeans_on_shares")
    assert sorted(patterns["top_groups"].to_list()) == [["dairy"], ["fruit"], ["meat"]]
    assert patterns["overlap"].to_list() == [1, 1, 1]
    assert found["usual_clusters"].height == 60
    assert found.verdicts["comparison"] == "tie"


def test_the_methods_paragraph_has_this_runs_numbers(found):
    for fact in (
        "481 entries",
        "61 people",
        "241 meals",
        "3 diet words",
        "4 bootstrap resamples",
        "3 food groups",
        "of 57 people",
        "survey weights, 2 strata and 8 primary sampling units",
    ):
        assert fact in found.methods


def test_the_command_prints_everything_but_ids(cli, survey, found):
    home = ["--home", survey / "home"]
    text, as_json = cli("evidence", *home), cli("evidence", "--json", *home)
    assert "People form clusters" in text.out
    assert as_json.json["methods"] == found.methods
    assert as_json.json["diet_stability"] == found["diet_stability"].to_dicts()
    assert not text.err  # nothing was built again
    assert "-Kx9_a" not in text.out + as_json.out
    assert "100.0" in cli("evidence", "--by", "way", *home).out
    assert "way, age" in cli("evidence", "--by", "psu", *home).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "are not there"),
        ("food_id,colour\n1,red\n", "needs rows with"),
        ("food_id,category\n5,fruit\n", "is one of this home's"),
        ("food_name,category\nApple,fruit\napple,meat\n", "two groups"),
    ],
)
def test_a_bad_table_of_groups_is_refused_and_not_remembered(cli, copy, tmp_path, text, cause):
    before = Home(copy).state()
    if text:
        (tmp_path / "bad.csv").write_text(text)
    result = cli("evidence", "--food-groups", tmp_path / "bad.csv", "--home", copy)
    assert (result.status, cause in result.err) == (1, True), result.err
    assert Home(copy).state() == before


def test_too_few_groups_skip_only_the_comparison(build_evidence, copy):
    few = pl.DataFrame({"Food": ["APPLE"], "Group": ["fruit"]})
    skipped = diet2vec.diet_evidence(home=copy, food_groups=few).skipped
    assert "of the energy" in skipped["method_comparison"]
    build_evidence(copy, food_groups=None)
    without = evidence(copy)
    assert [*without.verdicts] == ["structure", "stability"]
    assert "k-means clusters" not in without.methods
    with pytest.raises(Refusal, match="--food-groups"):
        without["method_comparison"]


def test_groups_by_name_reach_foods_that_one_person_typed(build, tmp_path):
    kinds = ["apple", "beef", "milk"]
    rows = [
        (f"p{person}", day, "lunch", f"{kinds[(person + day) % 3]} of p{person}", 100 + 90 * day)
        for person in range(21)
        for day in (1, 2)
    ]
    diary = pl.DataFrame(rows, ["user_id", "day", "meal", "food_name", "calories"], orient="row")
    name = pl.col("food_name")
    groups = diary.select(name.str.to_uppercase(), category=name.str.split(" ").list.first())
    settings = {"paths": diary, "food_groups": groups, "diet_words": 3}
    builds = build(tmp_path, "method_comparison", **settings).builds
    assert not builds["foods"].scan("foods").collect()["public"].any()
    assert {*builds["method_comparison"].read("usual_loadings")["food_group"]} == {*kinds}


def test_naming_a_word_only_relabels(build, copy, found):
    built, session = Home(copy).published(), build(copy, diet_names={"1": "Western"})
    assert {*session.seconds} == {"diet_words", "diet_prevalence", "diet_stability"}
    # Computed again with another name, a build would have another version.
    assert all(session.builds[name].version == built[name].version for name in session.seconds)
    name = pl.when(pl.col("word") == 1).then(pl.lit("Western")).otherwise("name").alias("name")
    renamed = evidence(copy).tables
    for table, before in found.tables.items():
        assert_frame_equal(
            renamed[table], before.with_columns(name) if "name" in before else before
        )


def test_the_design_can_be_ignored_but_not_misspelt(build, copy):
    with pytest.raises(Refusal, match="no column 'wt'"):
        evidence(copy, survey_weight_column="wt")
    with pytest.raises(Refusal, match="not all numbers"):
        evidence(copy, survey_weight_column="way")
    none = dict.fromkeys(("survey_weight_column", "stratum_column", "psu_column"), "")
    table = build(copy, "diet_prevalence", **none).builds["diet_prevalence"].read("diet_prevalence")
    overall = table.filter(pl.col("variable").is_null())
    assert overall["prevalence"].to_list() == pytest.approx([1 / 3] * 3)
    assert overall["se"].to_list() == pytest.approx([(2 / 9 / 59) ** 0.5] * 3)


def test_one_diary_without_nutrients_has_a_flow_and_nothing_to_test(
    build, build_evidence, cli, tmp_path
):
    diary = "user_id,day,meal,food_id,servings\nme,1,lunch,1,1\nme,2,lunch,2,1\n"
    (tmp_path / "diary.csv").write_text(diary)
    (tmp_path / "foods.csv").write_text("food_id,food_name\n1,rice\n2,bean soup\n")
    build(tmp_path / "home", paths=[*tmp_path.iterdir()])
    build_evidence(tmp_path / "home")
    result = cli("evidence", "--json", "--home", tmp_path / "home").json
    assert {*result["skipped"]} == {"diet_stability", "diet_word_counts", "method_comparison"}
    assert "1 person" in result["methods"]
    assert "nutrients per kcal" not in result["methods"]
    assert "Skipped" in cli("evidence", "--home", tmp_path / "home").out
