import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score, roc_auc_score

from diet2vec_assets.outcomes import columns
from diet2vec_assets.outcomes.forecasts import risk_level
from diet2vec_assets.outcomes.model import targets
from diet2vec_assets.outcomes.timeline import NotPredictable
from diet2vec_assets.outcomes.validation import auc, compare, r_squared


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4))))
def test_scores_agree_with_scikit_learn_ties_included(pairs):
    observed, predicted = np.array([(True, 1), (False, 2), *pairs], float).T
    assert auc(observed, predicted).value == pytest.approx(roc_auc_score(observed, predicted))
    assert r_squared(observed, predicted).value == pytest.approx(r2_score(observed, predicted))


@pytest.mark.parametrize("measure", [auc, r_squared])
def test_a_paired_interval_is_as_wide_as_the_spread_between_samples(measure):
    rng = np.random.default_rng(0)

    def gain():
        first, second, noise = rng.normal(size=(3, 400))
        observed = first + second + noise
        observed = (observed > 1).astype(float) if measure is auc else observed
        return measure(observed, first + second) - measure(observed, first)

    gains = [gain() for _ in range(400)]
    truth = np.mean([each.value for each in gains])
    covered = [low <= truth <= high for low, high in (each.interval() for each in gains)]
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("edges", [None, [0], [-1, 1]], ids=["number", "two", "three"])
@pytest.mark.parametrize("cause", ["diet", "baseline", "nothing"])
def test_diet_gets_credit_only_for_its_own_effect(cause, edges):
    rng = np.random.default_rng(0)
    diet, (age, noise) = rng.normal(size=(300, 16)), rng.normal(size=(2, 300))
    diet[:, 1] += age  # so diet alone would seem to predict what age causes
    value = {"diet": 2 * diet[:, 0], "baseline": 2 * age, "nothing": 0}[cause] + noise
    labels = pl.Series(value if edges is None else np.digitize(value, edges).astype(str))
    baseline = pl.DataFrame({"age": age, "town": ["a", "b", None] * 100, "empty": None})
    found = compare(baseline, diet, targets(labels), seed=0)
    assert (found.diet_adds, found.beats_chance) == (cause == "diet", cause != "nothing")


def test_diet_gets_no_credit_for_a_curve_in_a_covariate():
    rng = np.random.default_rng(0)
    age = rng.uniform(0, 80, 2000)
    grown = np.minimum(age, 16)
    diet = np.column_stack([grown + rng.normal(0, 3, 2000), rng.normal(size=2000)])
    weight = 4 * grown + rng.normal(0, 10, 2000)
    assert not compare(pl.DataFrame({"age": age}), diet, weight[:, None], seed=0).diet_adds


USERS = pl.DataFrame(
    {
        "user_id": list("abcd"),
        "race": [1, 2, 3, None],
        "smoker": [0, 1, 1, 0],
        "bmi": [20.5, float("nan"), 30.0, 25.0],
        "born": pl.Series([1, 2, 3, 4]).cast(pl.Date),
    }
)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("race", [1.0, 2.0, 3.0]),
        ("race:category", ["1", "2", "3"]),
        ("smoker", ["0", "1", "1", "0"]),
        ("bmi", [20.5, 30.0, 25.0]),
    ],
)
def test_a_column_is_numbers_or_categories(name, labels):
    assert columns.column(USERS, name)["label"].to_list() == labels


@pytest.mark.parametrize(("name", "reason"), [("smokr", "nearest: smoker"), ("born", "neither")])
def test_a_column_that_cannot_be_predicted_says_why(name, reason):
    with pytest.raises(NotPredictable, match=reason):
        columns.column(USERS, name)


def test_risk_levels_are_relative_to_the_average():
    risks = pl.DataFrame({"risk": [0.02, 0.1, 0.18, None]})
    levels = risks.select(risk_level(pl.col("risk"))).to_series()
    assert levels.to_list() == ["low", "medium", "high", None]
