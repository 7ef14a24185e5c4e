import polars as pl
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import r2_score

from diet2vec_assets.healthiness.api import healthiness_study, perceived_healthiness


@pytest.fixture(scope="module")
def studied(cli, planted, simulated_ratings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    given = ("--ratings", simulated_ratings, "--vectors", planted.path)
    result = cli(
        "healthiness", "--study", *given, "--out", folder / "out", "--home", folder / "home"
    )
    assert result.status == 0, result.err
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


def test_the_study_needs_ratings(cli, tmp_path):
    assert "--ratings FILE" in cli("healthiness", "--study", "--home", tmp_path).err
