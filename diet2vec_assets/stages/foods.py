"""Every food, under a number that it keeps from one build to the next."""

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import Ints
from diet2vec_assets.layout import NAME_ID_PREFIX, NUTRIENTS, STORED_NUTRIENTS
from diet2vec_assets.sources.source import SCHEMAS
from diet2vec_assets.stages.asset import INPUT, Check, Report, Step, asset
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.stages.named_foods import named_foods
from diet2vec_assets.store.builds import content_digest, digest
from diet2vec_assets.threads import in_threads

FOODS_PER_SHARD = 250_000
NUMBER = "_food_number"
SCHEMA = pl.Schema({**SCHEMAS["foods"], "listed": pl.Boolean, "public": pl.Boolean})


@asset(
    INPUT,
    optional=("food_tables", "entries"),
    checks={"most_have_nutrients": "Over half of the foods have calories."},
    revision=2,
)
def foods(step: Step) -> Report:
    """One row a food, whether a food table lists it or only the diary names it."""
    rows, private_names = pl.DataFrame(schema=SCHEMA), False
    if "food_tables" in step.inputs:
        rows = step["food_tables"].read("_listed").with_columns(listed=True, public=True)
    if "entries" in step.inputs and (found := named_foods(step, rows.select("food_id"))):
        named, private_names = found
        rows = pl.concat([rows, named.cast(SCHEMA)])
    if rows.is_empty():
        raise Refusal(
            "The input has no foods. Add a food table (food_id, food_name and nutrients), "
            "or a food_name column in the diary."
        )
    numbers, facts = _numbers(step, rows)
    facts.private_names = private_names
    if rows["food_id"].str.starts_with(NAME_ID_PREFIX).any():
        facts.integer_keys = {"food_id": False}
    step.draft.set_facts(facts)
    _write(step, rows, numbers)
    return _report(rows)


def _report(foods: pl.DataFrame) -> Report:
    share = 1 - foods["calories"].null_count() / len(foods)
    known = {name: round(foods[name].count() / len(foods), 3) for name in NUTRIENTS}
    message = f"{share:.0%} of foods have calories. The rest go by name alone."
    return Report(
        figures={"rows": len(foods), "listed": int(foods["listed"].sum()), "with_calories": share},
        preview=[{"nutrient": name, "share known": known[name]} for name in NUTRIENTS],
        checks={"most_have_nutrients": Check(share > 0.5, message)},
    )


def _write(step: Step, foods: pl.DataFrame, numbers: Ints) -> None:
    order = np.argsort(numbers).astype(np.uint32)
    shards, starts = np.unique(numbers[order] // FOODS_PER_SHARD, return_index=True)

    def write(part: tuple[int, Ints]) -> None:
        shard, index = f"{part[0]:04}", part[1]
        rows = foods[index].with_columns(pl.Series(NUMBER, numbers[index], pl.Int32))
        if not step.draft.reuse("foods", shard, made_from := content_digest(rows)):
            step.draft.write("foods", rows, shard, made_from)

    list(in_threads(write, [*zip(shards, np.split(order, starts[1:]), strict=True)]))


def _signatures(foods: pl.LazyFrame) -> pl.DataFrame:
    # The name is part of a serving, since it can show unstated alcohol.
    serving = pl.struct("food_name", "serving_g", *STORED_NUTRIENTS)
    return foods.select(
        pl.col("^_food_number$"),
        key=pl.col("food_id").hash(),
        named=pl.col("food_name").hash(),
        serving=pl.when("listed").then(serving.hash()).otherwise(0),
    ).collect()


def _numbers(step: Step, foods: pl.DataFrame) -> tuple[Ints, FoodFacts]:
    """Number the foods, and say what later assets may keep from their previous builds."""
    nutrients = [name for name in NUTRIENTS if foods[name].null_count() < len(foods)]
    now = _signatures(foods.lazy())
    fresh = digest(content_digest(now), nutrients)
    facts = FoodFacts(numbers=0, nutrients=nutrients, servings=fresh, catalogue=fresh)
    numbers = np.full(len(foods), -1)
    # A new revision has no previous build, but must keep the numbers and so the models.
    previous = step.draft.previous or step.context.published.get(step.name)
    if previous is not None and previous.is_whole():
        before, old = _signatures(previous.scan("foods")), FoodFacts.of(previous)
        both = now.with_row_index().join(before, on="key", suffix="_before")
        same_foods = (both["named"] == both["named_before"]).sum() >= len(before) / 2
        if same_foods and nutrients == old.nutrients:
            numbers[both["index"].to_numpy()] = both[NUMBER].to_numpy()
            facts.numbers, facts.food_set = old.numbers, old.food_set
            kept = (both["serving"] == both["serving_before"]).all()
            facts.servings = old.servings if kept else digest(old.servings, fresh)
    new = np.flatnonzero(numbers < 0)
    numbers[new[np.argsort(now["key"].to_numpy()[new])]] = facts.numbers + np.arange(len(new))
    facts.numbers += len(new)
    return numbers, facts
