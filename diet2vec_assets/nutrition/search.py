"""From candidate meals to a chart's items, or to the reason that there is none."""

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods import energy
from diet2vec_assets.hierarchy.arrays import Ints
from diet2vec_assets.layout import SLOTS
from diet2vec_assets.nutrition import solver
from diet2vec_assets.nutrition.constraints import SHAPE, Constraints, constraints
from diet2vec_assets.nutrition.menu import menu
from diet2vec_assets.nutrition.pool import AMOUNTS, SIZE
from diet2vec_assets.nutrition.solver import Relaxation
from diet2vec_assets.nutrition.targets import Targets

AMPLE_DAYS = 20  # of different meals; a pool that holds as many needs no other portions
RESIZING_ROUNDS = 3

DISHES_A_SLOT = 300
COPIES = 12
MORE, LESS = (1, 1.5, 2, 3), (0.33, 0.5, 0.5, 1)


class Impossible(Refusal):
    """No chart meets the request. `conflict` holds the nutrients whose targets clash."""

    def __init__(self, cause: str, conflict: tuple[str, ...] = ()) -> None:
        super().__init__(cause)
        self.conflict = conflict


def search(
    items: pl.DataFrame, targets: Targets, days: int, seed: int, *, source: str, advice: str
) -> pl.DataFrame:
    """The chosen items, with their `day` and their meal's `position` in it.

    `source` says in a refusal what the candidates were, and `advice` what else to try.
    """
    if items.is_empty() or (meals := menu(items, targets.calories)).is_empty():
        raise Impossible(f"No chart is possible: there are no {source}. {advice}")
    rng, logged = np.random.default_rng(seed), items
    for rounds_left in reversed(range(RESIZING_ROUNDS + 1)):
        rules = constraints(meals, targets)
        relaxation = solver.relax(rules, meals["cost"].to_numpy(), 1 / AMPLE_DAYS)
        worth_trying = relaxation.feasible or (
            not rounds_left and solver.is_possible(rules, solver.weekly_share(days))
        )
        if worth_trying and (chosen := solver.choose_days(meals, rules, days, seed)):
            return _items_of(chosen, meals, items)
        if rounds_left:
            items = pl.concat([items, resized(logged, targets, relaxation, rng)])
            meals = menu(items, targets.calories)
    verdict, cause, names = _explained(menu(logged, targets.calories), rules, targets, days)
    raise Impossible(f"{verdict} from the {source}: {cause}. {advice}", tuple(names))


def _items_of(chosen: list[Ints], meals: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    served = pl.concat(
        meals[rows].select("meal", "slot", "calories", day=day)
        for day, rows in enumerate(chosen, 1)
    )
    order = pl.col("slot").replace_strict(SLOTS, range(len(SLOTS)))
    served = served.sort("day", order, -pl.col("calories"), "meal")
    served = served.select("meal", "day", position=pl.int_range(pl.len()).over("day"))
    return served.join(items, on="meal").sort("day", "position", -pl.col("calories"), "food")


def _explained(
    logged: pl.DataFrame, widened: Constraints, targets: Targets, days: int
) -> tuple[str, str, list[str]]:
    """A verdict, its cause and the targets in conflict."""
    labels, most = targets.labels(), solver.weekly_share(days)
    # Where fractions of meals would do but whole ones did not, name what leaves too little room.
    names = solver.conflict(
        widened, labels, 1 / AMPLE_DAYS if solver.is_possible(widened, most) else most
    )
    rules = constraints(logged, targets).without(*labels.keys() - names)
    verdict = "No chart was found" if solver.is_possible(rules, most) else "No chart is possible"
    if not names:
        counts = ", ".join(f"{(logged['slot'] == slot).sum():,} for {slot}" for slot in SLOTS)
        cause = f"too few of them suit {targets.calories:g} kcal a day ({counts})"
    elif len(names) == 1:
        cause = f"{labels[names[0]]} is out of their reach"
    else:
        cause = f"these targets conflict: {'; '.join(labels[name] for name in names)}"
    return verdict, cause, names


def resized(
    items: pl.DataFrame, targets: Targets, relaxation: Relaxation, rng: np.random.Generator
) -> pl.DataFrame:
    """Copies of the most promising meals, with more of what helps and less of what does not."""
    alone = items.with_columns(energy.total(energy.parts("grams")), dish="food")
    rules = constraints(alone, targets)
    prices = relaxation.shadow_prices * (np.array(rules.targets) != SHAPE)
    # A food's strain is what it uses of the targets, at their shadow prices.
    items = items.with_columns(strain=np.einsum("i,ij->j", prices, rules.matrix).round(6))
    typical = pl.col("strain").sum().over("meal") / pl.col("calories").sum().over("meal")
    helps = (pl.col("strain") < 0) | (pl.col("strain") < typical * pl.col("calories"))
    items = items.with_columns(helps=helps)
    rows = items.join(_promising(items), on="meal", how="semi", maintain_order="left")
    rows = rows.join(
        pl.DataFrame({"copy": range(COPIES)}), how="cross", maintain_order="left_right"
    )
    factors = np.where(rows["helps"], rng.choice(MORE, len(rows)), rng.choice(LESS, len(rows)))
    wanted = rows.with_columns(
        size=SIZE * factors,
        logged=SIZE,
        meal=pl.struct("meal", "copy", pl.lit(rng.integers(2**31))).hash(),
        resized=True,
    )
    portions = items.select("food", *AMOUNTS, size=SIZE).unique(["food", "size"], keep="first")
    rows = (
        wanted.drop(AMOUNTS)
        .sort("size")
        .join_asof(
            portions.sort("size"), on="size", by="food", strategy="nearest", check_sortedness=False
        )
    )
    changed = (pl.col("logged") != SIZE).any().over("meal")
    return rows.filter(changed).select(items.drop("strain", "helps").columns).sort("meal", "food")


def _promising(items: pl.DataFrame) -> pl.DataFrame:
    """The meals whose energy would come cheapest, one for each set of foods."""
    scale = pl.when("helps").then(2).otherwise(0.5)
    meals = items.group_by("meal").agg(
        pl.col("slot").first(),
        foods=pl.col("food").filter(pl.col("calories") >= 10).sum(),
        strain=(pl.col("strain") * scale).sum(),
        calories=(pl.col("calories") * scale).sum(),
    )
    return (
        meals.filter(pl.col("calories") > pl.when(slot="snack").then(60).otherwise(200))
        .sort((pl.col("strain") / pl.col("calories")).round(9), "meal")
        .filter(pl.struct("slot", "foods").is_first_distinct())
        .group_by("slot")
        .head(DISHES_A_SLOT)
    )
