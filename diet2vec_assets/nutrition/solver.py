"""Choose each day's meals with HiGHS.

A linear relaxation over every meal prices the targets. The meals that are cheapest at those
prices then enter a small integer program, one day at a time.
"""

import math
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
ATTEMPTS = ((25, 1), (35, 2), (70, 4))
PORTIONS_OF_A_DISH = 3  # on a shortlist
# A limit on nodes, unlike one on time, gives the same chart on any machine.
SEARCH = {
    "node_limit": 500,
    "mip_rel_gap": 0.3,
    # On programs this small, plain branching is about twice as fast as HiGHS's defaults.
    "presolve": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pscost_minreliable": 0,
    "mip_pool_soft_limit": 1,
    "mip_lp_age_limit": 0,
}
COLUMNS_A_ROUND = 150
BREACH_COST = 1e4
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Relaxation:
    feasible: bool
    prices: Floats  # each meal's cost, plus what it uses of each constraint at its shadow price
    shadow_prices: Floats  # what one more unit of each constraint's bound would save


def relax(rules: Constraints, costs: Floats, most: Floats | float) -> Relaxation:
    """The best average day, with each dish in fractions up to `most`, by column generation."""
    count, caps = len(rules.bounds), np.broadcast_to(most, rules.dishes.max() + 1)
    entered = np.argsort(costs, kind="stable")[:COLUMNS_A_ROUND]
    while True:
        dishes, places = np.unique(rules.dishes[entered], return_inverse=True)
        uses, breaches = membership(places, len(dishes)), -np.eye(count)
        result = linprog(
            np.concatenate([costs[entered], np.full(count, BREACH_COST)]),
            sparse.block_array([[rules.matrix[:, entered], breaches], [uses, None]]),
            np.concatenate([rules.bounds, caps[dishes]]),
            options={"presolve": False},
        )
        shadow_prices, scarcity = -result.ineqlin.marginals[:count], np.zeros(len(caps))
        scarcity[dishes] = -result.ineqlin.marginals[count:]
        prices = costs + np.einsum("i,ij->j", shadow_prices, rules.matrix)
        gains = np.where(caps[rules.dishes] > 0, -prices - scarcity[rules.dishes], 0)
        gains[entered] = 0
        if not len(improving := np.flatnonzero(gains > 1e-3)):
            return Relaxation(result.x[-count:].sum() < TOLERANCE, prices, shadow_prices)
        best = improving[np.argsort(-gains[improving], kind="stable")[:COLUMNS_A_ROUND]]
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
    # Two shares imply the third. Protein is the one that is usually hard, so it is let go last.
    for target in sorted(targets, key=lambda name: name in ("protein_g", "calories")):
        if not is_possible(fewer := rules.without(target), most):
            rules = fewer
            needed.remove(target)
    return needed


def choose_days(meals: pl.DataFrame, rules: Constraints, days: int, seed: int) -> list[Ints] | None:
    """Each day's rows of `meals`, or None if the search finds no chart."""
    chosen: list[Ints] = []
    rng = np.random.default_rng(seed)
    for start in range(0, days, WEEK):
        shuffle = rng.uniform(0, SHUFFLE_COST, int(rules.dishes.max()) + 1)
        last_week = np.isin(rules.dishes, rules.dishes[_rows_of(chosen[-WEEK:])])
        costs = meals["cost"].to_numpy() + shuffle[rules.dishes] + REPEAT_COST * last_week
        if (week := _choose_week(meals, rules, costs, min(WEEK, days - start))) is None:
            return None
        chosen += week
    return chosen


def _rows_of(days: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, int), *days])


def _choose_week(
    meals: pl.DataFrame, rules: Constraints, base: Floats, days: int
) -> list[Ints] | None:
    """The first half shares no dish, so that where days are hard to find it can come twice."""
    dishes, mains, half = rules.dishes, _main_foods(meals), math.ceil(days / MOST_USES)
    attempts, chosen = list(ATTEMPTS), list[Ints]()
    while len(chosen) < days and attempts:
        served = _rows_of(chosen)
        uses = np.bincount(dishes[served], minlength=dishes.max() + 1)
        free = uses < (1 if len(chosen) < half else MOST_USES)
        costs = base + REPEAT_COST * uses[dishes]
        costs += SAME_FOOD_COST * (mains[:, served].sum(axis=1) @ mains)
        # Spreading the relaxation over several dishes keeps the prices from resting on one.
        relaxation = relax(rules, costs, free / 4)
        size, sharing = attempts[0]
        rows = _shortlist(meals, relaxation.prices, free[dishes], size)
        if (found := _best_day(rules, costs, rows, mains[:, rows] / sharing)) is None:
            attempts.pop(0)
        else:
            chosen.append(found)
        if len(chosen) >= half and len(attempts) < 2:
            break
    if len(chosen) < half:
        return None
    return chosen if len(chosen) == days else (chosen[:half] * MOST_USES)[:days]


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
        warnings.filterwarnings("ignore", "Unrecognized options")  # they go on to HiGHS
        result = milp(
            costs[rows] - min(float(costs[rows].min()), 0),
            constraints=limits,
            integrality=1,
            bounds=Bounds(0, 1),
            options=dict(SEARCH),
        )
    return None if result.x is None else rows[result.x > 0.5]
