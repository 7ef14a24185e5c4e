"""Choose each day's meals with HiGHS.

A linear relaxation over every meal prices the targets. The meals that are cheapest at those
prices then enter a small integer program, one day at a time.
"""

import warnings
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from diet2vec_assets.hierarchy.arrays import (
    Flags,
    Floats,
    Ints,
    Sparse,
    flatten,
    membership,
    offsets,
)
from diet2vec_assets.layout import SLOTS
from diet2vec_assets.nutrition.constraints import Constraints

WEEK = 7
MOST_USES = 2  # of one dish in a week
REPEAT_COST = 1.5  # of a dish that was served before
SAME_FOOD_COST = 0.5  # for each earlier meal with the same main food
SHUFFLE_COST = 0.4  # the most that the seed adds to a dish
# Tried in turn: the meals a slot on the shortlist, and how many of a day's may share a main food.
ATTEMPTS = ((25, 1), (60, 2))
PORTIONS_OF_A_DISH = 3  # on a shortlist
# A limit on nodes, unlike one on time, gives the same chart on any machine.
SEARCH = {"node_limit": 200, "mip_rel_gap": 0.25, "presolve": False}
COLUMNS_A_ROUND = 150
BREACH_COST = 1e4
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Relaxation:
    feasible: bool
    prices: Floats  # each meal's cost, with its tolls
    tolls: Floats  # what it costs to use up a unit of each constraint


def relax(rules: Constraints, costs: Floats, most: Floats | float) -> Relaxation:
    """The best average day, with each dish in fractions up to `most`. Meals enter as they pay."""
    count, caps = len(rules.bounds), np.broadcast_to(most, rules.dishes.max() + 1)
    entered = np.argsort(costs, kind="stable")[:COLUMNS_A_ROUND]
    while True:
        dishes, places = np.unique(rules.dishes[entered], return_inverse=True)
        result = linprog(
            np.concatenate([costs[entered], np.full(count, BREACH_COST)]),
            sparse.block_array(
                [
                    [rules.matrix[:, entered], -np.eye(count)],
                    [membership(places, len(dishes)), None],
                ]
            ),
            np.concatenate([rules.bounds, caps[dishes]]),
            options={"presolve": False},
        )
        tolls, scarcity = -result.ineqlin.marginals[:count], np.zeros(len(caps))
        scarcity[dishes] = -result.ineqlin.marginals[count:]
        prices = costs + np.einsum("i,ij->j", tolls, rules.matrix)
        gains = np.where(caps[rules.dishes] > 0, -prices - scarcity[rules.dishes], 0)
        gains[entered] = 0
        if not len(paying := np.flatnonzero(gains > 1e-3)):
            return Relaxation(result.x[-count:].sum() < TOLERANCE, prices, tolls)
        best = paying[np.argsort(-gains[paying], kind="stable")[:COLUMNS_A_ROUND]]
        entered = np.concatenate([entered, best])


def weekly_share(days: int) -> float:
    """The most that one dish can be of the average day."""
    return min(1, MOST_USES / min(days, WEEK))


def is_possible(rules: Constraints, most: float) -> bool:
    """False is a proof: even fractions of these meals cannot meet the rules."""
    return relax(rules, np.zeros(len(rules.dishes)), most).feasible


def conflict(rules: Constraints, targets: Collection[str], most: float) -> list[str]:
    """Of targets that cannot all be met, a set in which each one is part of the problem."""
    needed = list(targets)
    for target in reversed(list(targets)):
        if not is_possible(fewer := rules.without(target), most):
            rules = fewer
            needed.remove(target)
    return needed


def choose_days(meals: pl.DataFrame, rules: Constraints, days: int, seed: int) -> list[Ints] | None:
    """Each day's rows of `meals`, or None if the search finds no chart."""
    dishes, mains = rules.dishes, _main_foods(meals)
    shuffle = np.random.default_rng(seed).uniform(0, SHUFFLE_COST, dishes.max() + 1)
    base = meals["cost"].to_numpy() + shuffle[dishes]
    chosen: list[Ints] = []
    for day in range(days):
        this_week = np.concatenate([np.zeros(0, int), *chosen[day - day % WEEK :]])
        recent = np.concatenate([np.zeros(0, int), *chosen[-WEEK:]])
        left = MOST_USES - np.bincount(dishes[this_week], minlength=len(shuffle))
        costs = base + REPEAT_COST * np.isin(dishes, dishes[recent])
        costs += SAME_FOOD_COST * (mains[:, recent].sum(axis=1) @ mains)
        # Spreading the relaxation over several dishes keeps the prices from resting on one.
        days_left = min(days - day, WEEK - day % WEEK)
        prices = relax(rules, costs, left / max(days_left, 2 * MOST_USES)).prices
        free = left[dishes] > 0
        for size, sharing in ATTEMPTS:
            rows = _shortlist(meals, prices, free, size)
            if sharing > 1:  # an earlier day may be the only kind that works
                rows = np.union1d(rows, recent[free[recent]])
            if (found := _best_day(rules, costs, rows, mains[:, rows] / sharing)) is not None:
                break
        else:
            return None
        chosen.append(found)
    return chosen


def _main_foods(meals: pl.DataFrame) -> Sparse:
    """A matrix of kinds of food by meals."""
    kinds = flatten(meals["mains"]).rank("dense").cast(pl.Int64).to_numpy()
    columns = (np.ones(len(kinds)), kinds, offsets(meals["mains"]))
    return sparse.csc_array(columns, shape=(kinds.max(initial=0) + 1, len(meals)))


def _shortlist(meals: pl.DataFrame, prices: Floats, free: Flags, size: int) -> Ints:
    ranked = meals.select("slot", "dish", price=prices.round(6)).with_row_index().filter(free)
    cheap = ranked.filter(pl.col("price").rank("ordinal").over("slot") <= 20 * size)
    varied = cheap.sort("price", "index").filter(
        pl.int_range(pl.len()).over("slot", "dish") < PORTIONS_OF_A_DISH
    )
    rows = [varied.filter(slot=slot)["index"].head(size).to_numpy() for slot in SLOTS]
    return np.concatenate(rows).astype(int)


def _best_day(rules: Constraints, costs: Floats, rows: Ints, mains: Sparse) -> Ints | None:
    if not len(rows):
        return None
    once = sparse.vstack([membership(rules.dishes[rows], rules.dishes.max() + 1), mains]).tocsr()
    limits = [
        LinearConstraint(rules.matrix[:, rows], ub=rules.bounds),
        LinearConstraint(once[once.sum(axis=1) > 1], ub=1),
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unrecognized options")  # SciPy hands them to HiGHS
        result = milp(
            costs[rows] - min(costs[rows].min(), 0),
            constraints=limits,
            integrality=1,
            bounds=Bounds(0, 1),
            options=dict(SEARCH),
        )
    return None if result.x is None else rows[result.x > 0.5]
