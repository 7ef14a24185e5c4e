"""Array types and the few operations on them that every level needs."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any  # a SciPy CSR array, which has no type stubs

NO_WORD = -1
ROWS_IN_CACHE = 2048


def unit(vectors: Floats) -> Floats:
    """Rows scaled to length one. A row of zeros stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)[:, None]
    return scaled.astype(np.float32, copy=False)


def offsets(lists: pl.Series) -> Ints:
    """Where each list starts among the flattened values, and where the last one ends."""
    return np.concatenate([[0], lists.list.len().fill_null(0).to_numpy().cumsum(dtype=np.int64)])


def flatten(lists: pl.Series) -> pl.Series:
    return lists.explode(empty_as_null=False, keep_nulls=False)


def to_lists(name: str, values: NDArray[Any], starts: Ints) -> pl.Series:
    """The inverse of `flatten` and `offsets`."""
    import pyarrow as pa

    return pl.Series(name, pa.LargeListArray.from_arrays(starts.astype(np.int64), values))


def membership(groups: Ints, count: int, weights: Floats | None = None) -> Sparse:
    """A groups-by-items matrix; multiplying by it sums the items of each group."""
    values = np.ones(len(groups), np.float32) if weights is None else weights
    pointers = np.arange(len(groups) + 1)
    return sparse.csc_array((values, groups, pointers), shape=(count, len(groups)))


def run_starts(keys: pl.DataFrame) -> Ints:
    """The rows that differ from the one before."""
    changed = np.zeros(len(keys), bool)
    changed[:1] = True
    for column in keys:
        if column.null_count() < len(column):
            changed[1:] |= column[1:].ne_missing(column[:-1]).to_numpy()
    return np.flatnonzero(changed)


def to_columns(matrix: Floats, names: Sequence[str]) -> pl.DataFrame:
    """A matrix as a frame, with null for NaN."""
    columns = np.empty(matrix.shape[::-1], matrix.dtype)
    for start in range(0, len(matrix), ROWS_IN_CACHE):
        columns[:, start : start + ROWS_IN_CACHE] = matrix[start : start + ROWS_IN_CACHE].T
    return pl.DataFrame(
        pl.Series(name, values, nan_to_null=bool(np.isnan(values).any()))
        for name, values in zip(names, columns, strict=True)
    )
