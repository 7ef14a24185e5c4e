import shutil
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from homes import build_without_dagster
from polars.testing import assert_frame_equal

from diet2vec_assets.outcomes import api
from diet2vec_assets.store.home import Home

pytestmark = pytest.mark.usefixtures("without_dagster")

START, CUTOFF_DAY, DAYS, PEOPLE = date(2025, 1, 1), 40, 70, 120
CUTOFF = START + timedelta(CUTOFF_DAY)
MENUS = (
    ["lentil soup", "brown rice", "green salad", "tofu curry", "rye bread"],
    ["cheese burger", "french fries", "cola drink", "fried chicken", "apple pie"],
)
SECRET = "aunt zelda's stew"


def simulate():
    """Typed names without nutrients. Most who eat from the second menu stop after the cut-off."""
    rng, rows = np.random.default_rng(0), []
    for user in range(PEOPLE):
        stops = rng.random() < (0.1, 0.8)[user % 2]
        for day in range(CUTOFF_DAY + 5 if stops else DAYS):
            foods = [*map(str, rng.choice(MENUS[user % 2], 2, replace=False))]
            foods += [SECRET] * (user == 0)
            if rng.random() < 0.8:
                rows += [(user, START + timedelta(day), "lunch", food) for food in foods]
    return pl.DataFrame(rows, ["user_id", "date", "meal", "food_name"], orient="row")


def build(folder, settings=(), **tables):
    (folder / "input").mkdir(parents=True)
    for name, table in tables.items():
        table.write_parquet(folder / "input" / f"{name}.parquet")
    build_without_dagster(
        folder / "home", "diet_words", "users", "weights", paths=folder / "input", **dict(settings)
    )
    return folder / "home"


def table(home, name):
    return Home(home).published()[name].scan(name).collect()


@pytest.fixture(scope="module")
def diary():
    return simulate()


@pytest.fixture(scope="module")
def typed_home(diary, tmp_path_factory):
    home = build(tmp_path_factory.mktemp("typed"), {"cutoff": str(CUTOFF)}, entries=diary)
    build_without_dagster(home, "outcome_forecasts", "support_messages")
    return home


def test_rows_from_the_cutoff_on_change_no_feature(diary, tmp_path):
    names = [*MENUS[0], *MENUS[1]]
    foods = pl.DataFrame({"food_id": names, "food_name": names, "calories": range(100, 600, 50)})
    listed = pl.col("food_name").is_in(names)
    entries = diary.with_columns(
        food_id=pl.when(listed).then("food_name"), food_name=pl.when(~listed).then("food_name")
    )
    weights = diary.select("user_id", "date", weight_kg=70.0 + pl.col("user_id")).unique()
    later = pl.col("date") >= CUTOFF
    # Other meals, new people, a newly typed name, a newly listed food, and other weights.
    rewritten = pl.concat(
        [
            entries.filter(~later),
            entries.filter(later).with_columns(food_id=pl.lit("kimchi"), food_name=None),
            entries.filter(later).with_columns(
                pl.col("user_id") + 60, food_id=None, food_name=pl.lit("fried rice soup")
            ),
        ],
        how="vertical_relaxed",
    )
    kimchi = pl.DataFrame({"food_id": "kimchi", "food_name": "green kimchi", "calories": 15})
    homes = [
        build(tmp_path / "first", entries=entries, foods=foods, weights=weights),
        build(
            tmp_path / "second",
            entries=rewritten,
            foods=pl.concat([kimchi, foods], how="vertical_relaxed"),
            weights=weights.with_columns(pl.col("weight_kg") + 5 * later.cast(pl.Int32)),
        ),
    ]
    for home in homes:
        build_without_dagster(home, "outcome_features", cutoff=str(CUTOFF))
    first, second = (table(home, "outcome_features") for home in homes)
    assert len(first) == PEOPLE
    assert first["_v0"].std() > 0
    assert first["starting_weight_kg"].null_count() == 0
    assert_frame_equal(first, second, check_exact=True)
    assert not table(homes[0], "food_vectors").equals(table(homes[1], "food_vectors"))


def test_a_planted_churn_effect_is_found_and_weight_is_skipped(cli, typed_home):
    churn, weight = cli("outcomes", "--json", "--home", typed_home).json
    assert (churn["diet_adds"], churn["diet_adds_when_shuffled"]) == (True, False)
    assert churn["baseline_low"] < 0.5 < 0.7 < churn["with_diet_low"]
    assert (churn["cutoff"], churn["horizon_days"]) == (str(CUTOFF), DAYS - CUTOFF_DAY)
    assert weight["skipped"] == "The input has no weigh-ins."


def test_messages_follow_each_persons_risk_and_diary(typed_home, diary):
    messages = api.support_messages(typed_home)
    assert messages["user_id"].dtype == pl.Int64
    assert sorted(messages["user_id"]) == list(range(PEOPLE))
    for user, _, _, risk, _, message in messages.iter_rows():
        own = diary.filter(user_id=user)
        lapsed = own["date"].max() < START + timedelta(DAYS - 14)
        assert (risk == "lapsed") == lapsed
        assert f"{own['date'].n_unique()} days" in message
        counts = dict(own.filter(pl.col("food_name") != SECRET)["food_name"].value_counts().rows())
        most = max(counts.values())
        assert any(
            f"“{food}”, logged {most} times" in message for food in counts if counts[food] == most
        )
    active = messages.drop_nulls("churn_risk")
    second_menu = pl.col("user_id") % 2 == 1
    assert active.filter(second_menu)["risk"].mode().to_list() == ["high"]
    assert active.filter(~second_menu)["risk"].mode().to_list() == ["low"]


def test_a_name_that_few_people_typed_is_in_no_message(cli, typed_home):
    assert "zelda" not in cli("messages", "--json", "--home", typed_home).out
    assert "zelda" not in table(typed_home, "diary_facts").write_json()


def test_naming_a_word_only_relabels_the_facts(typed_home, tmp_path):
    home, before = shutil.copytree(typed_home, tmp_path / "home"), table(typed_home, "diary_facts")
    word, meal = before.select("diet_word", "_meal_word").row(0)
    names = {"diet_names": {str(word): "Western"}, "meal_names": {str(meal): "Supper"}}
    session = build_without_dagster(home, "support_messages", **names)
    assert {*session.seconds} == {"meal_words", "diet_words", "diary_facts", "support_messages"}
    # Computed again with other names, it would have another version.
    version = Home(typed_home).published()["diary_facts"].version
    assert session.builds["diary_facts"].version == version
    after, labels = table(home, "diary_facts"), ["diet_name", "diet_meal", "favourite_meal"]
    assert_frame_equal(after.drop(labels), before.drop(labels))
    assert after.select("diet_name", "favourite_meal").row(0) == ("Western", "Supper")
    profiles = Home(home).published()["diet_words"].read("diet_word_profiles")
    expected = profiles.select("word", "name", pl.col("top_meals").list.first())
    assert {*after.select("diet_word", "diet_name", "diet_meal").rows()} == {*expected.rows()}
    assert "Western" in api.support_messages(home)["diet_name"]


def test_faulty_templates_are_refused_before_any_model_is_fitted(cli, home, tmp_path):
    (tmp_path / "mine.toml").write_text('opening = "Hello {name}."')
    result = cli("messages", "--message-templates", tmp_path / "mine.toml", "--home", home)
    assert "unknown placeholder {name}" in result.err
    assert "outcome_features" not in result.err


def test_messages_can_be_narrowed(cli, typed_home):
    def messages(*flags):
        return cli("messages", *flags, "--json", "--home", typed_home).json

    everyone = messages()
    assert messages("7") == [row for row in everyone if row["user_id"] == 7]
    word = everyone[0]["diet_word"]
    assert messages("--risk", "high", "--diet-word", word) == [
        row for row in everyone if (row["risk"], row["diet_word"]) == ("high", word)
    ]
    assert sorted((row["diet_word"], row["risk"]) for row in messages("--examples")) == sorted(
        {(row["diet_word"], row["risk"]) for row in everyone}
    )


def test_edited_templates_take_effect_and_faulty_ones_are_refused(cli, typed_home, tmp_path):
    home, file = shutil.copytree(typed_home, tmp_path / "home"), tmp_path / "mine.toml"
    before = api.support_messages(home, 7)
    assert cli("messages", "--write-templates", file).status == 0
    assert "exists" in cli("messages", "--write-templates", file).err
    build_without_dagster(home, "support_messages", message_templates=file)
    assert_frame_equal(api.support_messages(home, 7), before)
    file.write_text(f'opening = "Hello."\ndiet.{before["diet_word"][0]}.closing = "{{diet_name}}"')
    build_without_dagster(home, "support_messages")
    assert api.support_messages(home, 7)["message"][0] == f"Hello. {before['diet_name'][0]}"
    file.write_text('opening = "Hello."\ndiet.99.closing = "Bye."')
    build_without_dagster(home, "support_messages")
    assert "nobody has: 99" in cli("messages", "--home", home).err
    file.write_text('opening = "Hello {name}."')
    assert "unknown placeholder {name}" in cli("messages", "--home", home).err
    file.unlink()
    assert "cannot be read" in cli("messages", "--home", home).err
    assert_frame_equal(api.support_messages(home, 7, message_templates=None), before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["messages", "1190"], "1190: There is no such user"),
        (["messages", "--diet-word", "99"], "Nobody has diet word 99"),
        (["outcomes", "age"], "no users table"),
        (["outcomes", "--cutoff", "soon"], "write a date"),
        (["outcomes", "--cutoff", "2020-01-01"], "nothing is logged before"),
    ],
)
def test_bad_requests_are_refused_and_not_remembered(cli, typed_home, arguments, cause):
    state = Home(typed_home).state()
    result = cli(*arguments, "--home", typed_home)
    assert result.status == 1
    assert cause in result.err
    assert Home(typed_home).state() == state


def test_an_undated_survey_predicts_columns_and_skips_the_rest(cli, diary, tmp_path):
    entries = diary.with_columns(day=pl.col("date").dt.ordinal_day()).filter(pl.col("day") <= 4)
    rng, ids = np.random.default_rng(1), np.arange(PEOPLE)
    users = pl.DataFrame(
        {
            "user_id": ids,
            "bmi": 22 + 6 * (ids % 2) + rng.normal(size=PEOPLE),
            "town": np.array(["north", "south"])[ids % 2],
            "luck": rng.normal(size=PEOPLE),
            "email": [f"{user}@example.org" for user in ids],
        }
    )
    home = build(tmp_path, entries=entries.drop("date"), users=users)
    build_without_dagster(home, "outcome_scores")
    assert api.outcome_scores(home)["skipped"].to_list() == ["The diary has no dates."] * 2
    scores = api.outcome_scores(home, outcome_columns=["bmi", "town", "luck", "email"])
    assert scores["diet_adds"].to_list() == [None, None, True, True, False, None]
    assert "adds nothing" in scores["verdict"][4]
    predicted = api.outcome_predictions(home).filter(outcome="town", category="south")
    assert ((predicted["predicted"] > 0.5) == (predicted["user_id"] % 2 == 1)).all()

    settings = {"outcome_columns": ["bmi"], "outcome_covariates": ["town", "bmi"]}
    build_without_dagster(home, "outcome_forecasts", "support_messages", **settings)
    adjusted = api.outcome_scores(home)
    assert 0.8 < adjusted["baseline"][2] < 0.95
    assert not adjusted["diet_adds"][2]

    result = cli("messages", "--json", "--home", home)
    assert {row["risk"] for row in result.json} == {"unknown"}
    assert "The diary has no dates." in result.err


def test_one_person_gets_a_message_with_their_own_words_but_no_model(diary, tmp_path):
    home = build(tmp_path, entries=diary.filter(user_id=0))
    build_without_dagster(home, "outcome_forecasts", "support_messages")
    assert "needs 50 people" in api.outcome_scores(home)["skipped"][0]
    message = api.support_messages(home)["message"].item()
    assert SECRET in message
    assert "group" not in message


def test_the_demo_has_its_planted_weight_effect_and_none_when_shuffled(cli, module_home):
    build_without_dagster(module_home, "outcome_forecasts")
    scores = api.outcome_scores(module_home)
    assert scores.filter(outcome="weight_change")["gain_low"].item() > 0.2
    assert scores["diet_adds_when_shuffled"].to_list() == [False, False]
    shown = cli("outcomes", "--home", module_home).out
    assert "weight_change: Diet adds to the baseline." in shown
    assert "simulated" in shown
    ways = table(module_home, "users").select("user_id", way="simulated_way_of_eating")
    expected = api.outcome_forecasts(module_home).join(ways, on="user_id")
    means = dict(expected.group_by("way").agg(pl.col("weight_change_kg").mean()).rows())
    assert means["low_carb"] < -2 < means["meat_and_potatoes"]
