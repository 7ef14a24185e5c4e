"""Everyone's diet word, diet vector and average day."""

import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.hierarchy.vocabulary import Vocabulary
from diet2vec_assets.sources.audit import SET_ASIDE
from diet2vec_assets.stages import shards
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.diets import FOOD_SHARES
from diet2vec_assets.stages.vectors import ALL_UNKNOWN, DIMENSIONS
from diet2vec_assets.stages.vectors import matrix as matrix
from diet2vec_assets.store.builds import Builds

_HAS_A_VECTOR = pl.col("unknown") != ALL_UNKNOWN


def diet_words(builds: Builds) -> pl.DataFrame:
    """`user_id` and `word`, which is null for someone who has no meal with a word."""
    return builds["diet_words"].scan("diet_words").select("user_id", "word").collect()


def diet_vectors(builds: Builds) -> pl.DataFrame:
    """`user_id`, and columns that `matrix` makes an array of, for those who have a vector."""
    rows = builds["diet_vectors"].scan("diet_vectors").filter(_HAS_A_VECTOR)
    return rows.select("user_id", DIMENSIONS).collect()


def sample(builds: Builds, most: int, seed: int) -> tuple[pl.Series, Floats]:
    """The ids and diet vectors of a shuffled sample of the people who have one."""
    rows = shards.sample(builds["diet_vectors"], "diet_vectors", most, seed).filter(_HAS_A_VECTOR)
    return rows["user_id"], matrix(rows)


def vocabulary(builds: Builds, level: str = "diet") -> Vocabulary:
    return load_vocabulary(builds[f"{level}_centroids"])


def uses_food_shares(builds: Builds) -> bool:
    """Whether the shares of the food words are part of a diet vector."""
    return FOOD_SHARES in builds["diets"].scan("diets").collect_schema()


def with_entries_set_aside(builds: Builds) -> set[str]:
    audit = builds["entries"].scan("audit").filter(action=SET_ASIDE)
    return {*audit.select(pl.col("_user_id").drop_nulls().unique()).collect().to_series()}


def diets_with_words(builds: Builds) -> pl.DataFrame:
    """The `diets` table, with each person's diet `word`, which is null if they have none."""
    diets = builds["diets"].scan("diets").select(pl.exclude("^_.*$"))
    return diets.collect().join(diet_words(builds), on="user_id")
