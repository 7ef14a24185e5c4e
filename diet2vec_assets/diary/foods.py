"""A home's foods. A name that under five people typed is private, and so is the id made from it."""

import polars as pl

from diet2vec_assets.store.builds import Builds


def public(builds: Builds) -> pl.LazyFrame:
    """The foods whose names anyone may see."""
    return builds["foods"].scan("foods").filter("public").drop("public")


def anonymous(builds: Builds) -> pl.LazyFrame:
    """Every food, with null for a private `food_id` and `food_name`."""
    hidden = pl.when("public").then(pl.col("food_id", "food_name"))
    return builds["foods"].scan("foods").with_columns(hidden).drop("public")
