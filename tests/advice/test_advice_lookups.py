import subprocess
import sys
from collections import Counter

import numpy as np
import polars as pl
import pytest

from diet2vec_assets.advice import Advisor, indexing
from diet2vec_assets.advice.goals import GOALS
from diet2vec_assets.api import GRAPH
from diet2vec_assets.diary import lookup
from diet2vec_assets.diary.meals import People
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.nutrient_score import nutrient_score
from diet2vec_assets.healthiness.perception import starter_ratings
from diet2vec_assets.healthiness.vectors.words import vocabulary_of
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.pipeline.session import open_session
from diet2vec_assets.report.person import usual_meals
from diet2vec_assets.sources.demo.menu import read_catalogue
from diet2vec_assets.store.home import Home

EVERYDAY = ("Black coffee", "Cola", "White bread", "White rice", "Banana", "Bacon", "Whole milk")


def serving(stored, food_id):
    return stored["foods"].with_columns(nutrient_score()).filter(food_id=food_id).row(0, named=True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("BANANA", "banana"), ("chiken brest", "chicken breast"), ("a cup of coffee", "coffee")],
)
def test_a_loose_name_finds_its_food_and_says_which(advisor, typed, meant):
    assert meant in advisor.food(typed)["food_name"][0].lower()
    assert advisor.similar(typed)["for_food_id"][0] == advisor.food(typed)["food_id"][0]


def test_an_unknown_food_gets_the_nearest_names_but_an_unknown_user_nobody(advisor, eaters):
    with pytest.raises(Refusal, match=r"nearest names are: .*(?i:banana)"):
        advisor.similar("bxnxnx")
    with pytest.raises(Refusal) as refusal:
        advisor.recommend(eaters[0] + "x")
    assert refusal.value.place == eaters[0] + "x"
    assert not any(user in refusal.value.cause for user in eaters)


def test_similar_foods_are_of_a_kind_and_in_order(advisor, stored):
    found = advisor.similar("White rice")
    assert advisor.food("White rice")["food_id"][0] not in found["food_id"]
    assert found["distance"].is_sorted()
    assert found["food_name"].str.contains("(?i)rice").mean() > 0.7
    assert found["food_id"].dtype == stored["foods"]["food_id"].dtype


def test_similar_users_match_a_plain_search(advisor, stored, eaters):
    people = stored["diet_vectors"]
    points = people["vector"].to_numpy()
    gaps = np.linalg.norm(points - points[people["user_id"].index_of(eaters[0])], axis=1)
    expected = people["user_id"][np.argsort(gaps)[1:6]].to_list()
    assert advisor.similar_users(eaters[0], count=5)["user_id"].to_list() == expected


def test_similar_meals_share_the_dish(advisor):
    meals = advisor.similar_meals(["spaghetti", "marinara sauce"], count=3)
    for foods in meals["foods"]:
        assert foods.struct["food_name"].str.contains("(?i)spaghetti|pasta|marinara").any()


def test_swaps_are_substitutes_not_companions(advisor):
    names = advisor.swap("Black coffee")["food_name"].str.to_lowercase()
    assert names.str.contains("tea").any()
    assert not names.str.contains("milk|sugar|half and half").any()


@pytest.mark.parametrize("food", EVERYDAY)
def test_swaps_vary_and_their_figures_add_up(advisor, stored, food):
    swaps = advisor.swap(food)
    assert len(swaps) == 5
    assert max(Counter(swaps["word"]).values()) <= 2
    for swap in swaps.iter_rows(named=True):
        new, old = serving(stored, swap["food_id"]), serving(stored, swap["for_food_id"])
        logged = stored["entries"].filter(food_id=swap["food_id"])["servings"]
        assert logged.min() / 2 <= swap["servings"] <= logged.max() * 1.5
        for name in NUTRIENTS:
            change = swap[f"{name}_change"]
            if new[name] is None or old[name] is None:
                assert change is None
            else:
                expected = new[name] * swap["servings"] - old[name] * swap["for_servings"]
                assert change == pytest.approx(expected, abs=0.02 + new[name] / 1000)


@pytest.mark.parametrize("goal", GOALS.values(), ids=GOALS)
def test_every_swap_improves_its_goal(advisor, stored, eaters, goal):
    found = [advisor.swap(user=user, goal=goal.name) for user in eaters[:3]]
    found += [advisor.swap(food, goal=goal.name) for food in EVERYDAY[1:4]]
    swaps = [swap for frame in found for swap in frame.to_dicts()]
    assert len(swaps) >= 5
    for swap in swaps:
        new, old = serving(stored, swap["food_id"]), serving(stored, swap["for_food_id"])
        ours, theirs = (
            (1, 1) if goal.name == "healthier" else (swap["servings"], swap["for_servings"])
        )
        assert goal.sign * (new[goal.column] * ours - old[goal.column] * theirs) > 0


def test_a_persons_swaps_are_of_their_foods_and_the_largest_come_first(advisor, stored, eaters):
    swaps = advisor.swap(user=eaters[0], goal="low salt")
    assert {*swaps["for_food_id"]} <= {*stored["entries"].filter(user_id=eaters[0])["food_id"]}
    daily = (swaps["sodium_mg_change"] * swaps["times_per_day"]).to_numpy()
    assert (np.diff(daily) > -1).all()


def test_healthier_loads_a_model_only_when_asked(build, cli, home, tmp_path):
    words = sorted(vocabulary_of(starter_ratings()["food_name"].head(40)) | {"cola"})
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("".join(f"{word} {len(word)} 1\n" for word in words))
    build(home, "foods", vectors_path=vectors)
    swap = ("swap", "Cola", "--goal", "healthier", "--json", "--home", home)
    plain = cli(*swap)
    assert "by nutrients alone" in plain.err
    assert "healthiness_model" not in Home(home).published()
    asked = cli(*swap, "--perceived").json
    assert 0 <= asked[0]["for_perceived"] <= 100
    assert [{name: row[name] for name in plain.json[0]} for row in asked] == plain.json
    assert cli(*swap).json == cli(*swap, "--no-perceived").json == plain.json


def test_healthier_works_without_the_perception_model(build, home, tmp_path):
    build(home, "foods", vectors_path=tmp_path / "missing.txt")
    swaps = Advisor(home).swap("Cola", goal="healthier", perceived=True)
    assert (swaps["nutrient_score_change"] > 0).all()
    assert swaps["perceived"].null_count() == len(swaps) > 0


def test_recommendations_are_familiar_and_new_with_reasons(advisor, stored, eaters):
    for user in eaters[:3]:
        meals = advisor.recommend(user, "Supper")
        assert meals["kind"].to_list() == ["familiar", "familiar", "new", "new"]
        assert {*meals["slot"]} == {"dinner"}
        dinners = stored["entries"].filter(user_id=user, meal="dinner")
        for meal in meals.iter_rows(named=True):
            foods = {food["food_id"] for food in meal["foods"]}
            assert (foods <= {*dinners["food_id"]}) == (meal["kind"] == "familiar")
            assert meal["reason"].endswith(".")
            for name in NUTRIENTS:
                parts = [food[name] for food in meal["foods"]]
                total = None if None in parts else pytest.approx(sum(parts), abs=0.01)
                assert meal[name] == total


def test_whoever_never_eats_animals_is_offered_none(advisor, stored):
    eaten = stored["entries"].select("user_id", "food_id").join(stored["foods"], on="food_id")
    people = eaten.group_by("user_id").agg(pl.len(), pl.col("cholesterol_mg").max())
    vegans = people.filter(pl.col("len") > 200, cholesterol_mg=0)["user_id"].sort().head(3)
    assert len(vegans)
    for user in vegans:
        assert not (advisor.recommend(user)["cholesterol_mg"] > 0).any()
        assert not (advisor.swap(user=user, goal="more-protein")["cholesterol_mg"] > 0).any()
        new = advisor.recommend(user).filter(kind="new")["foods"].explode(empty_as_null=False)
        offered = read_catalogue().join(new.struct.unnest(), on="food_name", how="semi")
        assert len(offered) > 5
        assert not {"meat", "fish"} & {*offered["origin"]}


def test_a_persons_page_and_their_advice_cover_the_same_four_months(advisor, demo_home):
    with Home(demo_home).connect() as connection:
        [(user,)] = connection.sql(
            "SELECT arg_max(user_id, last_date - first_date) FROM diets"
        ).fetchall()
        meals = connection.sql(
            """SELECT slot, word, date_diff('month', date, max(date) OVER ()) < 4 AS is_recent
            FROM meals JOIN meal_words USING (user_id, date, meal) WHERE user_id = ?""",
            params=[user],
        ).pl()
    recent = meals.filter("is_recent")
    assert len(recent) < len(meals)
    for word, times in usual_meals(People(Home(demo_home).published()).recent(user))[
        "word", "times"
    ].rows():
        assert times == len(recent.filter(word=word))
    dinners = len(recent.filter(slot="dinner"))
    assert f"of your {dinners} recent dinners" in advisor.recommend(user, "dinner")["reason"][0]


@pytest.mark.parametrize("held", [True, False])
def test_foods_outside_the_index_can_be_looked_up(home, stored, eaters, monkeypatch, held):
    monkeypatch.setattr(indexing, "MOST_FOODS", 50)
    monkeypatch.setattr(lookup, "MOST_FOODS_HELD", 10**6 if held else 0)
    with open_session(GRAPH, Home(home)) as session:
        session.forced.add("advice_index")
        indexed = session.build("advice_index").read("_indexed_foods")
    small = Advisor(home)
    rices = stored["foods"].filter(pl.col("food_name").str.contains("(?i)white rice"))
    rare = rices.filter(~pl.col("food_id").cast(str).is_in(indexed["food_id"].implode())).row(
        0, named=True
    )
    assert small.food(rare["food_id"])["food_name"][0] == rare["food_name"]
    assert (
        small.food(rare["food_name"].upper())["food_name"][0].lower() == rare["food_name"].lower()
    )
    assert small.swap(rare["food_id"])["food_name"].str.contains("(?i)brown|basmati|jasmine").any()
    changes = small.swap(user=eaters[0], goal="less-sodium")["sodium_mg_change"]
    assert len(changes) >= 3
    assert (changes < 0).all()
    assert len(small.recommend(eaters[0], "lunch")) == 4


def test_commands_print_tables_and_json(cli, demo_home, eaters):
    user = eaters[0]
    for command in (
        ["similar", "white", "rice"],
        ["similar", "--user", user],
        ["similar", "--meal", "egg", "toast"],
        ["swap", "cola", "--goal", "less-sugar"],
        ["swap", "--user", user],
        ["recommend", user],
    ):
        assert len(cli(*command, "--home", demo_home).out.splitlines()) > 2
        assert len(cli(*command, "--home", demo_home, "--json").json) > 0
    assert {"food_id", "food_name", *NUTRIENTS} <= {
        *cli("swap", "cola", "--home", demo_home, "--json").json[0]
    }
    for command, cause in (
        (["swap"], "Name a food"),
        (["swap", "cola", "--goal", "tastier"], "less-sodium"),
        (["similar", "cola", "--count", "0"], "at least 1"),
        (["recommend", user, "--slot", "elevenses"], "breakfast"),
    ):
        result = cli(*command, "--home", demo_home)
        assert result.status == 1
        assert cause in result.err


def test_a_look_up_imports_nothing_heavy(demo_home, eaters):
    code = (
        "import sys; from diet2vec_assets.advice import Advisor; a = Advisor(sys.argv[1]);"
        "a.similar('tea'); a.similar_meals(['tea']); a.swap(user=sys.argv[2]);"
        "a.swap('cola', goal='healthier'); a.recommend(sys.argv[2]);"
        "print({'gensim', 'sklearn', 'dagster', 'huggingface_hub'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code, demo_home, eaters[0]], capture_output=True)
    assert result.stdout.strip() == b"set()", result.stderr
