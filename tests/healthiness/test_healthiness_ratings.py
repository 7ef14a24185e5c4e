import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness.ratings import is_off_scale, prepare
from diet2vec_assets.healthiness.ratings_file import read_ratings
from diet2vec_assets.healthiness.vectors import load_vectors
from diet2vec_assets.settings import Settings


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "ratings.csv").write_text(text, "utf-8")
        return read_ratings(tmp_path / "ratings.csv")

    return read


def test_a_spreadsheet_with_a_title_units_and_servings(read):
    rows = read(
        "Our survey\nFood;Rating;Participant;Serving size (g);Salt (g);Iron (mg)\n"
        "Crisps;-40,5;007;25;500 mg;1,0\nKale;don\u2019t know;007;80;;\n"
    )
    assert rows.select("food_name", "rater", "rating", "sodium_mg", "other: Iron (mg)").rows() == [
        ("Crisps", "007", -40.5, 800, 4),
        ("Kale", "007", None, None, None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("food_name,calories\napple,52\n", "needs the columns"),
        ("food_name,rating\n", "no rows"),
        ("food_name,rating\napple,5\npear,good\n", "line 3: The rating is not a number"),
        ("food_name,rating\n,5\n", "line 2: A rating has no food"),
        ("food_name,rating,fat_g\napple,5,-1\n", "negative"),
        ("food_name,rating\nrice, brown,5\n", "more cells"),
    ],
)
def test_faults_are_named(read, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def test_means_leave_out_noisy_raters_whatever_the_order_of_rows(planted, simulated_ratings):
    vectors = load_vectors(Settings(vectors_path=str(planted.path)))
    rows = read_ratings(simulated_ratings)
    ratings = prepare(rows, vectors)
    assert ratings.raters.filter(~pl.col("kept"))["rater"].to_list() == ["contrary"]
    assert [*ratings.arms()] == [("lay", "control"), ("lay", "calories"), ("expert", "control")]
    careful = rows.filter(pl.col("rater").str.starts_with("a"))
    expected = careful.group_by("food_name").agg(pl.col("rating").mean()).sort("food_name")
    assert ratings.arms()["lay", "control"]["rating"].to_list() == pytest.approx(
        expected["rating"].to_list()
    )
    assert prepare(rows.reverse(), vectors).means.equals(ratings.means)
    with pytest.raises(Refusal, match="at least 15 foods"):
        prepare(rows.head(10), vectors)


def set_aside(ratings, stated=()):
    ratings = pl.Series(ratings, dtype=pl.Float64)
    return ratings.filter(is_off_scale(ratings, stated)).to_list()


@pytest.mark.parametrize(
    ("true", "codes"),
    [
        ([*range(1, 8)] * 3, [999, 99, 98, -9, -1, 77]),
        ([*range(1, 8)], [999] * 20),
        ([*range(1, 8)] * 4, [55]),
        ([*range(1, 8)] * 20, [9, 9]),
        ([*range(1, 6)] * 20, [8, 9]),
        ([*range(-3, 4)], [-9, 99]),
        ([3, 40, 77, 88, 99, 100], [-1, -99, 999]),
        ([-100, -99, -9, -1, 12.5, 99], [-999, 999, 9999]),
        ([10, 22, 30, 31, 35, 99], []),  # one food is far above the rest
        ([*range(20, 90), -100], []),
        ([*range(1, 8), 9], []),
        ([*range(1, 8)] * 20 + [8, 9], []),
        ([-1, 0, 1], []),
        ([*range(-5, 6)], [-9]),
        ([*range(-9, 11)], [-99]),
        ([0, 50, 100], []),
        ([5, 230, 999], []),
        ([], []),
    ],
)
def test_missing_value_codes_are_set_aside_and_true_extremes_stay(true, codes):
    assert set_aside([*true, *codes]) == codes


@given(
    st.sampled_from([(1, 5), (1, 7), (0, 10), (-5, 5), (-50, 50), (0, 100), (-100, 100)]),
    st.lists(st.sampled_from([999, -999, 9999, 998]), max_size=30),
    st.data(),
)
def test_any_ratings_of_a_scale_stay_and_its_codes_go(scale, codes, data):
    true = [*scale, *data.draw(st.lists(st.integers(*scale), max_size=90))]
    assert set_aside([*codes, *true]) == codes


def test_a_stated_scale_decides():
    assert set_aside([0, 1, 7, 8], (1, 7)) == [0, 8]
    assert set_aside([1, 7, 99], (0, 100)) == []
    with pytest.raises(Refusal, match="lowest rating, then the highest"):
        Settings().changed({"ratings_scale": [7, 1]})


def test_codes_change_no_score_and_every_answer_counts_them(cli, planted, tmp_path):
    clean = planted.foods.select("food_name", rating=1 + pl.col("rating") * 6 // 100)
    clean.write_csv(tmp_path / "clean.csv")
    codes = clean.head(3).with_columns(rating=pl.Series([999, 999, -9]))
    pl.concat([clean, codes]).write_csv(tmp_path / "coded.csv")
    ask = ("healthiness", *codes["food_name"], "--json", "--home", tmp_path / "home")
    given = ("--vectors", planted.path, "--ratings")
    first = cli(*ask, *given, tmp_path / "coded.csv")
    assert "3 of the ratings, such as -9, 999" in first.err
    assert "coded.csv without 3 off the scale" in cli(*ask).json[0]["ratings_source"]
    assert "without 2 off" in cli(*ask, "--ratings-scale", -10, 10).json[0]["ratings_source"]
    expected = cli(*ask, *given, tmp_path / "clean.csv").json
    assert [row["perceived"] for row in first.json] == [row["perceived"] for row in expected]
