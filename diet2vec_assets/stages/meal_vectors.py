"""The meal encoder and the meal vectors."""

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy import bags
from diet2vec_assets.hierarchy.arrays import NO_WORD, Ints, Sparse, flatten, membership, offsets
from diet2vec_assets.hierarchy.diets import meal_weights
from diet2vec_assets.hierarchy.meals import MealEncoder
from diet2vec_assets.layout import MEAL_KEY
from diet2vec_assets.settings import MEAL_MODEL_SETTINGS
from diet2vec_assets.stages import shared, vectors
from diet2vec_assets.stages.asset import Report, Step, asset
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.facts import WordFacts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.shards import sample
from diet2vec_assets.store.builds import Build, digest


def centroid_of_food(food_words: Build) -> Ints:
    """The index of each food's centroid, by food number. Index -1, for no food, gives NO_WORD."""
    rows = food_words.scan("food_words").select(NUMBER, "_centroid").collect()
    numbers = rows[NUMBER].to_numpy()
    centroids = np.full(numbers.max() + 2, NO_WORD, np.int32)
    centroids[numbers] = rows["_centroid"].to_numpy()
    return centroids


def food_word_sets(foods: pl.Series, food_words: Build) -> Sparse:
    """Meals by food centroids, from each meal's list of food numbers."""
    centroids = shared.once(centroid_of_food, food_words)[flatten(foods).to_numpy()]
    return bags.word_sets(offsets(foods), centroids, WordFacts.of(food_words).words)


@asset(
    "meal",
    inputs=("meals", "food_words", "food_centroids"),
    settings=("meal_size", *MEAL_MODEL_SETTINGS),
    trained=True,
)
def meal_encoder(step: Step) -> Report:
    """A vector for each food word, learned by DBOW from the meals that hold it."""
    settings, centroids = step.settings, load_vocabulary(step["food_centroids"]).centroids
    tokens = bags.sample_tokens(len(centroids))
    meals = sample(step["meals"], "meals", tokens, settings.seed, ["_foods"])
    sets = food_word_sets(meals["_foods"], step["food_words"])
    sets = sets[np.diff(sets.indptr) > 0]
    if not sets.nnz:
        raise Refusal("No meal holds a food: the diary has only quick-add calories.")
    encoder = MealEncoder.train(sets, centroids, settings.meal_size, settings.seed)
    step.draft.save_model(vars(encoder))
    seen = len(np.unique(sets.indices)) / len(centroids)
    return Report(figures={"meals_sampled": sets.shape[0], "share_of_food_words_seen": seen})


@vectors.vectors_asset("meal", inputs=("meals", "food_words", "meal_encoder"))
def meal_vectors(step: Step) -> Report:
    """One row a meal, with its vector."""
    step.each(_encode_shard, step["meals"].shards["meals"])
    return vectors.conclude(step, "meals")


def _encode_shard(step: Step, shard: str) -> None:
    meals, encoder = step["meals"], step["meal_encoder"]
    # Only the words of this shard's own foods matter, so new foods leave it as it is.
    used = meals.read("_uses", shard, [NUMBER])[NUMBER].to_numpy()
    words = shared.once(centroid_of_food, step["food_words"])[used]
    made_from = digest(meals.shards["meals"][shard]["digest"], encoder.version, words)
    if all(step.draft.reuse(table, shard, made_from) for table in (step.name, "_sums")):
        return
    rows = meals.read("meals", shard, [*MEAL_KEY, "calories", "_foods"])
    sets = food_word_sets(rows["_foods"], step["food_words"])
    encoded = MealEncoder(**encoder.model()).encode(sets)
    vectors.write(step, rows.select(MEAL_KEY), encoded, shard, made_from)
    # Each person's weighted sum, so that diets need not read every vector again.
    people = rows["user_id"].rle().struct.unnest()
    person = np.arange(len(people)).repeat(people["len"].to_numpy())
    sums = membership(person, len(people), meal_weights(rows["calories"].to_numpy())) @ encoded
    step.draft.write(
        "_sums", vectors.columns(sums).with_columns(user_id=people["value"]), shard, made_from
    )
