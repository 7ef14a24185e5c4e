import polars as pl
import pytest

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness.ratings import prepare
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
        "Crisps;-40,5;007;25;0,5;1\nKale;don\u2019t know;007;80;;\n"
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
    assert [*ratings.panels()] == [("lay", "control"), ("lay", "calories"), ("expert", "control")]
    careful = rows.filter(pl.col("rater").str.starts_with("a"))
    expected = careful.group_by("food_name").agg(pl.col("rating").mean()).sort("food_name")
    assert ratings.panels()["lay", "control"]["rating"].to_list() == pytest.approx(
        expected["rating"].to_list()
    )
    assert prepare(rows.reverse(), vectors).means.equals(ratings.means)
    with pytest.raises(Refusal, match="at least 15 foods"):
        prepare(rows.head(10), vectors)
