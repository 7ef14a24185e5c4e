"""The nearest foods, meals and people, in the hierarchy's own spaces."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from diet2vec_assets.advice.recommendations import as_meals
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import Floats, Ints, Sparse, flatten, offsets
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.stages import vectors
from diet2vec_assets.store.builds import Build


class SimilarFoods:
    def __init__(self, foods: pl.DataFrame, centroids: Build) -> None:
        model = centroids.model()
        self._foods, self._weights = foods, model["weights"]
        # A neighbour's unknown nutrient counts as its word's, not as a perfect match.
        points = vectors.with_gaps(foods) * self._weights
        typical = model["centroids"][foods["_centroid"].to_numpy()]
        self._points: Floats = np.where(np.isnan(points), typical, points)

    def to(self, food: pl.DataFrame, count: int) -> pl.DataFrame:
        point = vectors.with_gaps(food)[0] * self._weights
        known = ~np.isnan(point)
        gaps = self._points[:, known] - point[known]
        distances = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        order = np.argsort(distances, stable=True)[: count + 1]
        shown = self._foods.select("food_id", "food_name", "word", "serving_g", *NUTRIENTS)
        return (
            shown.with_columns(distance=pl.Series(distances, dtype=pl.Float64).round(4))[order]
            .filter(pl.col("food_id") != food["food_id"][0])
            .head(count)
            .join(food.select(for_food_id="food_id", for_food_name="food_name"), how="cross")
        )


class SimilarMeals:
    def __init__(self, menu: pl.DataFrame, builds: Mapping[str, Build]) -> None:
        from diet2vec_assets.stages.meal_vectors import load_encoder

        if builds["meal_encoder"].report.skipped:
            raise Refusal(f"This home has no meals. {builds['meal_encoder'].report.skipped}")
        self._encoder = load_encoder(builds["meal_encoder"])
        self._words = builds["food_words"].stored_facts["words"]
        self._menu = menu
        self._dishes = (
            menu.group_by("dish", maintain_order=True)
            .agg("_centroid", pl.col("food").sort())
            .unique("food", keep="first", maintain_order=True)
        )
        self._points = self._encoder.encode(self._sets(self._dishes["_centroid"]))

    def _sets(self, words: pl.Series) -> Sparse:
        from diet2vec_assets.hierarchy.bags import word_sets

        return word_sets(offsets(words), flatten(words).to_numpy(), self._words)

    def to(self, foods: pl.DataFrame, count: int) -> pl.DataFrame:
        point = self._encoder.encode(self._sets(foods["_centroid"].implode()))[0]
        nearest = (
            self._dishes.with_columns(similarity=_cosines(self._points, point))
            .filter(pl.col("food").cast(pl.List(pl.Int64)) != foods["food"].sort().implode())
            .sort("similarity", descending=True, maintain_order=True)
            .head(count)
            .select("dish", "similarity")
        )
        items = nearest.join(self._menu, on="dish", maintain_order="left_right")
        meals = as_meals(items, "similarity").drop("dish")
        return meals.with_columns(for_food_names=pl.lit(foods["food_name"].to_list()))


class SimilarPeople:
    def __init__(self, builds: Mapping[str, Build]) -> None:
        self._builds = builds

    @cached_property
    def _people(self) -> tuple[pl.DataFrame, Floats, Ints]:
        rows = self._builds["diet_vectors"].scan("diet_vectors").collect()
        words = self._builds["diet_words"].scan("diet_words").select("user_id", "word").collect()
        return words, vectors.matrix(rows), rows["unknown"].to_numpy()

    def to(self, row: int, count: int) -> pl.DataFrame:
        people, points, unknown = self._people
        if unknown[row]:
            raise Refusal("None of this person's meals has a word, so nobody is near them.")
        return (
            people.with_columns(similarity=_cosines(points, points[row]))
            .filter(pl.int_range(pl.len()) != row, pl.col("word").is_not_null())
            .top_k(count, by=["similarity", "user_id"], reverse=[False, True])
            .sort("similarity", "user_id", descending=[True, False])
        )


def _cosines(points: Floats, point: Floats) -> pl.Series:
    """Meal and diet vectors have length one."""
    return pl.Series(points @ point, dtype=pl.Float64).round(4)
