"""What was built stays built."""

import dagster as dg
import diaries
import pytest
from diaries import query, stored

import diet2vec_assets as diet2vec
from diet2vec_assets.definitions import defs

FEATURES = ("support_messages", "diet_prevalence", "atlas")


def add_people(home):
    diaries.entries("2024-02", range(12)).write_csv(home / "input" / "entries-2024-02.csv")


def tables(home):
    return {*query(home, "SHOW TABLES")["name"]}


def materializations(home, name):
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        return instance.fetch_materializations(dg.AssetKey(name), limit=9).records


def test_a_feature_is_a_materialization_and_is_refreshed_until_it_is_dropped(small, cli, build):
    assert len(diet2vec.support_messages(small)) == 10
    [record] = materializations(small, "support_messages")
    assert record.run_id
    add_people(small)
    assert "support_messages" in diet2vec.status(small)["pending"]
    build(small)
    assert len(query(small, "FROM support_messages")) == 12

    assert "diet_words" not in cli("drop", "diary_facts", "--home", small).out
    assert not {"diary_facts", "support_messages"} & tables(small)
    assert not materializations(small, "support_messages")
    assert not {"diary_facts", "support_messages"} & {*build(small, diet_words=1).seconds}
    assert "Name a feature" in cli("drop", "diet_words", "--home", small).err


@pytest.mark.usefixtures("without_dagster")
def test_dropping_the_atlas_takes_its_page_out_of_the_home(home):
    page = diet2vec.write_atlas(home)
    assert diet2vec.drop("report", home=home) == ["word_maps", "atlas"]
    assert not page.exists()


def test_renaming_a_word_relabels_and_computes_nothing_else(small, build):
    build(small, *FEATURES, "flow")
    before, versions = query(small, "FROM diet_prevalence"), diet2vec.status(small)["assets"]
    outcome = diet2vec.name_word("diet", 1, "Western", home=small)
    assert {*outcome.seconds} == {"diet_words", "diary_facts", *FEATURES}
    assert not outcome.pending
    for name in ("diet_words", "diet_prevalence"):
        assert outcome.builds[name].version == versions[name]["version"]
    after = query(small, "FROM diet_prevalence")
    assert after.drop("name").equals(before.drop("name"))
    assert after.filter(word=1)["name"].to_list() == ["Western"]
    assert "Western" in query(small, "FROM support_messages")["diet_name"]
    assert "Western" in (small / "atlas.html").read_text()
    assert "flow" in tables(small)


def test_a_foods_new_name_passes_up_as_if_it_had_been_there_from_the_start(small, build, tmp_path):
    word = query(small, "SELECT word FROM food_words WHERE food_id = 'bacon'").item()
    names = {"food_names": {str(word): "Rashers"}}
    assert {*build(small, **names).seconds} == {"food_words", "meal_words", "diet_words"}
    build(
        tmp_path / "new", paths=small / "input", food_words=8, meal_words=4, diet_words=2, **names
    )
    for level in ("food", "meal", "diet"):
        words = diet2vec.words(level, home=small)
        assert words.equals(diet2vec.words(level, home=tmp_path / "new"))
        assert words["name"].str.contains("Rashers").any()


def test_a_feature_that_fails_costs_neither_the_hierarchy_nor_other_features(small, cli, build):
    (templates := small / "mine.toml").write_text('opening = "Hello."')
    build(small, *FEATURES, message_templates=templates)
    templates.write_text("not TOML")
    add_people(small)
    result = cli("run", "--json", "--home", small)
    assert [*result.json["failed"]] == result.json["pending"] == ["support_messages"]
    assert "diet2vec drop support_messages" in result.err
    assert len(query(small, "FROM diet_words")) == 12
    assert query(small, "SELECT sum(people) FROM diet_prevalence").item() == 12
    assert "support_messages" not in tables(small)

    before = stored(small)
    with pytest.raises(diet2vec.Refusal, match="cannot be read"):
        diet2vec.run(small, message_templates=small / "typo.toml")
    assert stored(small) == before
    templates.write_text('opening = "Hello again."')
    build(small)
    assert query(small, "FROM support_messages")["message"].to_list() == ["Hello again."] * 12


def test_without_its_vectors_a_new_home_still_gets_its_words_and_atlas(tmp_path):
    home, folder = tmp_path / "home", diaries.write(tmp_path / "input")
    config = {"home": str(home), "paths": [str(folder)], "vectors_path": str(tmp_path / "gone")}
    names = ("healthiness_model", "food_healthiness", "word_maps", "atlas")
    with dg.DagsterInstance.ephemeral() as instance:
        result = defs.resolve_job_def("everything").execute_in_process(
            {"resources": {"diet2vec": {"config": config}}},
            instance=instance,
            asset_selection=[*map(dg.AssetKey, names)],
            raise_on_error=False,
        )
        assert not result.success
        atlas = instance.get_latest_materialization_event(dg.AssetKey("atlas"))
    assert len(query(home, "FROM diet_words")) == 10
    assert atlas.asset_materialization.metadata["path"].value == str(home / "atlas.html")
    assert (home / "atlas.html").exists()


@pytest.mark.usefixtures("without_dagster")
def test_a_feature_is_built_again_without_a_forgotten_person(small, build):
    build(small, "support_messages")
    diet2vec.forget("person-003", home=small)
    people = query(small, "FROM support_messages")["user_id"]
    assert len(people) == 9 and "person-003" not in people
