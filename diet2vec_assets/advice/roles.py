"""The part that a food plays in meals, and how well one food can stand in for another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import Floats, Ints, Sparse, membership, unit
from diet2vec_assets.hierarchy.foods import PER_CALORIE
from diet2vec_assets.layout import NUTRIENTS, SLOTS

# What a unit of distance in each trait costs. These lie between a fit to the demo and one to
# NHANES's foods of rank 201 to 700, which the evaluation leaves out.
WEIGHTS = {
    "name": 9.5,
    "per_calorie": 1.15,
    "per_gram": 0.8,
    "grams": 1.3,
    "calories": 0.4,
    "company": 1.8,
    "occasion": 3.0,
}
# A goal asks for other nutrients, so they count for less: diet cola is far from cola in them.
WITH_A_GOAL = {"per_calorie": 0.25, "per_gram": 0.5, "calories": 0.2}
COMPANION_COST = 1.0  # for each log of how much more often than by chance two words share a meal
POPULARITY_GAIN = 0.6
FEW_CALORIES = 10
MEALS_OF_PRIOR = 10  # a food seen in fewer meals than this plays mostly its word's role
A_DAY = dict(zip(NUTRIENTS, (2000, 70, 260, 50, 20, 300, 2300, 28, 90), strict=True))


def own_traits(foods: pl.DataFrame) -> dict[str, Floats]:
    """The traits that come from a food's own row and usual `servings`. NaN is unknown."""
    vectors = foods["vector"].to_numpy()
    weight = pl.when(pl.col("serving_g") > 0).then("serving_g")
    per_gram = ((pl.col(name) * 100 / weight / day + 0.01).log() for name, day in A_DAY.items())
    calories = pl.col("calories") * pl.col("servings")
    # Nutrients per calorie are noise in a food that has hardly any, such as tea.
    trust = foods.select((calories / (calories + FEW_CALORIES)).fill_null(1)).to_numpy()
    return {
        "name": unit(vectors[:, : -len(PER_CALORIE)]),
        "per_calorie": vectors[:, -len(PER_CALORIE) :] * trust,
        "per_gram": foods.select(per_gram).to_numpy(),
        "grams": foods.select((weight * pl.col("servings")).log()).to_numpy(),
        "calories": foods.select((calories + 2 * FEW_CALORIES).log()).to_numpy(),
    }


def meal_traits(
    items: pl.DataFrame, slots: pl.Series, words: Ints, word_vectors: Floats
) -> tuple[dict[str, Floats], Sparse]:
    """Each food's company and occasions, and how far each pair of words are companions.

    `items` has a `meal`, which indexes `slots`, and a `food`, which indexes `words`.
    """
    cells = (items["meal"].to_numpy(), items["food"].to_numpy())
    holds = sparse.csr_array((np.ones(len(items), np.float32), cells), (len(slots), len(words)))
    in_word = membership(words, len(word_vectors))
    holds_word, sizes, uses = holds @ in_word.T, holds.sum(axis=1), holds.sum(axis=0)

    def averaged(sums: Floats) -> Floats:
        overall = sums.sum(axis=0) / max(uses.sum(), 1)
        by_word = (in_word @ sums + overall) / (in_word @ uses + 1)[:, None]
        means: Floats = (sums + MEALS_OF_PRIOR * by_word[words]) / (uses + MEALS_OF_PRIOR)[:, None]
        return means

    shares = 1 / np.maximum(sizes - 1, 1)
    company = holds.T @ (holds_word @ word_vectors * shares[:, None])
    company = averaged(company - (holds.T @ shares)[:, None] * word_vectors[words])
    in_slot = [slots.eq_missing(slot).to_numpy() for slot in SLOTS]
    occasions = np.column_stack([*in_slot, sizes == 1, sizes == 2, sizes > 5]).astype(np.float32)
    traits = {
        "company": unit(company - uses @ company / max(uses.sum(), 1)),
        "occasion": np.sqrt(averaged(holds.T @ occasions)),
    }
    return traits, _companions(holds_word, sizes)


def _companions(holds_word: Sparse, sizes: Floats) -> Sparse:
    pairs, company = (holds_word.T @ holds_word).tocoo(), holds_word.T @ (sizes - 1)
    by_chance = company[pairs.row] * company[pairs.col] / max(company.sum(), 1)
    lift = np.log((pairs.data + 5) / (by_chance + 5)).astype(np.float32)
    kept = (lift > 0.2) & (pairs.row != pairs.col)
    return sparse.csr_array((lift[kept], (pairs.row[kept], pairs.col[kept])), pairs.shape)


@dataclass(frozen=True)
class Roles:
    traits: Floats  # of the indexed foods, in blocks in the order of WEIGHTS
    word_traits: Floats  # which stand in for what is unknown of a food
    ends: Ints  # of the blocks
    words: Ints
    popularity: Floats
    companions: Sparse

    @classmethod
    def train(
        cls, traits: dict[str, Floats], words: Ints, people: Ints, companions: Sparse
    ) -> "Roles":
        values = np.hstack([traits[name] for name in WEIGHTS], dtype=np.float32)
        known = np.isfinite(values)
        values[~known] = 0
        overall = values.sum(axis=0) / known.sum(axis=0).clip(1)
        members = membership(words, companions.shape[0], np.sqrt(people + 1, dtype=np.float32))
        counted = members @ known.astype(np.float32)
        by_word = np.where(counted > 0, members @ values / counted.clip(1), overall)
        return cls(
            np.where(known, values, by_word[words]).astype(np.float32),
            by_word.astype(np.float32),
            np.cumsum([traits[name].shape[1] for name in WEIGHTS]),
            words,
            np.log1p(people, dtype=np.float32),
            companions,
        )

    def nutrient_distance(self, ours: Floats, theirs: Floats) -> Floats:
        """Row by row, how far apart the nutrients are, per calorie or per gram if that is less."""
        name, per_calorie, per_gram = self.ends[:3]
        gaps = ours - theirs
        by_energy = np.linalg.norm(gaps[..., name:per_calorie], axis=-1)
        if not self.word_traits[:, per_calorie:per_gram].any():  # no food has a weight
            return np.asarray(by_energy)
        return np.asarray(
            np.minimum(by_energy, np.linalg.norm(gaps[..., per_calorie:per_gram], axis=-1))
        )

    def of_others(self, traits: dict[str, Floats], words: Ints) -> Floats:
        """The traits of foods that are not in the index, from their `own_traits`."""
        own, filled = np.hstack(list(traits.values())), self.word_traits[words]
        np.copyto(filled[:, : own.shape[1]], own, where=np.isfinite(own))
        return filled

    @cached_property
    def _blocks(self) -> list[Floats]:
        """Each block with its squares, so that one product gives squared distances."""
        blocks = np.split(self.traits, self.ends[:-1], axis=1)
        return [np.vstack([-2 * b.T, _squares(b), np.ones(len(b), np.float32)]) for b in blocks]

    def distances(self, traits: Floats, words: Ints, *, has_goal: bool) -> Floats:
        """One row for each of these foods: how poor a substitute each indexed food is."""
        weights = (WEIGHTS | (WITH_A_GOAL if has_goal else {})).values()
        total: Floats = (COMPANION_COST * self.companions[words].toarray()).take(self.words, axis=1)
        blocks = np.split(traits, self.ends[:-1], axis=1)
        for weight, ours, theirs in zip(weights, blocks, self._blocks, strict=True):
            ours = np.column_stack([ours, np.ones(len(ours), np.float32), _squares(ours)])
            squares = weight**2 * ours @ theirs
            total += np.sqrt(np.abs(squares, out=squares), out=squares)
        return total


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
