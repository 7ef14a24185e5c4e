"""The scores of foods and of words, and the foods that seem healthier than their nutrients."""

import polars as pl

from diet2vec_assets.diary.foods import NUMBER, anonymous, food_uses, public
from diet2vec_assets.diary.people import diet_words
from diet2vec_assets.diary.totals import DiaryPart, over_diaries
from diet2vec_assets.diary.words import renaming
from diet2vec_assets.foods.drinks import is_drink, is_pure_juice
from diet2vec_assets.foods.nutrient_score import is_less_healthy, nutrient_score, traffic_lights
from diet2vec_assets.healthiness.scorer import Scorer, with_pin
from diet2vec_assets.stages.asset import Facts, Report, Step, asset

MOST_SCORED = 20_000  # encoding a name takes milliseconds, and there may be millions
FIRST_OF_EACH_WORD = 3
SCORES = ("perceived", "nutrient_score")
EVERY_FOOD = "_food_scores"  # where a food that was not scored has its word's `perceived`

MEDIAN = 50
LEAST_GAP = 30  # percentile points


class ScoreFacts(Facts):
    source: str  # of the ratings. It may name the user's file


@asset(
    "healthiness",
    inputs=("healthiness_model", "foods", "food_words"),
    optional=("meals",),
    revision=with_pin(5),
    shows_names=True,
    relabel=renaming(food_word_healthiness="food"),
)
def food_healthiness(step: Step) -> Report:
    """One row a much-logged food, with its perceived healthiness and nutrient score.

    `food_word_healthiness` has one row a word, and `health_halos` one a food that seems much
    healthier than its nutrients suggest.
    """
    named = pl.col("food_name").is_not_null()
    foods = anonymous(step.inputs).select(NUMBER, nutrient_score(), named=named)
    every = foods.collect(engine="streaming").join(food_uses(step.inputs), on=NUMBER)
    scored = (
        public(step.inputs)
        .join(_chosen(every).lazy(), on=NUMBER)
        .collect(engine="streaming")
        .sort(NUMBER)
        .with_columns(is_drink())
        .select(
            *(NUMBER, "food_id", "food_name", "word", "entries"),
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
    every = every.join(words.select("word", of_word="perceived"), on="word", how="left")
    perceived = pl.coalesce("perceived", "of_word")
    step.draft.write(EVERY_FOOD, every.select(NUMBER, "nutrient_score", perceived))
    halos = find_halos(scored.drop(NUMBER))
    step.draft.write("food_healthiness", scored.drop(NUMBER))
    step.draft.write("health_halos", halos)
    step.draft.set_facts(ScoreFacts(source=scorer.source))
    return Report(
        figures={"foods_with_perceived_scores": scored["perceived"].count(), "halos": len(halos)},
        preview=halos.select("food_name", *SCORES).head(10).to_dicts(),
    )


def _chosen(foods: pl.DataFrame) -> pl.DataFrame:
    """Of the public names, the most logged few of every word, then the most logged of the rest."""
    ranked = foods.filter("named").select(NUMBER, "word", "entries")
    ranked = ranked.sort("entries", NUMBER, descending=[True, False])
    place = pl.int_range(pl.len()).over("word").clip(upper_bound=FIRST_OF_EACH_WORD)
    return ranked.sort(place, maintain_order=True).head(MOST_SCORED)


def _weighted_by_use(score: str) -> pl.Expr:
    weight = (pl.col("entries") + 1) * pl.col(score).is_not_null()
    return ((pl.col(score) * weight).sum() / weight.sum()).fill_nan(None).round(2)


def _write_words(step: Step, level: str, scores: pl.DataFrame, source: str) -> int:
    """Returns how many words have a perceived score."""
    profiles = step[f"{level}_words"].scan(f"{level}_word_profiles").select("word", "name", "size")
    table = profiles.collect().join(scores, on="word", how="left", maintain_order="left")
    table = table.with_columns(pl.col(SCORES).round(2), ratings_source=pl.lit(source))
    step.draft.write(f"{level}_word_healthiness", table)
    return table["perceived"].count()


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
    foods = step["food_healthiness"].read(EVERY_FOOD).with_columns(pl.col(SCORES).cast(pl.Float32))
    by_word, by_person = map(pl.concat, zip(*over_diaries(step, _sum_meals, foods), strict=True))
    source = ScoreFacts.of(step["food_healthiness"]).source
    figures = {"meal_words": _write_words(step, "meal", _means(by_word, "word"), source)}
    if "diet_words" in step.inputs:
        members = diet_words(step.inputs).join(_means(by_person, "user_id"), on="user_id")
        means = members.group_by("word").agg(pl.col(SCORES).mean())
        figures["diet_words"] = _write_words(step, "diet", means, source)
    return Report(figures={**figures})


def _sum_meals(diaries: DiaryPart) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The sums and counts of the meals' scores, by word and by person."""
    sums = (pl.col(SCORES).sum(), pl.col(SCORES).count().name.suffix("_count"))
    by_word, by_person = [], []
    for meals in diaries.meals(pl.col(SCORES).cast(pl.Float64).mean()):
        by_word.append(meals.group_by("word").agg(sums))
        by_person.append(meals.group_by("user_id").agg(sums))
    return pl.concat(by_word), pl.concat(by_person)


def _means(sums: pl.DataFrame, key: str) -> pl.DataFrame:
    return sums.group_by(key).agg(
        (pl.col(score).sum() / pl.col(f"{score}_count").sum()).fill_nan(None) for score in SCORES
    )


def _percentile(column: str) -> pl.Expr:
    return (100 * (pl.col(column).rank() - 0.5) / pl.len()).round(1)


def find_halos(foods: pl.DataFrame) -> pl.DataFrame:
    """Perceived as healthier than most, yet "less healthy" by nutrients; the widest gap first.

    Percentiles among these foods put the two scores on one scale, whatever the raters used.
    """
    perceived, nutrients = map(_percentile, SCORES)
    foods = foods.drop_nulls(SCORES).with_columns(
        perceived_percentile=perceived,
        nutrient_percentile=nutrients,
        gap=(perceived - nutrients).round(1),
    )
    is_halo = (pl.col("perceived_percentile") > MEDIAN) & (pl.col("gap") >= LEAST_GAP)
    return foods.filter(is_halo, "less_healthy").sort(-pl.col("gap"), "food_name", "food_id")
