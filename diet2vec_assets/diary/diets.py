"""What each person eats, on average."""

import polars as pl

from diet2vec_assets.store.builds import Builds


def diets_with_words(builds: Builds) -> pl.DataFrame:
    """The `diets` table, with each person's diet `word`, which is null if they have none."""
    words = builds["diet_words"].scan("diet_words").select("user_id", "word")
    diets = builds["diets"].scan("diets").select(pl.exclude("^_.*$"))
    return diets.join(words, on="user_id").collect()
