"""The asset that look-ups search. It reads a bounded sample, so it stays cheap at any size."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.advice import diary, dishes
from diet2vec_assets.advice.catalogue import Catalogue
from diet2vec_assets.advice.copies import with_originals
from diet2vec_assets.advice.names import with_terms
from diet2vec_assets.advice.portions import UNLOGGED, has_too_few_calories, usual_portions
from diet2vec_assets.advice.roles import Roles, meal_traits, own_traits
from diet2vec_assets.advice.shelf import DISHES, SHELF, flags, placed, to_arrays, words_of_places
from diet2vec_assets.advice.tastes import Tastes
from diet2vec_assets.foods.nutrient_score import nutrient_score
from diet2vec_assets.hierarchy.arrays import NO_WORD, Floats, Ints
from diet2vec_assets.layout import DAY_KEY
from diet2vec_assets.stages import meal_vectors, vectors
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build, Report

MOST_FOODS = 10_000
LEAST_PER_WORD = 2
FOODS = ("foods", "food_vectors", "food_words")
DIARY = ("entries", "meals", "meal_words")


@asset(
    "advice",
    inputs=FOODS,
    optional=(*DIARY, "meal_encoder"),
    settings=("seed",),
    always=True,
    revision=4,
)
def advice_index(step: Step) -> Report:
    """What look-ups search: the most eaten foods, typical meals, and a model of tastes."""
    builds, words = step.inputs, step["food_words"].stored_facts["words"]
    meals, amounts = diary.sample(builds, step.settings.seed)
    items = diary.items_of(meals)
    word_of = meal_vectors.centroid_of_food(step["food_words"])
    showable = word_of != NO_WORD
    private = step["foods"].scan("foods").filter(~pl.col("public")).select(NUMBER).collect()
    showable[private[NUMBER].to_numpy()] = False
    eaters = items.select("person", NUMBER).unique()[NUMBER].to_numpy()
    people = np.bincount(eaters, minlength=len(word_of))

    chosen = dishes.choose(meals, items, showable)
    served = items.filter(pl.col("meal").is_in(chosen["meal"].implode())).select("meal", NUMBER)
    numbers = np.union1d(_most_eaten(np.flatnonzero(showable), people, word_of), served[NUMBER])
    shelf = Catalogue(builds).read(numbers).filter(pl.col("food_name").is_not_null())
    if shelf.is_empty():
        return Report(skipped="No food has a name that may be shown to everyone.")
    entries = diary.in_servings(amounts, shelf)
    shelf = (
        with_terms(shelf)
        .with_columns(*flags(), nutrient_score(), is_sound=~has_too_few_calories())
        .with_columns(people=people[shelf[NUMBER].to_numpy()])
        .join(usual_portions(entries, NUMBER), on=NUMBER, how="left")
        .with_columns(pl.col(name).fill_null(value) for name, value in UNLOGGED.items())
        .with_columns(pl.col("entries").fill_null(0))
        .sort(-pl.col("people"), pl.col("food_name").str.len_bytes(), "food_id")
    )
    traits = own_traits(shelf, vectors.with_gaps(shelf))
    shelf = with_originals(shelf, traits["per_calorie"])
    items = placed(items, shelf, word_of[items[NUMBER].to_numpy()])
    place_words = words_of_places(shelf, words)
    in_meals, companions = meal_traits(
        items.drop_nulls("food"), meals["slot"], place_words, _word_vectors(builds, words)
    )
    traits |= {name: values[: len(shelf)] for name, values in in_meals.items()}
    roles = Roles.train(traits, place_words[: len(shelf)], shelf["people"].to_numpy(), companions)

    step.draft.write(SHELF, shelf)
    step.draft.write(DISHES, _with_portions(chosen, served, entries, shelf))
    step.draft.save_model(to_arrays(roles) | to_arrays(Tastes.train(items, place_words)))
    return Report(
        figures={"foods": len(shelf), "typical_meals": len(chosen), "meals_sampled": len(meals)},
        preview=shelf.head(10)
        .select("food_name", "people", usual_grams=(pl.col("servings") * pl.col("serving_g")))
        .to_dicts(),
    )


def _most_eaten(numbers: Ints, people: Ints, word_of: Ints) -> Ints:
    """The most eaten foods, and a few of every word. Food numbers are in no order."""
    ranked = numbers[np.argsort(-people[numbers].clip(max=2**15 - 1).astype(np.int16), stable=True)]
    by_word = pl.DataFrame({"number": ranked, "word": word_of[ranked]}).group_by("word")
    speakers = by_word.head(LEAST_PER_WORD)["number"].to_numpy()
    return np.union1d(ranked[:MOST_FOODS], speakers)


def _word_vectors(builds: Mapping[str, Build], words: int) -> Floats:
    """Each food word as a meal of its own."""
    if "meal_encoder" not in builds:
        return np.zeros((words, 1), np.float32)
    alone = sparse.eye_array(words, dtype=np.float32, format="csr")
    return meal_vectors.load_encoder(builds["meal_encoder"]).encode(alone)


def _with_portions(
    chosen: pl.DataFrame, served: pl.DataFrame, entries: pl.DataFrame, shelf: pl.DataFrame
) -> pl.DataFrame:
    """One row a food of a dish, at the portion of that day if it is in the usual range.

    A copy gives way to its original. Nothing is kept of whose meal it was.
    """
    originals = shelf.select("small", "large", usual="servings")[shelf["original"]]
    is_copy = pl.col("original") != pl.int_range(pl.len())
    places = shelf.select(NUMBER, food="original", is_copy=is_copy).hstack(originals)
    logged = pl.col("servings").filter(~pl.col("is_copy")).min()
    portion = logged.clip(pl.col("small").first(), pl.col("large").first())
    return (
        served.join(chosen.with_row_index("dish"), on="meal")
        .join(places, on=NUMBER)
        .join(entries, on=[*DAY_KEY, NUMBER], how="left", nulls_equal=True)
        .group_by("dish", *dishes.GROUP, "times", "food")
        .agg(servings=portion.fill_null(pl.col("usual").first()))
        .sort("dish", "food")
    )
