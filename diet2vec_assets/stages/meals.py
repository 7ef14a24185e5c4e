"""Meals and days, formed from one shard of entries at a time."""

import polars as pl

from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.layout import (
    DAY_KEY,
    KCAL_PER_GRAM,
    MACRO_RATIOS,
    MACROS,
    MEAL_KEY,
    NUTRIENTS,
)
from diet2vec_assets.stages.eaten import NO_FOOD, eaten
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.builds import Check, Report, digest

PLAUSIBLE_KCAL = (500, 5000)


def is_complete(*nutrients: str) -> pl.Expr:
    """Whether every entry of a meal or day has these nutrients."""
    return pl.col("incomplete") & sum(1 << NUTRIENTS.index(name) for name in nutrients) == 0


def form(step: Step) -> Report:
    draft = step.draft
    step.each(_form_shard, step["entries"].shards["entries"])
    used = {key for record in draft.shards["meals"].values() for key in record["keys"]}
    draft.facts["unused_keys"] = [key for key in MEAL_KEY if key not in used and key != "meal"]
    if draft.total("meals", "timed"):
        draft.facts["integer_keys"] = {"occasion": False}
    entries, unknown = step["entries"].total("entries"), draft.total("meals", "unknown_foods")
    days, implausible = draft.total("days"), draft.total("days", "implausible")
    missing = f"{unknown:,} of {entries:,} entries have a food_id that no food table lists."
    low, high = PLAUSIBLE_KCAL
    return Report(
        figures={
            "rows": draft.total("meals"),
            "reused": draft.reused["meals"],
            "days": days,
            "implausible_days": implausible,
            "entries_per_meal": entries / draft.total("meals"),
            "share_of_foods_known": 1 - unknown / entries,
        },
        preview=draft.scan("meals")
        .head(100_000)
        .group_by("slot")
        .agg(meals=pl.len(), kcal=pl.col("calories").mean().round())
        .sort("slot")
        .collect()
        .to_dicts(),
        checks={
            "every_food_known": Check(not unknown, missing),
            "most_foods_known": Check(unknown <= entries / 2, missing),
            "most_days_plausible": Check(
                implausible <= days / 2,
                f"{implausible:,} of {days:,} days are under {low} or over {high} kcal.",
            ),
        },
    )


def _form_shard(step: Step, shard: str) -> None:
    entries, foods, draft = step["entries"], step["foods"], step.draft
    gap = step.settings.meal_gap_minutes
    complete = digest(entries.shards["entries"][shard]["digest"], foods.facts["servings"], gap)
    # A food that was unknown may be in any later version of the foods.
    lacking = digest(complete, foods.version)
    for made_from in (complete, lacking):
        if all(draft.reuse(table, shard, made_from) for table in ("meals", "days", "_uses")):
            return
    rows = eaten(entries, foods, shard, gap)
    unknown = int((rows["food_id"].is_not_null() & (rows[NUMBER] == NO_FOOD)).sum())
    made_from = lacking if unknown else complete
    keys = [key for key in MEAL_KEY if rows[key].null_count() < len(rows)]
    meals = _meals(rows, keys)
    days = _days(meals)
    timed = int((meals["meal"].is_null() & meals["time"].is_not_null()).any())
    draft.write("meals", meals, shard, made_from, keys=keys, unknown_foods=unknown, timed=timed)
    draft.write("days", days, shard, made_from, implausible=int(days["implausible"].sum()))
    draft.write("_uses", rows[NUMBER].value_counts(name="uses"), shard, made_from)


def _known_sums() -> list[pl.Expr]:
    """The sum of what is known, which is null where nothing is."""
    return [
        pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()).cast(pl.Float32)
        for name in NUTRIENTS
    ]


def _meals(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    gaps = pl.sum_horizontal(
        pl.col(name).is_null().cast(pl.Int16) * (1 << bit) for bit, name in enumerate(NUTRIENTS)
    )
    meals = (
        rows.with_columns(incomplete=gaps)
        .group_by(keys)
        .agg(
            pl.col("time").min(),
            pl.len().cast(pl.Int32).alias("entries"),
            *_known_sums(),
            pl.col("incomplete").bitwise_or(),
            _foods=NUMBER,
        )
        .sort(keys)
        .with_columns(pl.lit(None, rows[key].dtype).alias(key) for key in {*MEAL_KEY} - {*keys})
    )
    slot = slots(meals["meal"], meals["time"]).alias("slot")
    return meals.select(*MEAL_KEY, slot, pl.exclude(MEAL_KEY))


def _days(meals: pl.DataFrame) -> pl.DataFrame:
    energy = {
        ratio: pl.when(is_complete(*MACROS)).then(pl.col(name).cast(pl.Float64) * kcal)
        for ratio, (name, kcal) in zip(MACRO_RATIOS, KCAL_PER_GRAM.items(), strict=True)
    }
    days = (
        meals.with_columns(**energy)
        .group_by(DAY_KEY, maintain_order=True)
        .agg(
            pl.len().cast(pl.Int32).alias("meals"),
            *_known_sums(),
            pl.col("incomplete").bitwise_or(),
            pl.col(MACRO_RATIOS).sum(),
        )
    )
    low, high = PLAUSIBLE_KCAL
    # With some calories unknown, a day can be shown too high but not too low.
    implausible = (pl.col("calories") > high) | (
        is_complete("calories") & (pl.col("calories") < low)
    )
    return days.with_columns(
        (pl.col(MACRO_RATIOS) / pl.sum_horizontal(MACRO_RATIOS)).fill_nan(None).cast(pl.Float32),
        implausible=implausible.fill_null(False),
    )
