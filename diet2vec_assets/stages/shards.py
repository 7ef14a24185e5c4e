"""The names of diary shards, and samples drawn across any table's shards."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from diet2vec_assets.store.builds import Build

BUCKETS = 8
UNDATED = "undated"
MONTH = rf"[0-9]{{4}}-(0[1-9]|1[0-2])|{UNDATED}"
SHARDS_TO_SAMPLE = 24


def shard_name(month: str, bucket: int) -> str:
    return f"{month}_{bucket}"


def month_of(shard: str) -> str:
    """Undated shards count as earlier than any month."""
    month = shard.split("_")[0]
    return "" if month == UNDATED else month


def bucket_of(shard: str) -> str:
    return shard.split("_")[1]


def sample(
    build: Build, table: str, size: int, seed: int, columns: Sequence[str] | None = None
) -> pl.DataFrame:
    """Up to `size` shuffled rows. Of a large table, only some random shards are opened."""
    rng = np.random.default_rng(seed)
    names = list(build.shards[table])
    names = [names[index] for index in rng.permutation(len(names))]
    ends = np.cumsum([build.shards[table][name]["rows"] for name in names])
    ends = ends[: max(SHARDS_TO_SAMPLE, np.searchsorted(ends, 10 * size) + 1)]
    chosen = np.sort(rng.choice(ends[-1], min(size, ends[-1]), replace=False))
    groups = np.split(chosen, np.searchsorted(chosen, ends[:-1]))
    rows: pl.DataFrame = pl.concat(
        build.read(table, name, columns)[group - start]
        for name, start, group in zip(names, [0, *ends], groups, strict=False)
    )
    return rows[rng.permutation(len(rows))]
