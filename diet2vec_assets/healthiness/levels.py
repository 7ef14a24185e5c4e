"""The scores of foods, and of food, meal and diet words."""

from functools import partial

import numpy as np
import polars as pl

from diet2vec_assets.diary.words import renaming
from diet2vec_assets.foods.drinks import is_drink, is_pure_juice
from diet2vec_assets.foods.nutrient_score import (
    is_less_healthy,
    nutrient_score,
    traffic_lights,
)
from diet2vec_assets.healthiness.declaration import with_pin
from diet2vec_assets.healthiness.halos import find_halos
from diet2vec_assets.healthiness.scorer import Scorer
from diet2vec_assets.healthiness.vectors.words import Floats
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.food_words import times_logged
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build, Facts, Report

MOST_SCORED = 20_000  # encoding a name takes milliseconds, and there may be millions
FIRST_OF_EACH_WORD = 3
SCORES = ("perceived", "nutrient_score")
STAND_INS = "_food_scores"


class ScoreFacts(Facts):
    source: str  # of the ratings. It may name the user's file


@asset(
    "healthiness",
    inputs=("healthiness_model", "foods", "food_words"),
    optional=("meals",),
    revision=with_pin(4),
    shows_names=True,
    relabel=renaming(food_word_healthiness="food"),
)
def food_healthiness(step: Step) -> Report:
    """One row a much-logged food, with its perceived healthiness and nutrient score.

    `food_word_healthiness` has one row a word, and `health_halos` one a food that seems much
    healthier than its nutrients suggest.
    """
    foods = step["foods"]
    logged = times_logged(foods, step.inputs.get("meals"))
    every = pl.concat(
        foods.read("foods", shard).select(
            NUMBER, nutrient_score(), named=pl.col("food_name").is_not_null()
        )
        for shard in foods.shards["foods"]
    ).join(step["food_words"].scan("food_words").select(NUMBER, "word").collect(), on=NUMBER)
    every = every.with_columns(entries=logged[every[NUMBER].to_numpy()])
    chosen = _chosen(every)
    scored = (
        pl.concat(foods.read("foods", s).join(chosen, on=NUMBER) for s in foods.shards["foods"])
        .sort(NUMBER)
        .with_columns(is_drink())
        .select(
            *(NUMBER, "food_id", "food_name", "word", "entries", "public"),
            nutrient_score(),
            "drink",
            is_less_healthy(pl.col("drink"), is_pure_juice()),
            *traffic_lights(pl.col("drink")),
        )
    )
    scorer = Scorer.load(step["healthiness_model"], step.context.home)
    scored = scored.hstack(scorer.score(scored["food_name"].to_list()).drop("food_name"))
    every = every.join(scored.select(NUMBER, "perceived"), on=NUMBER, how="left")
    words = every.group_by("word").agg(
        *map(_weighted_by_use, SCORES), foods_scored=pl.col("perceived").count()
    )
    _write_words(step, "food", words, scorer.source)
    of_word = every.select("word").join(words, on="word", how="left", maintain_order="left")
    stand_ins = every.select(
        NUMBER, "nutrient_score", pl.coalesce("perceived", of_word["perceived"])
    )
    step.draft.write(STAND_INS, stand_ins)
    # A private name counts towards its word's score, but is never listed.
    shown = scored.filter("public").drop(NUMBER, "public")
    halos = find_halos(shown)
    step.draft.write("food_healthiness", shown)
    step.draft.write("health_halos", halos)
    step.draft.set_facts(ScoreFacts(source=scorer.source))
    return Report(
        figures={"foods_with_perceived_scores": scored["perceived"].count(), "halos": len(halos)},
        preview=halos.select("food_name", *SCORES).head(10).to_dicts(),
    )


def _chosen(foods: pl.DataFrame) -> pl.DataFrame:
    """The most logged few of every word, then the most logged of the rest."""
    ranked = foods.filter("named").select(NUMBER, "word", "entries")
    ranked = ranked.sort("entries", NUMBER, descending=[True, False])
    place = pl.int_range(pl.len()).over("word").clip(upper_bound=FIRST_OF_EACH_WORD)
    return ranked.sort(place, maintain_order=True).head(MOST_SCORED)


def _weighted_by_use(score: str) -> pl.Expr:
    weight = (pl.col("entries") + 1) * pl.col(score).is_not_null()
    return ((pl.col(score) * weight).sum() / weight.sum()).fill_nan(None).round(2)


def _write_words(step: Step, level: str, scores: pl.DataFrame, source: str) -> pl.DataFrame:
    profiles = step[f"{level}_words"].read(
        f"{level}_word_profiles", columns=["word", "name", "size"]
    )
    table = profiles.join(scores, on="word", how="left", maintain_order="left").with_columns(
        pl.col(SCORES).round(2), ratings_source=pl.lit(source)
    )
    step.draft.write(f"{level}_word_healthiness", table)
    return table


@asset(
    "healthiness",
    inputs=("food_healthiness", "foods", "meals", "meal_words"),
    optional=("diet_words",),
    shows_names=True,
    relabel=renaming(meal_word_healthiness="meal", diet_word_healthiness="diet"),
)
def meal_word_healthiness(step: Step) -> Report:
    """One row a meal word, with its scores. `diet_word_healthiness` has one row a diet word.

    A meal is the mean of its foods, a person of their meals, and a word of its members.
    """
    foods = step["food_healthiness"]
    by_number = _by_number(foods, step["foods"].stored_facts["numbers"])
    parts = step.each(partial(_sum_shard, by_number), step["meals"].shards["meals"])
    meal_words = _means(pl.concat(words for words, _ in parts), "word")
    table = _write_words(step, "meal", meal_words, foods.stored_facts["source"])
    figures: dict[str, int | float] = {"meal_words": table["perceived"].count()}
    if "diet_words" in step.inputs:
        people = _means(pl.concat(people for _, people in parts), "user_id")
        members = step["diet_words"].scan("diet_words").collect().join(people, on="user_id")
        diet_words = members.group_by("word").agg(pl.col(SCORES).mean())
        table = _write_words(step, "diet", diet_words, foods.stored_facts["source"])
        figures["diet_words"] = table["perceived"].count()
    return Report(figures=figures)


def _by_number(foods: Build, count: int) -> Floats:
    """The last row stands for entries without a food."""
    rows = foods.read(STAND_INS)
    scores = np.full((count + 1, len(SCORES)), np.nan, np.float32)
    scores[rows[NUMBER].to_numpy()] = rows.select(SCORES).to_numpy()
    return scores


def _sum_shard(by_number: Floats, step: Step, shard: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    meals = step["meals"].read("meals", shard, ["user_id", "_foods"]).with_row_index("meal")
    eaten = meals.select("meal", "_foods").explode("_foods", empty_as_null=False)
    scores = pl.from_numpy(by_number[eaten["_foods"].to_numpy()], SCORES, orient="row")
    means = scores.fill_nan(None).group_by(eaten["meal"]).agg(pl.all().cast(pl.Float64).mean())
    words = step["meal_words"].read("meal_words", shard, ["word"])
    meals = meals.drop("_foods").hstack(words).join(means, on="meal")
    sums = (pl.col(SCORES).sum(), pl.col(SCORES).count().name.suffix("_count"))
    return meals.group_by("word").agg(sums), meals.group_by("user_id").agg(sums)


def _means(sums: pl.DataFrame, key: str) -> pl.DataFrame:
    return sums.group_by(key).agg(
        (pl.col(score).sum() / pl.col(f"{score}_count").sum()).fill_nan(None) for score in SCORES
    )
