"""Meals and days, formed from one shard of entries at a time."""

import numpy as np
import polars as pl
from scipy import sparse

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
from diet2vec_assets.layout import (
    DAY_KEY,
    KCAL_PER_GRAM,
    MACRO_RATIOS,
    MACROS,
    MEAL_KEY,
    NUTRIENTS,
)
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.eaten import NO_FOOD, with_amounts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.builds import Build, Check, Report, digest

PLAUSIBLE_KCAL = (500, 5000)


def is_complete(*nutrients: str) -> pl.Expr:
    """Whether every entry of a meal or day has these nutrients."""
    return pl.col("incomplete") & sum(1 << NUTRIENTS.index(name) for name in nutrients) == 0


def is_implausible(all_known: pl.Expr) -> pl.Expr:
    """With some calories unknown, a day can be shown too high but not too low."""
    calories, (low, high) = pl.col("calories"), PLAUSIBLE_KCAL
    return ((calories > high) | (all_known & (calories < low))).fill_null(False)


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
        same = draft.earlier("meals", shard).get("digest") == made_from
        if same and _numbers_hold(step, shard):
            for table in ("meals", "days", "_uses"):
                draft.reuse(table, shard, made_from)
            return
    rows, amounts = with_amounts(entries, foods, shard, gap)
    unknown = int((rows["food_id"].is_not_null() & (rows[NUMBER] == NO_FOOD)).sum())
    made_from = lacking if unknown else complete
    keys = [key for key in MEAL_KEY if rows[key].null_count() < len(rows)]
    meals = _meals(rows, amounts, keys)
    days = _days(meals)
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
    in_use = np.zeros(foods.facts["numbers"] + 1, bool)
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
    sums = np.ascontiguousarray((groups @ amounts).T[: len(NUTRIENTS)], np.float32)
    incomplete = np.zeros(groups.shape[0], np.int16)
    for column, gaps in enumerate(np.isnan(sums)):
        if gaps.any():
            rows = np.flatnonzero(gaps)
            some = groups[rows]
            values, starts = amounts[some.indices, column], some.indptr[:-1]
            sums[column, rows] = np.add.reduceat(np.nan_to_num(values), starts, dtype=float)
            sums[column, rows[np.logical_and.reduceat(np.isnan(values), starts)]] = np.nan
            incomplete[rows] |= 1 << column
    return to_columns(sums.T, NUTRIENTS).with_columns(incomplete=incomplete)


def _meals(rows: pl.DataFrame, amounts: Floats, keys: list[str]) -> pl.DataFrame:
    order, starts = _group(rows.select(keys))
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


def _days(meals: pl.DataFrame) -> pl.DataFrame:
    starts = run_starts(meals.select(DAY_KEY))
    groups = _summing(np.arange(len(meals)), starts)
    # A day's ratios come from those of its meals in which every entry has all three macros.
    energy = (
        groups
        @ meals.select(
            pl.when(is_complete(*MACROS)).then(pl.col(name) * kcal).otherwise(0)
            for name, kcal in KCAL_PER_GRAM.items()
        ).to_numpy()
    )
    with np.errstate(invalid="ignore"):
        ratios = (energy / energy.sum(axis=1, keepdims=True)).astype(np.float32)
    days = meals.select(DAY_KEY)[starts].with_columns(
        pl.Series("meals", np.diff(groups.indptr), pl.Int32),
        *_known_sums(groups, meals.select(NUTRIENTS).to_numpy()).with_columns(
            incomplete=np.bitwise_or.reduceat(meals["incomplete"].to_numpy(), starts)
        ),
        *to_columns(ratios, MACRO_RATIOS),
    )
    return days.with_columns(implausible=is_implausible(is_complete("calories")))
