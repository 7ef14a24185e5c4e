import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from diet2vec_assets.hierarchy import clustering, food_names
from diet2vec_assets.hierarchy.bags import word_sets
from diet2vec_assets.hierarchy.consensus import steady_centroids
from diet2vec_assets.hierarchy.diets import soft_memberships
from diet2vec_assets.hierarchy.foods import FoodEncoder, block_weights, per_calorie
from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.hierarchy.succession import succeed
from diet2vec_assets.hierarchy.vocabulary import word_count
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.demo import simulate

seeds = st.integers(0, 2**31 - 1)


@given(seeds)
def test_nearest_agrees_with_brute_force_and_leaves_out_unknown_dimensions(seed):
    rng = np.random.default_rng(seed)
    points, centroids = (rng.normal(size=(n, 6)).astype(np.float32) for n in (40, 7))
    points[:, 1:][rng.random((40, 5)) < 0.3] = np.nan
    expected = np.nansum((points[:, None] - centroids) ** 2, axis=2)
    index, distances = clustering.nearest(points, centroids)
    assert distances == pytest.approx(expected.min(axis=1), abs=1e-4)
    assert expected[np.arange(40), index] == pytest.approx(expected.min(axis=1), abs=1e-4)


@pytest.mark.parametrize("groups", [5, 150])
def test_k_means_finds_planted_groups_of_unequal_size(groups):
    rng = np.random.default_rng(0)
    truth = rng.choice(groups, 6000, p=(odds := 1 / np.arange(2, groups + 2)) / odds.sum())
    points = rng.normal(size=(groups, 12))[truth] + 0.15 * rng.normal(size=(6000, 12))
    centroids = clustering.fit_centroids(points.astype(np.float32), groups, seed=1)
    assert adjusted_rand_score(truth, cdist(points, centroids).argmin(axis=1)) > 0.98


def test_consensus_depends_less_on_the_seed_than_one_k_means_does():
    points = np.random.default_rng(0).gamma(2.5, size=(1500, 8)).astype(np.float32)

    def agreement(fit):
        found = [clustering.nearest(points, fit(points, 10, seed))[0] for seed in range(3)]
        return np.mean([adjusted_rand_score(found[i - 1], found[i]) for i in range(3)])

    assert agreement(steady_centroids) > agreement(clustering.fit_centroids) + 0.1


def test_fewer_distinct_points_than_words_gives_one_word_each():
    points = np.repeat(np.eye(3, dtype=np.float32), 5, axis=0)
    assert len(clustering.fit_centroids(points, 10, seed=0)) == 3


def _foods(*rows):
    schema = {"food_name": pl.String, **dict.fromkeys(NUTRIENTS, pl.Float64)}
    return pl.DataFrame(rows, schema)


def test_nutrients_are_per_calorie_whatever_the_portion_and_water_is_not_divided_by():
    small, large, water = per_calorie(
        _foods(
            {"calories": 100, "fat_g": 4},
            {"calories": 300, "fat_g": 12},
            {"calories": 0, "fat_g": 0, "sodium_mg": 9},
        )
    )
    assert small[0] == large[0] == pytest.approx(0.2)
    assert np.isnan(small[1:]).all()
    assert (water[0], water[5]) == (0, 3)


def test_food_vectors_are_winsorized_and_the_name_has_a_fifth_of_the_variance():
    foods = simulate(people=1)["foods"].sample(600, seed=0)
    vectors = FoodEncoder.train(foods, 8, seed=0).encode(foods)
    assert np.nanmax(np.abs(vectors)) == 2.5
    assert np.nanmedian(vectors, axis=0) == pytest.approx(0, abs=1e-5)
    assert np.nanstd(vectors[:, 8 + 4]) > 0.1  # cholesterol, though most foods have none
    variance = np.nanvar(vectors * block_weights(vectors, 0.2), axis=0)
    assert variance[:8].sum() / variance.sum() == pytest.approx(0.2, abs=1e-4)


@given(st.lists(st.lists(st.integers(-1, 5), max_size=6), min_size=1, max_size=8))
def test_a_bag_is_the_set_of_its_known_words(bags):
    offsets = np.cumsum([0, *map(len, bags)])
    flat = np.array([word for bag in bags for word in bag], np.int32)
    expected = [[float(word in bag) for word in range(6)] for bag in bags]
    assert word_sets(offsets, flat, 6).toarray().tolist() == expected


def test_soft_membership_is_highest_for_the_nearest_word_and_none_for_an_unknown_food():
    foods = np.array([[0.1, 0], [0.5, np.nan], [np.nan, np.nan]])
    near, between, unknown = soft_memberships(foods, np.array([[0, 0], [1.0, 5]]), variance=1)
    assert near[0] > 0.99
    assert between == pytest.approx([0.5, 0.5])
    assert not unknown.any()


def test_the_numbers_of_words_are_the_papers_at_its_size():
    sizes = {"food": 4_500_000, "meal": 24_000_000, "diet": 55_000}
    assert [word_count(level, size, None) for level, size in sizes.items()] == [5000, 1000, 100]


@given(st.sampled_from(["food", "meal", "diet"]), st.integers(1, 10**8))
def test_there_are_never_more_words_than_items(level, items):
    assert 1 <= word_count(level, items, None) <= min(items, word_count(level, 2 * items, None))


def test_succession_records_what_became_of_each_word():
    overlaps = {(1, 0): 50, (2, 1): 60, (2, 2): 30, (3, 3): 40, (4, 3): 20}
    rows = [pair for pair, count in overlaps.items() for _ in range(count)]
    members = pl.DataFrame(rows, ["old", "new"], orient="row")
    ids, events = succeed(members, words=5, old_ids=np.arange(1, 6), first_free=9)
    assert ids.tolist() == [1, 2, 9, 3, 10]
    assert events.select("word", "event", "other_word").rows() == [
        (1, "continued", None),
        (2, "continued", None),
        (3, "continued", None),
        (4, "merged", 3),
        (5, "retired", None),
        (9, "split", 2),
        (10, "appeared", None),
    ]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Orange juice, canned", "Acme - Orange Juice", "Apple juice"], "orange juice"),
        (["Red onion", "Red bell pepper"], "red onion / red bell pepper"),
        (["Chicken, roasted, skin not eaten", "Chicken, fried, skin not eaten"], "chicken"),
        (["Bread, rye, NFS", "Bread, rye, toasted"], "bread, rye"),
    ],
)
def test_a_food_word_is_named_by_what_its_members_are(names, expected):
    weights = np.linspace(1.2, 1, len(names))
    members = pl.DataFrame({"_centroid": 0, "food_name": names, "weight": weights})
    [[_, name, *_]], _ = food_names.describe(members, 1)
    assert name == expected


def test_a_slot_comes_from_the_label_or_else_the_time():
    labels = pl.Series(["Morning snack", "Desayuno", "Meal 5", "Meal 5", "entre comida"])
    times = pl.Series([None, None, "18:30", None, None]).str.to_time("%H:%M")
    assert slots(labels, times).to_list() == ["snack", "breakfast", "dinner", None, "snack"]


def test_plain_seeding_puts_one_seed_in_each_far_apart_group():
    rng = np.random.default_rng(0)
    truth = rng.integers(40, size=2000)
    centres = rng.normal(size=(40, 12))
    points = (centres[truth] + 0.001 * rng.normal(size=(2000, 12))).astype(np.float32)
    seeds = clustering._plain_seeds(points, 40, seed=1)
    assert sorted(cdist(seeds, centres).argmin(axis=1)) == list(range(40))
