"""The atlas's page of health halos. The healthiness assets score public foods only."""

from typing import Any

import polars as pl

from diet2vec_assets.healthiness.assets import STARTER_SOURCE, ScoreFacts
from diet2vec_assets.store.builds import Builds

HALOS_LISTED = 40
FOODS_DRAWN = 600
OWN_RATINGS = f"this study's own, primed by the {STARTER_SOURCE}"
SCORES = ("perceived", "nutrient_score")


def halos(builds: Builds) -> dict[str, Any] | None:
    if (build := builds.get("food_healthiness")) is None:
        return None
    found = build.read("health_halos")
    if "less_healthy" not in found:  # built before drinks had their own limit
        return None
    # One a word, or the spellings of a few foods would fill the list.
    listed = found.unique("word", keep="first", maintain_order=True).head(HALOS_LISTED)
    foods = build.read("food_healthiness").drop_nulls(SCORES)
    most_logged = foods.sort(-pl.col("entries"), pl.col("food_id").hash()).head(FOODS_DRAWN)
    drawn = foods.filter(
        pl.col("food_id").is_in(pl.concat([most_logged["food_id"], listed["food_id"]]).implode())
    ).with_columns(
        pl.col("perceived").cast(pl.Float64).round(2),
        food="food_name",
        halo=pl.col("food_id").is_in(found["food_id"].implode()),
    )
    return {
        # The source of a user's own ratings would name their file.
        "source": STARTER_SOURCE if ScoreFacts.of(build).source == STARTER_SOURCE else OWN_RATINGS,
        "count": len(found),
        "scored": len(foods),
        "listed": listed.to_dicts(),
        "drawn": drawn.sort("halo", "food_id")["food", "halo", "less_healthy", *SCORES].to_dicts(),
    }
