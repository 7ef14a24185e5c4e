"""Many weighted draws at once, each from its own list of choices."""

import numpy as np

from diet2vec_assets.hierarchy.arrays import Floats, Ints


def draw(
    rng: np.random.Generator, weights: Floats, row: Ints, start: Ints | int, stop: Ints | int
) -> Ints:
    """For each `row`, draw a column in [start, stop) in proportion to `weights[row]`."""
    # One running total over the whole table turns every draw into one binary search.
    total = np.concatenate([[0.0], weights.cumsum()])
    offset = row * weights.shape[1]
    low, high = total[offset + start], total[offset + stop]
    if (high <= low).any():
        raise ValueError("nothing to choose from: every weight in a range is zero")
    # Rounding up to `high` would spill into the next range.
    point = np.minimum(low + rng.random(len(row)) * (high - low), np.nextafter(high, 0))
    return np.asarray(np.searchsorted(total, point, side="right") - 1 - offset)


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """Give owner i `counts[i]` items; return each item's owner and its position in that owner."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
