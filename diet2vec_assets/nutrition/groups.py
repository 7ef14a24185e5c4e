"""Look up the nutrient groups, and the foods near a composition."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from diet2vec_assets.diary.foods import NUMBER, public_in_parts
from diet2vec_assets.errors import Refusal, check_choice
from diet2vec_assets.foods.contents import Diet, suits
from diet2vec_assets.foods.energy import is_plausible
from diet2vec_assets.layout import MACRO_RATIOS, STORED_NUTRIENTS
from diet2vec_assets.nutrition.assets import ASSETS
from diet2vec_assets.nutrition.grouping import COMPOSITION, FEATURES, GROUP
from diet2vec_assets.nutrition.targets import check_range, shares
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.store.builds import Build, Builds
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.home import Home, HomePath

ASSET = "nutrient_groups"
NAMES_AT_A_TIME = 20_000


def with_groups(home: HomePath) -> Builds:
    builds = ensure(Home(home), ASSETS, ASSET)
    builds[ASSET].required("There are no nutrient groups.")
    return builds


def nutrient_groups(*, home: HomePath = None) -> pl.DataFrame:
    """One row a group: its name, size, centre and most typical foods."""
    return with_groups(home)[ASSET].read("nutrient_groups")


def group_curves(*, home: HomePath = None) -> pl.DataFrame:
    """For each k that was tried, the mean squared distance to a centre and the silhouette."""
    return with_groups(home)[ASSET].read("nutrient_group_curves")


def members(builds: Builds) -> Iterator[pl.DataFrame]:
    """In parts, the grouped foods that have a public name and plausible figures."""
    grouped = builds[ASSET].scan("nutrient_group_members").select(NUMBER, GROUP, *COMPOSITION)
    for foods in public_in_parts(builds):
        same = grouped.filter(pl.col(NUMBER).is_between(foods[NUMBER].min(), foods[NUMBER].max()))
        foods = foods.join(same.drop_nulls(GROUP).collect(), on=NUMBER)
        yield foods.drop_nulls("food_name").filter(is_plausible("serving_g"))


def locate(groups: Build, target: Mapping[str, float]) -> tuple[int, pl.Expr]:
    """The group of a composition, given as some of the FEATURES, and a food's distance from it."""
    model = groups.model()
    point = np.array([target.get(name, np.nan) for name in FEATURES])
    scaled = (point - model["mean"]) / model["spread"]
    group = int(np.nansum((model["centres"] - scaled) ** 2, axis=1).argmin())
    gaps = (
        ((pl.col(name) - target[name]) / spread) ** 2
        for name, spread, value in zip(FEATURES, model["spread"], scaled, strict=True)
        if np.isfinite(value)
    )
    return group, pl.sum_horizontal(gaps, ignore_nulls=False).sqrt()


def foods_near(
    goal: str = "maintain",
    *,
    carbs: float | None = None,
    fat: float | None = None,
    protein: float | None = None,
    fiber_per_100g: float | None = None,
    diet: Diet | None = None,
    avoid: Sequence[str] = (),
    containing: str = "",
    at_least: Mapping[str, float] | None = None,
    at_most: Mapping[str, float] | None = None,
    count: int = 20,
    home: HomePath = None,
) -> pl.DataFrame:
    """The foods of a composition's group, nearest first, with each name once.

    `carbs`, `fat` and `protein` are percents of energy, and replace the goal's. `at_least` and
    `at_most` bound the nutrients of a serving; a food whose value is unknown does not pass.
    """
    check_range("The number of foods", count, 1, 1_000_000)
    check_range("Fibre per 100 g", fiber_per_100g, 0, 100)
    carbs, fat, protein = shares(goal, carbs, fat, protein)
    target = dict(zip(MACRO_RATIOS, (fat / 100, carbs / 100, protein / 100), strict=True))
    if fiber_per_100g is not None:
        target["fiber_per_100g"] = fiber_per_100g
    wanted = [pl.col("food_name").str.to_lowercase().str.contains(containing.lower(), literal=True)]
    wanted += [_nutrient(name) >= least for name, least in (at_least or {}).items()]
    wanted += [_nutrient(name) <= most for name, most in (at_most or {}).items()]
    builds = with_groups(home)
    if fiber_per_100g is not None and np.isnan(builds[ASSET].model()["mean"][-1]):
        raise Refusal("Too few foods have both fibre and a serving weight to match on fibre.")
    group, distance = locate(builds[ASSET], target)
    found = []
    for part in members(builds):
        foods = part.filter(pl.col(GROUP) == group, *wanted)
        nearest = ranked(foods.with_columns(distance=distance).drop_nulls("distance"))
        found.append(first_suitable(nearest, count, diet, avoid))
    name = builds[ASSET].read("nutrient_groups").filter(pl.col(GROUP) == group)["name"].item()
    best = ranked(pl.concat(found)).head(count).with_columns(group_name=pl.lit(name))
    columns = ("food_id", "food_name", GROUP, "group_name", "distance", *COMPOSITION, "serving_g")
    return with_input_keys(best.select(*columns, *STORED_NUTRIENTS), builds)


def _nutrient(name: str) -> pl.Expr:
    check_choice("nutrient", name, STORED_NUTRIENTS)
    return pl.col(name)


def ranked(foods: pl.DataFrame, by: str = "distance") -> pl.DataFrame:
    """The lowest first, with each name once."""
    return foods.sort(by, "food_id").filter(
        pl.col("food_name").str.to_lowercase().is_first_distinct()
    )


def first_suitable(
    foods: pl.DataFrame, count: int, diet: Diet | None, avoid: Sequence[str]
) -> pl.DataFrame:
    """Reading names is the slow part, so it stops once there are enough."""
    found = foods.clear()
    for start in range(0, len(foods) + 1, NAMES_AT_A_TIME):
        batch = foods.slice(start, NAMES_AT_A_TIME)
        found = pl.concat([found, batch.filter(suits(batch, diet, avoid))])
        if len(found) >= count:
            break
    return found.head(count)
