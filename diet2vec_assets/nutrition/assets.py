"""This feature's one asset, the nutrient groups."""

import polars as pl

from diet2vec_assets.diary.foods import NUMBER, anonymous, public_in_parts, write_for_each_food
from diet2vec_assets.layout import MACROS
from diet2vec_assets.nutrition import grouping
from diet2vec_assets.nutrition.grouping import COMPOSITION, FEATURES, GROUP, composition
from diet2vec_assets.stages.asset import Check, Report, Step, asset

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
    settings, draft = step.settings, step.draft
    table = anonymous(step.inputs, shuffled=True)
    if settings.missing_nutrients == "zero":
        table = table.with_columns(pl.col(*MACROS, "fiber_g").fill_null(0))
    known = table.select(NUMBER, *composition()).drop_nulls("fat_ratio").collect()
    features = known.select(FEATURES).to_numpy()
    model = grouping.fit(features, settings.nutrient_groups, settings.seed) if len(known) else None
    if model is None:
        return Report(skipped=TOO_FEW)
    labels, distances = model.assign(features)
    known = known.with_columns(pl.Series(GROUP, labels, pl.Int32), distance=distances)
    write_for_each_food(
        step, "nutrient_group_members", known.select(GROUP, *COMPOSITION, "distance", NUMBER)
    )
    named = (part.select(NUMBER, "food_name").drop_nulls() for part in public_in_parts(step.inputs))
    central = (_most_central(part.join(known, on=NUMBER)) for part in named)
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
    share = len(known) / step["foods"].total("foods")
    silhouette = model.curves.filter("chosen")["silhouette"].item()
    grouped = f"{share:.0%} of foods have the macronutrients that a group needs."
    return Report(
        figures={"groups": len(groups), "foods": len(known), "silhouette": silhouette},
        preview=groups.select("name", "size", pl.col(COMPOSITION).round(2)).to_dicts(),
        checks={"most_are_grouped": Check(share > 0.5, grouped)},
    )


def _most_central(members: pl.DataFrame) -> pl.DataFrame:
    """A food with unknown fibre seems nearer than it is, so it comes after the rest."""
    order = pl.any_horizontal(pl.col(FEATURES).is_null()), "distance", "food_name"
    distinct = members.sort(order).unique("food_name", keep="first", maintain_order=True)
    return distinct.group_by(GROUP).head(EXAMPLES)


ASSETS = [nutrient_groups]
