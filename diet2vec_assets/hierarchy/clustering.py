"""K-means for all three levels. A NaN is an unknown dimension, which distances leave out."""

import numpy as np

from diet2vec_assets.hierarchy.arrays import Floats, Ints, membership
from diet2vec_assets.threads import in_threads, is_in_a_thread

DISTANCES_WORTH_THREADS = 5_000_000
POINTS_PER_WORD = 50
LEAST_SAMPLE = 60_000
# Seeding twice as many centroids and merging them finds small groups that k-means++ misses.
SURPLUS = 2
FLAT_SEEDING_LIMIT = 200
GREEDY_SEEDING_LIMIT = 2000
REFINING_BUDGET = 1e9  # distances; small problems get to converge, large ones get LEAST_ROUNDS
LEAST_ROUNDS, MOST_ROUNDS = 3, 60


def sample_size(words: int) -> int:
    return max(POINTS_PER_WORD * words, LEAST_SAMPLE)


def neighbours(points: Floats, centroids: Floats, count: int = 1) -> tuple[Ints, Floats]:
    """Each point's nearest centroids, and its squared distances to them."""
    if len(points) * len(centroids) < DISTANCES_WORTH_THREADS or is_in_a_thread():
        return _search(points, centroids, count)
    parts = in_threads(lambda part: _search(part, centroids, count), np.array_split(points, 4))
    found, distances = zip(*parts, strict=True)
    return np.concatenate(found), np.concatenate(distances)


def _knn(points: Floats, centroids: Floats, count: int) -> tuple[Ints, Floats]:
    import faiss

    # Small batches would take another code path, whose rounding could break a tie differently.
    faiss.cvar.distance_compute_blas_threshold = 0
    # Each new thread starts with OpenMP's default, and a look-up runs outside any stage.
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        distances, found = faiss.knn(points, centroids, count)
    finally:
        faiss.omp_set_num_threads(threads)
    return found, distances


def _search(points: Floats, centroids: Floats, count: int) -> tuple[Ints, Floats]:
    if not np.isnan(np.einsum("ij->", points)):
        return _knn(points, centroids, count)
    unknown = np.isnan(points)
    packed = np.packbits(unknown, axis=1)
    _, pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    found = np.zeros((len(points), count), np.int64)
    distances = np.zeros((len(points), count), np.float32)
    for rows in np.split(np.argsort(pattern, kind="stable"), np.bincount(pattern).cumsum()[:-1]):
        known = ~unknown[rows[0]]
        if known.any():
            found[rows], distances[rows] = _knn(
                points[rows].compress(known, axis=1), centroids.compress(known, axis=1), count
            )
    return found, distances


def nearest(points: Floats, centroids: Floats) -> tuple[Ints, Floats]:
    found, distances = neighbours(points, centroids)
    return found[:, 0], distances[:, 0]


def fit_centroids(sample: Floats, words: int, seed: int) -> Floats:
    """At most `words` centroids, each with members. There are fewer if few points differ."""
    points, weights = _distinct(sample, seed)
    if len(points) <= words:
        centroids = np.nan_to_num(points)
    else:
        centroids = _seed(points, weights, min(SURPLUS * words, len(points)), seed)
        centroids, sizes = refine(points, weights, centroids, rounds=2)
        alive = np.argsort(-sizes, kind="stable")[: max(words, np.count_nonzero(sizes))]
        centroids = _merge(centroids[alive], sizes[alive], words)
        rounds = np.clip(REFINING_BUDGET / (len(points) * words), LEAST_ROUNDS, MOST_ROUNDS)
        centroids, _ = refine(points, weights, centroids, int(rounds))
    group, distances = nearest(points, centroids)
    if len(empty := np.setdiff1d(np.arange(len(centroids)), group)):
        # A word without members starts again at one of the points that fit worst.
        worst = np.argsort(-distances, kind="stable")[: len(empty)]
        centroids[empty] = np.where(np.isnan(points[worst]), centroids[group[worst]], points[worst])
        group, _ = nearest(points, centroids)
    return centroids[np.unique(group)]


def _distinct(sample: Floats, seed: int) -> tuple[Floats, Floats]:
    """The distinct rows in a shuffled order, and how often each occurs."""
    rows = np.ascontiguousarray(sample, np.float32)
    _, first, counts = np.unique(
        rows.view(f"V{rows.strides[0]}").ravel(), return_index=True, return_counts=True
    )
    order = np.random.default_rng(seed).permutation(len(first))
    return rows[first[order]], counts[order].astype(np.float32)


def _seed(points: Floats, weights: Floats, count: int, seed: int) -> Floats:
    """k-means++. For many centroids it runs inside coarse groups, which costs far less."""
    from sklearn.cluster import kmeans_plusplus

    enough = max(20 * count, 5000)
    points, weights = np.nan_to_num(points[:enough]), weights[:enough]

    def spread(rows: Ints | slice, seeds: int) -> Floats:
        chosen: Floats
        chosen, _ = kmeans_plusplus(
            points[rows], seeds, sample_weight=weights[rows], random_state=seed
        )
        return chosen

    if count <= FLAT_SEEDING_LIMIT:
        return spread(slice(None), count)
    coarse, _ = refine(points, weights, spread(slice(5000), round(count**0.5 / 2)), rounds=5)
    group, distances = nearest(points, coarse)
    sizes = np.bincount(group, minlength=len(coarse))
    scatter = np.bincount(group, distances * weights, len(coarse)) + 1e-9
    shares = np.minimum(np.floor(scatter / scatter.sum() * count), sizes).astype(int)
    for _ in range(count - shares.sum()):
        shares[np.argmax((shares < sizes) * scatter / (shares + 1e-3))] += 1
    if count <= GREEDY_SEEDING_LIMIT:
        groups = [(np.flatnonzero(group == g), share) for g, share in enumerate(shares) if share]
        return np.vstack([spread(*pair) for pair in groups])
    seeded = in_threads(
        lambda g: _plain_seeds(points[group == g], int(shares[g]), seed),
        np.flatnonzero(shares).tolist(),
    )
    return np.vstack([*seeded])


def _plain_seeds(points: Floats, count: int, seed: int) -> Floats:
    """k-means++ that tries one point a seed and takes no weights, which costs far less."""
    rng = np.random.default_rng(seed)
    squares, doubled = np.einsum("ij,ij->i", points, points), np.ascontiguousarray(2 * points.T)
    chosen, closest = [int(rng.integers(len(points)))], np.full_like(squares, np.inf)
    for draw in rng.random(count - 1):
        distances = squares + squares[chosen[-1]] - points[chosen[-1]] @ doubled
        closest = np.minimum(closest, np.abs(distances))
        ends = closest.cumsum(dtype=np.float64)
        chosen.append(int(ends.searchsorted(draw * ends[-1])))
    return points[chosen]


def refine(
    points: Floats, weights: Floats, centroids: Floats, rounds: int
) -> tuple[Floats, Floats]:
    """Lloyd's rounds. Returns the centroids and the weight of their members."""
    gaps = np.isnan(points)
    values = np.where(gaps, 0, points)
    known = (~gaps if gaps.any() else ~gaps[:, :1]).astype(np.float32)
    before = None
    for _ in range(rounds):
        group, _ = nearest(points, centroids)
        if before is not None and np.array_equal(group, before):
            break
        before = group
        members = membership(group, len(centroids), weights)
        counted = members @ known
        centroids = np.where(counted > 0, members @ values / np.maximum(counted, 1), centroids)
    return centroids, np.bincount(group, weights, len(centroids)).astype(np.float32)


def _merge(centroids: Floats, sizes: Floats, count: int) -> Floats:
    """Ward's method: join the pairs that add the least scatter until `count` are left."""
    centroids, sizes = centroids.copy(), sizes + 1e-3
    while len(centroids) > count:
        rows = np.arange(len(centroids))
        near, distances = neighbours(centroids, centroids, min(8, len(centroids)))
        costs = distances * sizes[:, None] * sizes[near] / (sizes[:, None] + sizes[near])
        costs[near == rows[:, None]] = np.inf
        partner, cost = near[rows, costs.argmin(axis=1)], costs.min(axis=1)
        mutual = np.flatnonzero((partner[partner] == rows) & (rows < partner))
        # A third of the surplus at a time keeps a costly pair from being joined early.
        batch = max(1, (len(centroids) - count) // 3)
        kept = mutual[np.argsort(cost[mutual], kind="stable")][:batch]
        if not len(kept):
            kept = np.array([cost.argmin()])
        gone = partner[kept]
        pull = sizes[gone] / (sizes[kept] + sizes[gone])
        centroids[kept] += pull[:, None] * (centroids[gone] - centroids[kept])
        sizes[kept] += sizes[gone]
        centroids, sizes = np.delete(centroids, gone, axis=0), np.delete(sizes, gone)
    return centroids
