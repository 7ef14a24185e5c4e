"""This feature's assets."""

from functools import partial

from diet2vec_assets.settings import READER_SETTINGS
from diet2vec_assets.stages.stage import Stage

DESIGN = ("survey_weight_column", "stratum_column", "psu_column")
_Evidence = partial(Stage, group="evidence", by_default=False)

STAGES: list[Stage] = [
    _Evidence(
        "flow",
        "evidence.flow:count",
        "One row a step from the input to the analysis: what was excluded, and why.",
        inputs=("entries", "meals", "meal_words", "diet_words"),
        optional=("users",),
        settings=DESIGN,
    ),
    _Evidence(
        "diet_prevalence",
        "evidence.population:describe",
        "One row a diet word in a subgroup, with its share of people. `diet_characteristics` has "
        "each word's means and shares. Errors follow the survey's design.",
        inputs=("diet_words", "diets"),
        optional=("users",),
        settings=DESIGN,
        revision=2,
    ),
    _Evidence(
        "diet_stability",
        "evidence.validity:measure_stability",
        "One row a diet word, with its mean bootstrap Jaccard.",
        inputs=("diet_vectors", "diet_centroids", "diet_words"),
        settings=("bootstraps", "seed"),
    ),
    _Evidence(
        "diet_word_counts",
        "evidence.validity:try_word_counts",
        "One row a number of diet words, beside the same figures for data without clusters.",
        inputs=("diet_vectors", "diet_centroids"),
        settings=("seed",),
        revision=2,
    ),
    _Evidence(
        "method_comparison",
        "evidence.contest:compare",
        "One row a criterion: diet words against k-means and principal components on food-group "
        "energy shares, whose own results are `usual_clusters`, `usual_patterns` and "
        "`usual_loadings`.",
        inputs=("entries", "foods", "diets", "diet_vectors", "diet_centroids", "diet_words"),
        optional=("users",),
        settings=("food_groups", "seed", *DESIGN, *READER_SETTINGS),
        files=("food_groups",),
        revision=2,
    ),
    _Evidence(
        "methods",
        "evidence.methods:write",
        "A methods paragraph filled from this run. `findings` has one row a question answered.",
        inputs=(
            *("entries", "foods", "meals", "diets", "diet_vectors", "flow"),
            *("food_encoder", "meal_encoder", "diet_encoder"),
            *("food_centroids", "meal_centroids", "diet_centroids"),
        ),
        optional=("diet_prevalence", "diet_stability", "diet_word_counts", "method_comparison"),
    ),
]
