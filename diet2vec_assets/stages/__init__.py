"""The hierarchy's assets, in the order they are built. Their functions run without Dagster."""

from diet2vec_assets.settings import READER_SETTINGS
from diet2vec_assets.stages.stage import Stage

# What shapes the data also shapes the models, so a change in it trains them again.
FOOD_MODEL = ("seed", *READER_SETTINGS)
MEAL_MODEL = (*FOOD_MODEL, "meal_gap_minutes")


def _input(name: str, function: str, description: str) -> Stage:
    return Stage(
        name,
        f"stages.{function}",
        description,
        "input",
        settings=("paths", *READER_SETTINGS),
        files=("paths",),
        checks=("every_file_read", "ids_differ_beyond_case") if name == "entries" else (),
        blocking=("most_rows_kept",),
        revision=2,
    )


def _encoder(level: str, description: str, inputs: tuple[str, ...], *settings: str) -> Stage:
    function = f"stages.{level}_level:train_encoder"
    return Stage(
        f"{level}_encoder", function, description, level, inputs, settings=settings, trained=True
    )


def _vectors(level: str, grain: str, *inputs: str) -> Stage:
    return Stage(
        f"{level}_vectors",
        f"stages.{level}_level:encode",
        f"One row a {grain}, with its vector.",
        level,
        (*inputs, f"{level}_encoder"),
        checks=("most_are_encoded",),
        blocking=("one_row_each", "finite"),
    )


def _centroids(level: str, *settings: str, revision: int = 1) -> Stage:
    return Stage(
        f"{level}_centroids",
        "stages.centroids:train",
        f"The k-means centroid and lasting id of each {level} word, and `{level}_word_history`.",
        level,
        (f"{level}_vectors",),
        settings=(f"{level}_words", "seed", *settings),
        checks=("as_many_as_asked",),
        trained=True,
        revision=revision,
    )


def _words(level: str, grain: str, *inputs: str, optional: tuple[str, ...] = ()) -> Stage:
    return Stage(
        f"{level}_words",
        f"stages.{level}_profiles:assign_and_describe",
        f"One row a {grain}, with its word. `{level}_word_profiles` describes each word.",
        level,
        (f"{level}_vectors", f"{level}_centroids", *inputs),
        optional,
        settings=(f"{level}_names",),
        checks=("no_drift",),
        blocking=("one_row_each", "every_word_named"),
        revision=2,
    )


INPUTS = [
    _input("entries", "entries:load", "One row a diary entry, in the plain layout."),
    _input("food_tables", "side_tables:load_foods", "One row a food that a food table lists."),
    _input("users", "users:load_users", "One row a person, with what is known of them."),
    _input("weights", "side_tables:load_weights", "One row a weigh-in."),
]

HIERARCHY = [
    *INPUTS,
    Stage(
        "foods",
        "stages.foods:gather",
        "One row a food, whether a food table lists it or only the diary names it.",
        "input",
        optional=("food_tables", "entries"),
        checks=("most_have_nutrients",),
        revision=2,
    ),
    Stage(
        "meals",
        "stages.meals:form",
        "One row a meal, with its nutrients. `days` has one row for each person's day.",
        "input",
        ("entries", "foods"),
        settings=("meal_gap_minutes",),
        checks=("every_food_known", "most_days_plausible"),
        blocking=("most_foods_known",),
        revision=2,
    ),
    _encoder(
        "food",
        "word2vec over food names, and each dimension's median and median deviation.",
        ("foods",),
        "name_size",
        *FOOD_MODEL,
    ),
    _vectors("food", "food", "foods"),
    _centroids("food", "name_weight", revision=2),
    _words("food", "food", "foods", optional=("meals",)),
    _encoder(
        "meal",
        "DBOW's table of food words.",
        ("meals", "food_words", "food_centroids"),
        "meal_size",
        *MEAL_MODEL,
    ),
    _vectors("meal", "meal", "meals", "food_words"),
    _centroids("meal", revision=2),
    _words("meal", "meal", "meals", "food_words"),
    Stage(
        "diets",
        "stages.diets:summarise",
        "One row a person: their meal words, and their average day.",
        "diet",
        ("meals", "meal_vectors", "meal_words", "food_vectors", "food_centroids"),
        checks=("most_have_meals",),
        revision=2,
    ),
    _encoder(
        "diet", "DBOW's table of meal words.", ("diets", "meal_centroids"), "diet_size", "seed"
    ),
    _vectors("diet", "person", "diets"),
    _centroids("diet"),
    _words("diet", "person", "diets", "meal_words"),
]
