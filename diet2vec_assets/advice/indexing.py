"""The asset that look-ups search. It reads a bounded sample, so it stays cheap at any size."""

import numpy as np
import polars as pl

from diet2vec_assets.advice import dishes, index
from diet2vec_assets.advice.copies import with_originals
from diet2vec_assets.advice.names import with_terms
from diet2vec_assets.advice.roles import Roles, meal_traits, own_traits
from diet2vec_assets.advice.tastes import Tastes
from diet2vec_assets.diary.foods import NUMBER, public
from diet2vec_assets.diary.lookup import FoodTable, centroid_of_food, meal_encoder
from diet2vec_assets.diary.meals import sample
from diet2vec_assets.foods.contents import animal_contents, has_alcohol
from diet2vec_assets.foods.energy import is_plausible
from diet2vec_assets.foods.nutrient_score import nutrient_score
from diet2vec_assets.foods.portions import UNLOGGED, usual_portions
from diet2vec_assets.hierarchy.arrays import NO_WORD, Floats, Ints
from diet2vec_assets.layout import DAY_KEY
from diet2vec_assets.stages.asset import Report, Step, asset
from diet2vec_assets.stages.facts import WordFacts
from diet2vec_assets.store.builds import Builds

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
    revision=5,
)
def advice_index(step: Step) -> Report:
    """What look-ups search: the most eaten foods, typical meals, and a model of tastes."""
    builds, diaries = step.inputs, sample(step.inputs, step.settings.seed)
    meals, word_of = diaries.meals, centroid_of_food(builds)
    items = diaries.items.with_columns(_centroid=word_of[diaries.items[NUMBER]])
    is_public = np.zeros(len(word_of), bool)
    is_public[public(builds).select(NUMBER).collect()[NUMBER]] = True
    showable = is_public & (word_of != NO_WORD)
    eaters = items.select("person", NUMBER).unique()[NUMBER].to_numpy()
    people = np.bincount(eaters, minlength=len(word_of))

    chosen = dishes.choose(meals, items, showable)
    served = items.filter(pl.col("meal").is_in(chosen["meal"].implode())).select("meal", NUMBER)
    numbers = np.union1d(_most_eaten(np.flatnonzero(showable), people, word_of), served[NUMBER])
    foods = FoodTable(builds).by_number(numbers).filter(pl.col("food_name").is_not_null())
    if foods.is_empty():
        return Report(skipped="No food has a name that may be shown to everyone.")
    entries = diaries.servings(foods)
    foods = (
        with_terms(foods)
        .with_columns(*animal_contents(foods), has_alcohol("serving_g"), nutrient_score())
        .with_columns(is_plausible=is_plausible("serving_g"))
        .with_columns(people=people[foods[NUMBER].to_numpy()])
        .join(usual_portions(entries, NUMBER), on=NUMBER, how="left")
        .with_columns(pl.col(name).fill_null(value) for name, value in UNLOGGED.items())
        .with_columns(pl.col("entries").fill_null(0))
        .sort(-pl.col("people"), pl.col("food_name").str.len_bytes(), "food_id")
    )
    traits = own_traits(foods)
    foods = with_originals(foods, traits["per_calorie"])
    items, words = index.with_positions(items, foods), index.words_by_position(foods, builds)
    in_meals, companions = meal_traits(
        items.drop_nulls("food"), meals["slot"], words, _word_vectors(builds)
    )
    traits |= {name: values[: len(foods)] for name, values in in_meals.items()}
    roles = Roles.train(traits, words[: len(foods)], foods["people"].to_numpy(), companions)

    step.draft.write(index.FOODS, foods)
    step.draft.write(index.DISHES, _with_portions(chosen, served, entries, foods))
    step.draft.save_model(index.to_arrays(roles) | index.to_arrays(Tastes.train(items, words)))
    counts = {"foods": len(foods), "typical_meals": len(chosen), "meals_sampled": len(meals)}
    grams = pl.col("servings") * pl.col("serving_g")
    return Report(
        {**counts}, foods[:10].select("food_name", "people", usual_grams=grams).to_dicts()
    )


def _most_eaten(numbers: Ints, people: Ints, word_of: Ints) -> Ints:
    """The most eaten foods, and a few of every word. Food numbers are in no order."""
    ranked = numbers[np.argsort(-people[numbers].clip(max=2**15 - 1).astype(np.int16), stable=True)]
    by_word = pl.DataFrame({"number": ranked, "word": word_of[ranked]}).group_by("word")
    of_each_word = by_word.head(LEAST_PER_WORD)["number"].to_numpy()
    return np.union1d(ranked[:MOST_FOODS], of_each_word)


def _word_vectors(builds: Builds) -> Floats:
    """Each food word as a meal of its own."""
    words = WordFacts.of(builds["food_words"]).words
    if "meal_encoder" not in builds:
        return np.zeros((words, 1), np.float32)
    return meal_encoder(builds)(pl.Series([[word] for word in range(words)]))


def _with_portions(
    chosen: pl.DataFrame, served: pl.DataFrame, entries: pl.DataFrame, foods: pl.DataFrame
) -> pl.DataFrame:
    """One row a food of a dish, at the portion of that day if it is in the usual range.

    A copy gives way to its original. Nothing is kept of whose meal it was.
    """
    originals = foods.select("small", "large", usual="servings")[foods["original"]]
    is_copy = pl.col("original") != pl.int_range(pl.len())
    portions = foods.select(NUMBER, food="original", is_copy=is_copy).hstack(originals)
    logged = pl.col("servings").filter(~pl.col("is_copy")).min()
    portion = logged.clip(pl.col("small").first(), pl.col("large").first())
    return (
        served.join(chosen.with_row_index("dish"), on="meal")
        .join(portions, on=NUMBER)
        .join(entries, on=[*DAY_KEY, NUMBER], how="left", nulls_equal=True)
        .group_by("dish", *dishes.GROUP, "times", "food")
        .agg(servings=portion.fill_null(pl.col("usual").first()))
        .sort("dish", "food")
    )
