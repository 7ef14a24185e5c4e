"""Meals and days, formed from one shard of entries at a time."""

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.foods import energy
from diet2vec_assets.hierarchy.arrays import (
    Flags,
    Floats,
    Ints,
    Sparse,
    run_starts,
    to_columns,
    to_lists,
)
from diet2vec_assets.hierarchy.slots import slots
from diet2vec_assets.layout import DAY_KEY, MEAL_KEY, RATIOS, STORED_NUTRIENTS
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.asset import INPUT, Check, Report, Step, asset
from diet2vec_assets.stages.eaten import NO_FOOD, FoodLookup, with_amounts
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build, KeyFacts, digest

PLAUSIBLE_KCAL = (500, 5000)
# A day's RATIOS columns first hold its kcal from each source, which these turn into shares.
_KCAL = [*map(pl.col, RATIOS)]
SHARES = (*energy.shares(_KCAL), energy.total(_KCAL))


def is_complete(nutrient: str) -> pl.Expr:
    """Whether every entry of a meal or day has this nutrient."""
    no_gaps = pl.col("incomplete") & (1 << STORED_NUTRIENTS.index(nutrient)) == 0
    return no_gaps & pl.col(nutrient).is_not_null() if nutrient == "alcohol_g" else no_gaps


def is_implausible(all_known: pl.Expr) -> pl.Expr:
    """With some calories unknown, a day can be shown too high but not too low."""
    calories, (low, high) = pl.col("calories"), PLAUSIBLE_KCAL
    return ((calories > high) | (all_known & (calories < low))).fill_null(False)


@asset(
    INPUT,
    inputs=("entries", "foods"),
    settings=("meal_gap_minutes",),
    checks={
        "every_food_known": "Every food_id in the diary is in a food table, or has a name.",
        "most_days_plausible": "At least half of the days have a plausible energy.",
    },
    blocking={"most_foods_known": "At least half of the entries have a known food."},
    revision=2,
)
def meals(step: Step) -> Report:
    """One row a meal, with its nutrients. `days` has one row for each person's day."""
    draft = step.draft
    step.each(_form_shard, step["entries"].shards["entries"])
    used = {key for record in draft.shards["meals"].values() for key in record["keys"]}
    draft.set_facts(KeyFacts(unused_keys=[k for k in MEAL_KEY if k not in used and k != "meal"]))
    if draft.total("meals", "timed"):
        draft.set_facts(KeyFacts(integer_keys={"occasion": False}))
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
    servings = FoodFacts.of(foods).servings
    complete = digest(entries.shards["entries"][shard]["digest"], servings, gap)
    # A food that was unknown may be in any later version of the foods.
    lacking = digest(complete, foods.version)
    for made_from in (complete, lacking):
        same = draft.earlier("meals", shard).get("digest") == made_from
        if same and _numbers_hold(step, shard):
            for table in ("meals", "days", "_uses"):
                draft.reuse(table, shard, made_from)
            return
    rows, amounts = with_amounts(entries, foods, shard, gap)
    unknown = int((rows["food_id"].is_not_null() & (rows[NUMBER] == NO_FOOD)).sum())
    made_from = lacking if unknown else complete
    keys = [key for key in MEAL_KEY if rows[key].null_count() < len(rows)]
    order, starts = _group(rows.select(keys))
    meals = _meals(rows, amounts, order, starts)
    parts = shared.once(FoodLookup, foods).energy_parts(rows, amounts)
    days = _days(meals, _summing(order, starts) @ parts)
    timed = int((meals["meal"].is_null() & meals["time"].is_not_null()).any())
    draft.write("meals", meals, shard, made_from, keys=keys, unknown_foods=unknown, timed=timed)
    draft.write("days", days, shard, made_from, implausible=int(days["implausible"].sum()))
    numbers, uses = np.unique(rows[NUMBER].to_numpy(), return_counts=True)
    draft.write(
        "_uses", pl.DataFrame({NUMBER: numbers, "uses": uses.astype(np.int32)}), shard, made_from
    )


def _numbers_hold(step: Step, shard: str) -> bool:
    """A food that left the input and came back has a new number."""
    assert step.draft.previous is not None
    numbers = step.draft.previous.read("_uses", shard, [NUMBER])[NUMBER].to_numpy()
    return bool(shared.once(_numbers_in_use, step["foods"])[numbers].all())


def _numbers_in_use(foods: Build) -> Flags:
    in_use = np.zeros(FoodFacts.of(foods).numbers + 1, bool)
    in_use[foods.scan("foods").select(NUMBER).collect().to_series().to_numpy()] = True
    in_use[NO_FOOD] = True
    return in_use


def _group(keys: pl.DataFrame) -> tuple[Ints, Ints]:
    """An order of the rows that sorts them by key, and where each key starts in it.

    A meal's entries usually stand together, so only their runs are sorted.
    """
    starts = run_starts(keys)
    runs = keys[starts].with_columns(start=starts, length=np.diff(starts, append=len(keys)))
    runs = runs.sort(keys.columns)
    lengths = runs["length"].to_numpy()
    places = lengths.cumsum() - lengths
    order = np.arange(len(keys)) + (runs["start"].to_numpy() - places).repeat(lengths)
    return order, places[run_starts(runs.select(keys.columns))]


def _summing(order: Ints, starts: Ints) -> Sparse:
    """Multiplying by this sums the rows of each group."""
    return sparse.csr_array((np.ones(len(order)), order, np.append(starts, len(order))))


def _known_sums(groups: Sparse, amounts: Floats) -> pl.DataFrame:
    """Each nutrient's sum of what is known, null where nothing is, and a bit for each with gaps."""
    sums = np.ascontiguousarray((groups @ amounts).T[: len(STORED_NUTRIENTS)], np.float32)
    incomplete = np.zeros(groups.shape[0], np.int16)
    for column, gaps in enumerate(np.isnan(sums)):
        # Most sources never state alcohol, and that alone leaves nothing incomplete.
        is_alcohol = STORED_NUTRIENTS[column] == "alcohol_g"
        if gaps.any() and not (is_alcohol and np.isnan(amounts[:, column]).all()):
            rows = np.flatnonzero(gaps)
            some = groups[rows]
            values, starts = amounts[some.indices, column], some.indptr[:-1]
            sums[column, rows] = np.add.reduceat(np.nan_to_num(values), starts, dtype=float)
            none_known = np.logical_and.reduceat(np.isnan(values), starts)
            sums[column, rows[none_known]] = np.nan
            incomplete[rows[~none_known] if is_alcohol else rows] |= 1 << column
    return to_columns(sums.T, STORED_NUTRIENTS).with_columns(incomplete=incomplete)


def _meals(rows: pl.DataFrame, amounts: Floats, order: Ints, starts: Ints) -> pl.DataFrame:
    groups = _summing(order, starts)
    meals = rows.select(*MEAL_KEY, "time")[order[starts].astype(np.uint32)]
    if rows["time"].null_count() < len(rows):
        never = np.iinfo(np.int64).max
        times = rows["time"].to_physical().fill_null(never).to_numpy()
        earliest = pl.Series(np.minimum.reduceat(times[order], starts)).replace(never, None)
        meals = meals.with_columns(time=earliest.cast(pl.Time))
    return meals.with_columns(
        slots(meals["meal"], meals["time"]).alias("slot"),
        pl.Series("entries", np.diff(groups.indptr), pl.Int32),
        *_known_sums(groups, amounts),
        to_lists("_foods", rows[NUMBER].to_numpy()[order], groups.indptr),
    )


def _days(meals: pl.DataFrame, energy_parts: Floats) -> pl.DataFrame:
    """`energy_parts` has each meal's kcal from each source."""
    starts = run_starts(meals.select(DAY_KEY))
    groups = _summing(np.arange(len(meals)), starts)
    gaps = np.bitwise_or.reduceat(meals["incomplete"].to_numpy(), starts)
    sums = _known_sums(groups, meals.select(STORED_NUTRIENTS).to_numpy())
    days = meals.select(DAY_KEY)[starts].with_columns(
        pl.Series("meals", np.diff(groups.indptr), pl.Int32),
        *sums.with_columns(incomplete=sums["incomplete"].to_numpy() | gaps),
        *to_columns((groups @ energy_parts).astype(np.float32), RATIOS),
    )
    return days.with_columns(*SHARES, implausible=is_implausible(is_complete("calories")))
