"""This feature's assets."""

from diet2vec_assets.stages.stage import Stage

STAGES = [
    Stage(
        "nutrient_groups",
        "nutrition.group_stage:build",
        "One row a nutrient group. `nutrient_group_members` has one row a food, and "
        "`nutrient_group_curves` the elbow and silhouette of each k.",
        "nutrition",
        ("foods",),
        settings=("nutrient_groups", "missing_nutrients", "seed"),
        checks=("most_are_grouped",),
        by_default=False,
        revision=2,
    )
]
