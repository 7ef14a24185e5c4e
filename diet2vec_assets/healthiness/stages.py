"""This feature's assets. None is part of a plain run, since they need a model download."""

from functools import partial
from zlib import crc32

from diet2vec_assets.settings.healthiness import ENCODER_COMMIT
from diet2vec_assets.stages.stage import Stage

FILES = ("ratings", "vectors_path")
SETTINGS = (*FILES, "vectors_name", "trust_pickle", "ratings_decimal", "ratings_scale")
_Healthiness = partial(Stage, group="healthiness", by_default=False)


def _with_pin(revision: int) -> int:
    """The revision of a stage that loads the encoder, which a new pin must make stale too."""
    return crc32(f"{revision} {ENCODER_COMMIT}".encode())


STAGES: list[Stage] = [
    _Healthiness(
        "healthiness_model",
        "healthiness.scorer:train",
        "Predicts perceived healthiness from a name, for each group and condition of raters.",
        settings=SETTINGS,
        files=FILES,
        checks=("all_ratings_used",),
        revision=_with_pin(3),
    ),
    _Healthiness(
        "healthiness_study",
        "healthiness.study.asset:run",
        "How well nutrients, name vectors and both predict your own ratings of perceived "
        "healthiness: the `perceived_*` tables, and their plots.",
        settings=SETTINGS,
        files=FILES,
        revision=_with_pin(2),
    ),
    _Healthiness(
        "food_healthiness",
        "healthiness.levels:score_foods",
        "One row a much-logged food, with its perceived healthiness and nutrient score. "
        "`food_word_healthiness` has one row a word, and `health_halos` one a food that seems "
        "much healthier than its nutrients suggest.",
        inputs=("healthiness_model", "foods", "food_words"),
        optional=("meals",),
        revision=_with_pin(4),
    ),
    _Healthiness(
        "meal_word_healthiness",
        "healthiness.levels:score_meals",
        "One row a meal word, with its perceived healthiness and nutrient score. "
        "`diet_word_healthiness` has one row a diet word.",
        inputs=("food_healthiness", "foods", "meals", "meal_words"),
        optional=("diet_words",),
    ),
]
