"""Look up the nutrient groups, and the foods near a composition."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import MACRO_RATIOS, STORED_NUTRIENTS
from diet2vec_assets.nutrition.assets import ASSETS
from diet2vec_assets.nutrition.choices import Diet
from diet2vec_assets.nutrition.composition import COMPOSITION, FEATURES, GROUP
from diet2vec_assets.nutrition.edible import believable
from diet2vec_assets.nutrition.filters import suits
from diet2vec_assets.nutrition.targets import check_range, shares
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.home import Home, HomePath

ASSET = "nutrient_groups"
NAMES_AT_A_TIME = 20_000


def with_groups(home: HomePath) -> dict[str, Build]:
    builds = ensure(Home(home), ASSETS, ASSET)
    if reason := builds[ASSET].report.skipped:
        raise Refusal(f"There are no nutrient groups. {reason}")
    return builds


def nutrient_groups(*, home: HomePath = None) -> pl.DataFrame:
    """One row a group: its name, size, centre and most typical foods."""
    return with_groups(home)[ASSET].read("nutrient_groups")


def group_curves(*, home: HomePath = None) -> pl.DataFrame:
    """For each k that was tried, the mean squared distance to a centre and the silhouette."""
    return with_groups(home)[ASSET].read("nutrient_group_curves")


def members(builds: Mapping[str, Build], shard: str) -> pl.DataFrame:
    """One shard's grouped foods whose names may be shown and whose figures hold together."""
    grouped = builds[ASSET].read("nutrient_group_members", shard, [NUMBER, GROUP, *COMPOSITION])
    foods = builds["foods"].read("foods", shard).join(grouped.drop_nulls(GROUP), on=NUMBER)
    return foods.drop_nulls("food_name").filter("public", believable("serving_g").fill_null(True))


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
    for shard in builds["foods"].shards["foods"]:
        foods = members(builds, shard).filter(pl.col(GROUP) == group, *wanted)
        ranked = _ranked(foods.with_columns(distance=distance).drop_nulls("distance"))
        found.append(first_suitable(ranked, count, diet, avoid))
    name = builds[ASSET].read("nutrient_groups").filter(pl.col(GROUP) == group)["name"].item()
    best = _ranked(pl.concat(found)).head(count).with_columns(group_name=pl.lit(name))
    columns = ("food_id", "food_name", GROUP, "group_name", "distance", *COMPOSITION, "serving_g")
    return with_input_keys(best.select(*columns, *STORED_NUTRIENTS), builds)


def _nutrient(name: str) -> pl.Expr:
    if name not in STORED_NUTRIENTS:
        known = ", ".join(STORED_NUTRIENTS)
        raise Refusal(f"There is no nutrient {name!r}. The nutrients are: {known}.")
    return pl.col(name)


def _ranked(foods: pl.DataFrame) -> pl.DataFrame:
    return foods.sort("distance", "food_id").filter(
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
