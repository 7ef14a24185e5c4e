import polars as pl
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import r2_score

from diet2vec_assets.healthiness import perception
from diet2vec_assets.healthiness.api import healthiness_study, perceived_healthiness
from diet2vec_assets.healthiness.study import plots


@pytest.fixture(scope="module")
def studied(build, cli, planted, simulated_ratings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    given = {"ratings": simulated_ratings, "vectors_path": planted.path}
    build(folder / "home", "healthiness_model", "healthiness_study", **given)
    result = cli("healthiness", "--study", "--out", folder / "out", "--home", folder / "home")
    assert result.status == 0, result.err
    assert "primed by the starter set" in result.out
    return folder


@pytest.fixture(scope="module")
def study(studied):
    return healthiness_study(studied / "home")


def r2(study, **which):
    fits = study.tables["perceived_fits"].filter(foods="with nutrients", group="lay", **which)
    return dict(fits.filter(method="paper").select("model", "r2").rows())


def test_names_explain_the_ratings_and_nutrients_explain_what_a_label_changes(study):
    assert (study.counts["dont_know_answers"], study.counts["raters_dropped"]) == (1, 1)
    plain, shift = r2(study, condition="control"), r2(study, outcome="difference from control")
    assert plain["vectors"] > 0.9 > 0.1 > plain["nutrients"]
    assert shift["nutrients"] > 0.9 > 0.1 > shift["vectors"]
    labelled = r2(study, condition="calories", outcome="rating")
    assert labelled["combined"] > labelled["vectors"] + 0.05


def test_figures_agree_with_the_predictions(study):
    panel = {"group": "expert", "foods": "with nutrients"}
    rows = study.tables["perceived_predictions"].filter(**panel, method="paper")
    nutrients, vectors = (rows.filter(model=model) for model in ("nutrients", "vectors"))
    fit = study.tables["perceived_fits"].filter(**panel, method="paper", model="vectors")
    assert fit["r2"].item() == pytest.approx(r2_score(vectors["perceived"], vectors["predicted"]))
    assert fit["r2_low"].item() < fit["r2"].item() < fit["r2_high"].item()
    first, second = ((part["perceived"] - part["predicted"]) ** 2 for part in (nutrients, vectors))
    test = study.tables["perceived_tests"].filter(
        **panel, first="nutrients (paper)", second="vectors (paper)"
    )
    assert test["t"].item() == pytest.approx(ttest_1samp(first - second, 0).statistic)


def test_the_other_analyses(study):
    fits = study.tables["perceived_fits"].filter(group="expert")
    assert len(fits.filter(method="extended")) == 3
    assert (fits.filter(method="ten-fold check")["r2"] > 0.7).sum() == 4
    assert fits.filter(model="vectors")["r2_of_category_means"].min() > 0.9
    raters = study.tables["perceived_rater_fits"].filter(foods="all", condition="control")
    assert set(raters.filter(pl.col("r2") > 0.8)["rater"]) == {"a0", "a1", "a2", "c"}
    words = study.tables["perceived_associations"].select("word", "tied_to").rows()
    assert set(words) == {("meadow", "healthy"), ("factory", "unhealthy")}


def test_tables_and_plots_are_written(studied):
    assert len(pl.read_csv(studied / "out" / "perceived_map.csv")) == 60
    plots = [path.read_bytes()[1:4] for path in (studied / "out").glob("*.png")]
    assert plots == [b"PNG"] * 6


def test_each_group_has_its_own_model(cli, studied, planted):
    names = planted.foods["food_name"].to_list()
    lay = perceived_healthiness(names, studied / "home")
    expert = perceived_healthiness(names, studied / "home", group="Expert")
    assert (lay["perceived"] - 30 * planted.foods["health"]).abs().mean() < 3
    assert (lay["perceived"] - expert["perceived"]).mean() == pytest.approx(20, abs=2)
    assert expert["ratings_source"][0].startswith("survey.csv")
    refused = cli("healthiness", "apple", "--group", "chefs", "--home", studied / "home")
    assert "expert, control" in refused.err


def test_an_unprimed_study_never_opens_the_starter_set(cli, planted, tmp_path, monkeypatch):
    monkeypatch.setattr(perception, "files", None)
    monkeypatch.setattr(plots, "draw", lambda tables: {})  # to save time
    planted.foods.select("food_name", rating="health").head(20).write_csv(tmp_path / "mine.csv")
    given = ("--ratings", tmp_path / "mine.csv", "--vectors", planted.path)
    ask = ("healthiness", "--study", "--home", tmp_path / "home")
    assert "The study is unprimed" in cli(*ask, *given, "--prime-study", "false").out
    result = cli(*ask, "--json").json
    assert result["primed"] is False
    fits = {row["method"]: row["r2"] for row in result["perceived_fits"]}
    assert "diet2vec" not in fits
    assert fits["diet2vec, unprimed"] > 0.8


def test_ratings_may_be_a_frame_and_settings_keywords(planted, tmp_path):
    ratings = planted.foods.select("food_name", rating="health")
    vectors = {"vectors_path": planted.path}
    scores = perceived_healthiness(
        ratings["food_name"], home=tmp_path, settings=vectors, ratings=ratings.to_pandas()
    )
    assert (scores["perceived"] - ratings["rating"]).abs().mean() < 0.1
    assert scores["ratings_source"][0].startswith("your data frame, primed by")


def test_the_study_needs_ratings(cli, tmp_path):
    assert "--ratings FILE" in cli("healthiness", "--study", "--home", tmp_path).err
