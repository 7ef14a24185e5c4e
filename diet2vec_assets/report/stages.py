"""This feature's assets."""

from diet2vec_assets.evidence import stages as evidence
from diet2vec_assets.healthiness import stages as healthiness
from diet2vec_assets.stages.stage import Stage

ATLAS_FILE = "atlas.html"
EVIDENCE = tuple(stage.name for stage in evidence.STAGES)
HEALTHINESS = tuple(stage.name for stage in healthiness.STAGES if stage.inputs)

STAGES = [
    Stage(
        "word_maps",
        "report.maps:lay_out_words",
        "One row a word of any level, with its place on the atlas's map and its nearest words.",
        "report",
        ("food_centroids",),
        optional=("meal_centroids", "diet_centroids"),
        settings=("seed",),
        by_default=False,
    ),
    Stage(
        "atlas",
        "report.atlas:build",
        "One HTML page to explore the words offline. `diet2vec report` writes it out.",
        "report",
        ("word_maps", "foods", "food_words"),
        optional=(
            *("entries", "food_tables", "users", "weights"),
            *("meals", "meal_words", "diets", "diet_words"),
            # Optional, because the atlas would be skipped with it where foods have no nutrients.
            "nutrient_groups",
            *HEALTHINESS,
            *EVIDENCE,
        ),
        by_default=False,
        revision=2,
    ),
]
