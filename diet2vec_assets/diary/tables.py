"""A feature's own results."""

import polars as pl

from diet2vec_assets.store.builds import Build


def tables(build: Build) -> dict[str, pl.DataFrame]:
    return {table: build.scan(table).collect() for table in build.shards}
