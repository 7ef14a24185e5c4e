import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from diet2vec_assets.healthiness import ridge
from diet2vec_assets.healthiness.perception import Perception, primed_kernels, train_primed
from diet2vec_assets.hierarchy.arrays import unit


def problem(seed, width):
    random = np.random.default_rng(seed)
    features = random.normal(size=(20, width))
    return features, 50 + features[:, 0] + random.normal(size=20)


@settings(max_examples=5)
@given(st.integers(0, 1000), st.sampled_from([3, 10]))
def test_the_closed_form_equals_choosing_the_penalty_in_each_fold(seed, width):
    features, target = problem(seed, width)
    slow = cross_val_predict(RidgeCV(ridge.PENALTIES), features, target, cv=LeaveOneOut())
    assert ridge.leave_one_out([features @ features.T], target) == pytest.approx(slow)


@given(st.integers(0, 1000))
def test_a_foods_own_rating_never_reaches_its_prediction(seed):
    features, target = problem(seed, 30)
    kernels = [features @ features.T, features[:, :2] @ features[:, :2].T]
    before = ridge.leave_one_out(kernels, target)[0]
    target[0] += 100
    assert ridge.leave_one_out(kernels, target)[0] == pytest.approx(before, abs=1e-4)


def test_least_squares_equals_refitting_even_where_one_food_alone_has_a_feature():
    features, target = problem(0, 3)
    features = np.column_stack([features, np.arange(20) == 4])
    slow = cross_val_predict(LinearRegression(), features, target, cv=LeaveOneOut())
    fast = ridge.least_squares_leave_one_out(features, target)
    assert fast == pytest.approx(slow)


def test_the_stored_model_is_the_one_that_the_study_tests():
    random = np.random.default_rng(0)
    rated, vectors = (unit(random.normal(size=(rows, 5))) for rows in (40, 20))
    starter = Perception(rated, random.normal(size=40), 50.0)
    ratings = 3 * starter.predict(vectors) + random.normal(0, 0.3, 20)
    kernels = primed_kernels(vectors, starter.predict(vectors))
    found = ridge.fit(kernels, ratings)
    assert found.kernel == 1
    expected = kernels[1] @ found.weights + found.intercept
    assert train_primed(starter, vectors, ratings).predict(vectors) == pytest.approx(expected)
