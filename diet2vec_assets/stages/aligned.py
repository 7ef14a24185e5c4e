"""The only joins by row position, which spare large tables a join by their keys.

An item's vector and word stand in the same shard and row as the item: `foods`, `food_vectors` and
`food_words` line up, as do `meals` and `diets` with theirs.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from diet2vec_assets.store.builds import Build, Draft

Columns = Sequence[Any]  # names or expressions


def read(builds: Mapping[str, Build | Draft], shard: str, **tables: Columns) -> pl.DataFrame:
    """One shard of these tables side by side, such as `meals=["slot"], meal_words=["word"]`."""
    return rows(builds, [shard], pl.lit(True), **tables)


def rows(
    builds: Mapping[str, Build | Draft],
    shards: Sequence[str] | None,
    which: pl.Expr,
    **tables: Columns,
) -> pl.DataFrame:
    """`read`, for some or all shards. `which` filters on a key that each of the tables has."""
    scans = (builds[name].scan(name, shards).filter(which).select(tables[name]) for name in tables)
    first, *others = pl.collect_all(scans)
    return first.hstack([column for frame in others for column in frame])
