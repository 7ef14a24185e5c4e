"""This feature's assets."""

from diet2vec_assets.stages.stage import Stage

INDEX = "advice_index"
FOODS = ("foods", "food_vectors", "food_words")
DIARY = ("entries", "meals", "meal_words")

STAGES = [
    Stage(
        INDEX,
        "advice.index:build",
        "What look-ups search: the most eaten foods with their roles and portions, typical "
        "meals, and a model of tastes.",
        "advice",
        FOODS,
        optional=(*DIARY, "meal_encoder"),
        settings=("seed",),
        revision=4,
    ),
    Stage(
        "swap_scores",
        "advice.evaluation:judge_swaps",
        "One row for each of the 200 most eaten foods: its top five swaps, and how many of them "
        "are in its own USDA subgroup or category.",
        "advice",
        (INDEX, *FOODS),
        by_default=False,
    ),
    Stage(
        "recommend_scores",
        "advice.evaluation:judge_recommendations",
        "One row a method and kind of food: recall@10 of held-out people's last day.",
        "advice",
        (INDEX, *FOODS, *DIARY),
        settings=("seed",),
        checks=("beats_the_baselines",),
        by_default=False,
    ),
]
