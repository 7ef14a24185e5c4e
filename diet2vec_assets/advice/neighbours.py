"""The nearest foods, meals and people, in the hierarchy's own spaces."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from diet2vec_assets.advice.index import Index
from diet2vec_assets.advice.recommendations import as_meals
from diet2vec_assets.diary.lookup import meal_encoder, people_with_vectors
from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.layout import NUTRIENTS

FOOD_COLUMNS = ("food_id", "food_name", "word", "serving_g", *NUTRIENTS)


class Neighbours:
    """It works out each level's vectors when they are first needed, and keeps them."""

    def __init__(self, index: Index) -> None:
        self._index = index

    @cached_property
    def _food_points(self) -> tuple[Floats, Floats]:
        model = self._index.builds["food_centroids"].model()
        points = self._index.foods["vector"].to_numpy() * model["weights"]
        # A neighbour's unknown nutrient counts as its word's, not as a perfect match.
        typical = model["centroids"][self._index.foods["_centroid"].to_numpy()]
        return np.where(np.isnan(points), typical, points), model["weights"]

    def foods(self, name: str | int, count: int) -> pl.DataFrame:
        food, (points, weights) = self._index.find_with_word(name), self._food_points
        point = food["vector"].to_numpy()[0] * weights
        known = ~np.isnan(point)
        gaps = points[:, known] - point[known]
        distances = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        order = np.argsort(distances, stable=True)[: count + 1]
        return (
            self._index.foods.select(*FOOD_COLUMNS, distance=_rounded(distances))[order]
            .filter(pl.col("food_id") != food["food_id"][0])
            .head(count)
            .join(food.select(for_food_id="food_id", for_food_name="food_name"), how="cross")
        )

    @cached_property
    def _encode_meals(self) -> Callable[[pl.Series], Floats]:
        return meal_encoder(self._index.builds)

    @cached_property
    def _meal_points(self) -> tuple[pl.DataFrame, Floats]:
        dishes = self._index.menu.group_by("dish", maintain_order=True).agg(
            "_centroid", pl.col("food").sort().cast(pl.Int64)
        )
        dishes = dishes.unique("food", keep="first", maintain_order=True)
        return dishes, self._encode_meals(dishes["_centroid"])

    def meals(self, names: Sequence[str | int], count: int) -> pl.DataFrame:
        if not names:
            raise Refusal("Name at least one food of the meal.")
        found = map(self._index.find_with_word, names)
        foods = pl.concat(food.select("food_name", "food", "_centroid") for food in found)
        dishes, points = self._meal_points
        point = self._encode_meals(foods["_centroid"].implode())[0]
        nearest = (
            dishes.with_columns(similarity=_rounded(points @ point))  # they have length one
            .filter(pl.col("food") != foods["food"].sort().implode())
            .sort("similarity", descending=True, maintain_order=True)
            .head(count)
            .select("dish", "similarity")
        )
        items = nearest.join(self._index.menu, on="dish", maintain_order="left_right")
        meals = as_meals(items, "similarity").drop("dish")
        return meals.with_columns(for_food_names=pl.lit(foods["food_name"].to_list()))

    @cached_property
    def _people(self) -> pl.DataFrame:
        return people_with_vectors(self._index.builds).drop_nulls("word").rechunk()

    def people(self, user: str | int, count: int) -> pl.DataFrame:
        is_them, people = self._index.people.recent(user).whose, self._people
        if (row := people.select(is_them).to_series().index_of(True)) is None:
            raise Refusal("None of this person's meals has a word, so nobody is near them.")
        points = people["vector"].to_numpy()
        return (
            people.select("user_id", "word", similarity=_rounded(points @ points[row]))
            .filter(~is_them)
            .top_k(count, by=["similarity", "user_id"], reverse=[False, True])
            .sort("similarity", "user_id", descending=[True, False])
        )


def _rounded(values: Floats) -> pl.Series:
    return pl.Series(values, dtype=pl.Float64).round(4)
