"""The nutrient groups as an asset."""

import polars as pl

from diet2vec_assets.layout import MACROS
from diet2vec_assets.nutrition import grouping
from diet2vec_assets.nutrition.composition import COMPOSITION, FEATURES, GROUP, composition
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Check, Report

EXAMPLES = 5
TOO_FEW = "Too few foods have carbohydrate, fat and protein, in amounts that differ."


@asset(
    "nutrition",
    inputs=("foods",),
    settings=("nutrient_groups", "missing_nutrients", "seed"),
    checks={
        "most_are_grouped": "Over half of the foods have the macronutrients that a group needs."
    },
    revision=2,
)
def nutrient_groups(step: Step) -> Report:
    """One row a nutrient group.

    `nutrient_group_members` has one row a food, and `nutrient_group_curves` one for each k tried.
    """
    foods, settings, draft = step["foods"], step.settings, step.draft
    table = foods.scan("foods")
    if settings.missing_nutrients == "zero":
        table = table.with_columns(pl.col(*MACROS, "fiber_g").fill_null(0))
    # Ordered by id, so that the sample does not depend on the home's history.
    made_of = table.select(NUMBER, *composition(), order=pl.col("food_id").hash())
    known = made_of.drop_nulls("fat_ratio").collect().sort("order").drop("order")
    features = known.select(FEATURES).to_numpy()
    model = grouping.fit(features, settings.nutrient_groups, settings.seed) if len(known) else None
    if model is None:
        return Report(skipped=TOO_FEW)
    labels, distances = model.assign(features)
    known = known.with_columns(pl.Series(GROUP, labels, pl.Int32), distance=distances)
    central = []
    for shard in foods.shards["foods"]:
        rows = foods.read("foods", shard, ["food_id", "food_name", "public", NUMBER])
        rows = rows.join(known, on=NUMBER, how="left", maintain_order="left")
        members = rows.select("food_id", GROUP, *COMPOSITION, "distance", NUMBER)
        draft.write("nutrient_group_members", members, shard)
        central.append(_most_central(rows.filter("public").drop_nulls([GROUP, "food_name"])))
    examples = _most_central(pl.concat(central)).group_by(GROUP).agg(top_foods="food_name")
    compositions = model.compositions()
    groups = (
        compositions.select(name=pl.Series(grouping.names(compositions)))
        .hstack(compositions)
        .with_row_index(GROUP)
        .cast({GROUP: pl.Int32})
        .join(known[GROUP].value_counts(name="size"), on=GROUP)
        .join(examples, on=GROUP, how="left")
        .select(GROUP, "name", "size", *COMPOSITION, pl.col("top_foods").fill_null([]))
        .sort(GROUP)
    )
    draft.write("nutrient_groups", groups)
    draft.write("nutrient_group_curves", model.curves)
    draft.save_model({"mean": model.mean, "spread": model.spread, "centres": model.centres})
    share = len(known) / foods.total("foods")
    return Report(
        figures={
            "groups": len(groups),
            "foods": len(known),
            "silhouette": model.curves.filter("chosen")["silhouette"].item(),
        },
        preview=groups.select("name", "size", pl.col(COMPOSITION).round(2)).to_dicts(),
        checks={
            "most_are_grouped": Check(
                share > 0.5, f"{share:.0%} of foods have the macronutrients that a group needs."
            )
        },
    )


def _most_central(members: pl.DataFrame) -> pl.DataFrame:
    """A food with unknown fibre seems nearer than it is, so it comes after the rest."""
    order = pl.any_horizontal(pl.col(FEATURES).is_null()), "distance", "food_name"
    return (
        members.sort(order)
        .unique("food_name", keep="first")
        .sort(order)
        .group_by(GROUP)
        .head(EXAMPLES)
    )
