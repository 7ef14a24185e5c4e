"""Vectors as stored: one finite column a dimension, and a bit mask of the unknown ones."""

from functools import partial

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats, to_columns
from diet2vec_assets.stages.asset import Check, Report, Step, asset
from diet2vec_assets.store.builds import VECTOR

ALL_UNKNOWN = -1
DIMENSIONS = pl.selectors.starts_with(VECTOR)

vectors_asset = partial(
    asset,
    checks={"most_are_encoded": "Over half of the rows have something to encode."},
    blocking={
        "one_row_each": "There are as many vectors as items.",
        "finite": "No value is infinite.",
    },
)


def columns(vectors: Floats) -> pl.DataFrame:
    return to_columns(vectors, [f"{VECTOR}{i}" for i in range(vectors.shape[1])])


def matrix(rows: pl.DataFrame) -> Floats:
    """The stored vectors, with zero (for a food, the median) in unknown dimensions."""
    return rows.select(DIMENSIONS).to_numpy(order="c", writable=True)


def with_gaps(rows: pl.DataFrame) -> Floats:
    """The stored vectors, with NaN in unknown dimensions."""
    vectors, masks = matrix(rows), rows["unknown"].to_numpy()
    gappy = np.flatnonzero(masks)
    bits = np.arange(vectors.shape[1]).clip(max=63)
    vectors[gappy] = np.where(masks[gappy, None] >> bits & 1, np.nan, vectors[gappy])
    return vectors


def write(step: Step, keys: pl.DataFrame, vectors: Floats, shard: str, made_from: str) -> None:
    gappy = np.flatnonzero(~np.isfinite(np.einsum("ij->i", vectors)))
    gaps = np.isnan(vectors[gappy])
    masks = np.zeros(len(vectors), np.int64)
    some = gaps[:, :63] @ (1 << np.arange(min(vectors.shape[1], 63)))
    masks[gappy] = np.where(gaps.all(axis=1), ALL_UNKNOWN, some)
    vectors[gappy] = np.where(gaps, 0, vectors[gappy])
    rows = keys.with_columns(unknown=masks).hstack(columns(vectors))
    empty, infinite = int((masks == ALL_UNKNOWN).sum()), int(np.isinf(vectors[gappy]).sum())
    step.draft.write(step.name, rows, shard, made_from, empty=empty, infinite=infinite)


def conclude(step: Step, items: str) -> Report:
    """`items` is the asset, and table, that has one row for each vector."""
    draft, table = step.draft, step.name
    rows, expected = draft.total(table), step[items].total(items)
    share = 1 - draft.total(table, "empty") / rows
    top = draft.scan(table).head(10_000).select(DIMENSIONS).collect()
    return Report(
        figures={
            "rows": rows,
            "reused": draft.reused[table],
            "dimensions": top.width,
            "share_encoded": share,
        },
        preview=[
            {"dimension": i, "mean": round(float(v.mean()), 3), "spread": round(float(v.std()), 3)}
            for i, v in enumerate(top.to_numpy().T[:8])
        ],
        checks={
            "one_row_each": Check(rows == expected, f"{rows:,} vectors for {expected:,} {items}."),
            "finite": Check(not draft.total(table, "infinite"), "No value may be infinite."),
            "most_are_encoded": Check(share > 0.5, f"{share:.1%} of {items} could be encoded."),
        },
    )
