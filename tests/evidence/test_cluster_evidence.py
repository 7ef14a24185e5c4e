import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score

from diet2vec_assets.evidence import held_out, stability, structure, usual
from diet2vec_assets.hierarchy.arrays import unit
from diet2vec_assets.hierarchy.clustering import fit_centroids

PEOPLE, SIZE = 300, 12


def planted(clusters, apart=8.0, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(clusters, size=PEOPLE)
    points = np.eye(SIZE)[labels] * apart / 2**0.5 + rng.normal(size=(PEOPLE, SIZE))
    return unit(points - points.mean(axis=0)), labels


CLOUDS = {
    "round": lambda rng: rng.normal(size=(PEOPLE, SIZE)),
    "long": lambda rng: rng.normal(size=(PEOPLE, SIZE)) * [5, *[1] * (SIZE - 1)],
    "skewed": lambda rng: rng.exponential(size=(PEOPLE, SIZE)),
}


@pytest.mark.parametrize("shape", CLOUDS)
def test_one_cloud_has_no_cluster_structure(shape):
    points = CLOUDS[shape](np.random.default_rng(1))
    table = structure.word_count_table(unit(points - points.mean(axis=0)), [2, 4, 8], seed=0)
    assert not table["separated"].any()
    assert not table["suggested"].any()
    if shape == "long":  # stability alone would have been fooled
        assert table["jaccard"][0] > 0.9


@pytest.mark.parametrize("clusters", [2, 5])
def test_the_planted_number_is_suggested(clusters):
    table = structure.word_count_table(planted(clusters)[0], [2, 3, 5, 8], seed=0)
    assert table.filter("suggested")["words"].to_list() == [clusters]


def test_only_the_halves_of_a_cluster_are_unstable():
    points, labels = planted(3)
    halved = np.where((labels == 2) & (np.arange(PEOPLE) % 2 == 0), 3, labels)
    jaccards = stability.bootstrap_jaccards(
        points, halved, 4, 6, 0, lambda p, _, seed: fit_centroids(p, 3, seed)
    )
    table = stability.summarise(jaccards)
    assert table["verdict"].to_list() == ["stable", "stable", "unstable", "unstable"]
    assert table["jaccard"].to_list() == pytest.approx([1, 1, 0.5, 0.5], abs=0.06)


def test_verdicts_change_at_the_published_thresholds():
    table = stability.summarise(np.array([[0.75, 0.749, 0.6, 0.599], [np.nan] * 4]))
    assert table["verdict"].to_list() == ["stable", "doubtful", "doubtful", "unstable"]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_jaccards_match_those_of_sets(pairs):
    first, second = np.array(pairs).T
    others = [{*np.flatnonzero(second == label)} for label in range(5)]
    for label, found in enumerate(stability.best_jaccards(first, second, 4)):
        members = {*np.flatnonzero(first == label)}
        if members:
            assert found == pytest.approx(max(len(members & o) / len(members | o) for o in others))
        else:
            assert np.isnan(found)


def test_borderline_members_are_within_a_quarter_of_the_way_to_their_centroid():
    points = np.array([[-1, 9], [-0.3, 0], [-0.2, 5], [-2, 0], [1, 0]], np.float32)
    centroids = np.array([[-1, 0], [1, 0]], np.float32)
    assert structure.borderline(points, centroids).tolist() == [0.25, 0]


def test_components_match_the_correlations_eigenvectors_and_stop_at_the_noise():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 3)).repeat([6, 4, 3], axis=1) + rng.normal(size=(500, 13)) / 2
    scores, loadings = usual.principal_components(values, [*"abcdefghijklm"], most=10)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(values.T))[::-1][:3]
    assert np.cov(scores.T, ddof=0) == pytest.approx(np.diag(eigenvalues), abs=1e-4)
    first = loadings.filter(food_group="a")
    assert first["variance_explained"].to_list() == pytest.approx(eigenvalues / 13)
    correlations = np.corrcoef(values[:, 0], scores.T)[0, 1:]
    assert first["loading"].to_list() == pytest.approx(correlations, abs=1e-6)


def test_variance_is_explained_in_the_people_left_out():
    values = np.array([1, 3, 10, np.nan, 2, 8, np.nan])[:, None]
    labels, drawn = np.array([0, 0, 1, 1, 0, 1, 1]), np.arange(7) < 4
    overall = 14 / 3
    expected = 1 - (0**2 + 2**2) / ((2 - overall) ** 2 + (8 - overall) ** 2)
    assert held_out.held_out_explained(values, labels, drawn) == pytest.approx(expected)
    twice = np.array([[1.0], [2], [6], [1], [2], [6]])
    assert held_out.held_out_explained(
        twice, np.array([0, 0, 1] * 2), np.arange(6) < 3
    ) == pytest.approx(r2_score([1, 2, 6], [1.5, 1.5, 6]))


@pytest.mark.parametrize(
    ("ours", "theirs", "winner"),
    [("good", "noise", "diet words"), ("noise", "good", "usual method"), ("good", "good", "tie")],
)
def test_whichever_side_holds_the_truth_wins(ours, theirs, winner):
    points, labels = planted(3)
    rng = np.random.default_rng(2)
    spaces = {"good": points, "noise": unit(rng.normal(size=points.shape))}
    sides = {held_out.OURS: ours, "rival": theirs, "weak rival": "noise"}
    methods = {name: held_out.Method(spaces[at], fit_centroids) for name, at in sides.items()}
    whole = {name: method.cluster(3, 0) for name, method in methods.items()}
    criteria = [
        held_out.Criterion("truth", "truth", (labels + rng.normal(size=PEOPLE) / 4)[:, None]),
        held_out.Criterion("chance", "chance", rng.normal(size=(PEOPLE, 1))),
    ]
    votes = held_out.votes(held_out.compare(methods, whole, criteria, 3, 0))
    assert votes == {"truth": winner, "chance": "tie", "stability": winner}
    assert held_out.majority(list(votes.values())) == winner
