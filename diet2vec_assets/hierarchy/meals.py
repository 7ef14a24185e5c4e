"""Meal vectors. They see which food words a meal holds, and no amount or nutrient."""

from dataclasses import dataclass

import numpy as np

from diet2vec_assets.hierarchy.arrays import Floats, Sparse, unit
from diet2vec_assets.hierarchy.bags import embed, train_table

LEARNING_RATE = 0.05
RARITY_POWER = 1.5


@dataclass(frozen=True)
class MealEncoder:
    table: Floats

    @classmethod
    def train(cls, bags: Sparse, food_centroids: Floats, size: int, seed: int) -> "MealEncoder":
        table = train_table(bags, bags.T @ bags, food_centroids, size, LEARNING_RATE, seed)
        # Water comes with everything, so it says less about a meal than lasagne does.
        rarity = np.log1p(bags.shape[0] / np.maximum(bags.sum(axis=0), 1)) ** RARITY_POWER
        return cls((table * rarity[:, None]).astype(np.float32))

    def encode(self, bags: Sparse) -> Floats:
        return unit(embed(bags, self.table))
