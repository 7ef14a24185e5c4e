import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from diet2vec_assets.report import maps, pages, triangle


def blobs():
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 4
    return (10 * rng.normal(size=(4, 16))[labels] + rng.normal(size=(60, 16))).astype("f"), labels


def test_like_words_lie_together_and_always_in_the_same_place():
    centroids, labels = blobs()
    places = maps.lay_out(centroids, seed=1)
    nearest = np.argsort(cdist(places, places), axis=1)[:, 1:4]
    assert (labels[nearest] == labels[:, None]).all()
    assert np.array_equal(places, maps.lay_out(centroids, seed=1))


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5])
def test_a_few_words_get_places_of_their_own(count):
    centroids = blobs()[0][:count]
    places = maps.lay_out(centroids, seed=0)
    assert ((places >= 0) & (places <= 1)).all()
    assert len(np.unique(places, axis=0)) == count
    assert maps.nearest_others(centroids).shape == (count, count - 1)


def test_nearest_words_agree_with_brute_force():
    centroids, _ = blobs()
    expected = np.argsort(cdist(centroids, centroids), axis=1)[:, 1:6]
    assert np.array_equal(maps.nearest_others(centroids), expected)


@given(st.lists(st.integers(0, 10_000), min_size=2, max_size=25), st.integers(0, 99))
def test_no_bubble_hides_another_even_from_one_spot(use, seed):
    radius = maps.radii(np.array(use))
    start = np.random.default_rng(seed).choice([0.3, 0.7], (len(use), 2))
    places = maps.spread(start, radius)
    apart = cdist(places, places) + np.eye(len(use))
    assert (apart > 0.9 * (radius + radius[:, None])).all()
    assert ((places >= 0) & (places <= 1)).all()


def test_a_bubbles_area_shows_its_use():
    large, small = maps.radii(np.array([400, 100]))
    assert large / small == pytest.approx(2)


@given(st.permutations(range(40)), st.integers(1, 60))
def test_members_drawn_ignore_row_order_and_span_the_word(order, most):
    people = pl.DataFrame({"fat_ratio": np.arange(40) / 100, "carbs_ratio": 0.5})
    drawn = triangle.dots(people[list(order)], most)
    assert drawn == triangle.dots(people, most)
    assert len(set(drawn)) == min(most, 40)
    assert np.mean(drawn, axis=0) == pytest.approx(triangle.place(0.195, 0.5), abs=1.6)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (None, "\N{EN DASH}"),
        (float("nan"), "\N{EN DASH}"),
        (1234567, "1,234,567"),
        (0.12345, "0.123"),
    ],
)
def test_figures(value, shown):
    assert pages.figure(value) == shown
