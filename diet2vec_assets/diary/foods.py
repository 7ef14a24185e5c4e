"""A home's foods. A name that under five people typed is private, and so is the id made from it."""

from collections.abc import Iterator

import polars as pl

from diet2vec_assets.stages.asset import Step
from diet2vec_assets.stages.foods import NUMBER as NUMBER
from diet2vec_assets.store.builds import Builds


def public(builds: Builds) -> pl.LazyFrame:
    """The foods whose names anyone may see."""
    return builds["foods"].scan("foods").filter("public").drop("public")


def public_in_parts(builds: Builds) -> Iterator[pl.DataFrame]:
    """`public`, in parts that fit in memory. Foods fall into them at random."""
    for shard in builds["foods"].shards["foods"]:
        yield builds["foods"].read("foods", shard).filter("public").drop("public")


def anonymous(builds: Builds, *, shuffled: bool = False) -> pl.LazyFrame:
    """Every food, with null for a private `food_id` and `food_name`.

    `shuffled` gives a random order that does not depend on the home's history.
    """
    foods = builds["foods"].scan("foods")
    foods = foods.sort(pl.col("food_id").hash()) if shuffled else foods
    return foods.with_columns(pl.when("public").then(pl.col("food_id", "food_name"))).drop("public")


def write_for_each_food(step: Step, table: str, rows: pl.DataFrame) -> None:
    """Store a table with one row a food: its `food_id`, and what `rows` has for its NUMBER."""
    for shard in step["foods"].shards["foods"]:
        ids = step["foods"].read("foods", shard, ["food_id", NUMBER])
        joined = ids.join(rows, on=NUMBER, how="left", maintain_order="left")
        step.draft.write(table, joined.select("food_id", *rows.columns), shard)


def food_uses(builds: Builds) -> pl.DataFrame:
    """One row a food: NUMBER, its `word`, and how many `entries` it has."""
    rows = builds["food_words"].scan("food_words").select(NUMBER, "word").collect()
    from diet2vec_assets.stages.food_words import times_logged  # a look-up needs none of it

    logged = times_logged(builds["foods"], builds.get("meals"))
    return rows.with_columns(entries=logged[rows[NUMBER].to_numpy()])


def food_numbers(builds: Builds, listed: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
    """The `listed` rows that match a food by `key`, with NUMBER. Private names can be matched."""
    foods = builds["foods"].scan("foods").select(NUMBER, key)
    return foods.join(listed.lazy(), on=key.meta.output_name()).collect()
