"""The atlas's page of health halos. The healthiness assets score public foods only."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from diet2vec_assets.healthiness.perception import STARTER_SOURCE
from diet2vec_assets.report.charts import Spec, category, chart, number
from diet2vec_assets.report.style import COLOURS, GREY
from diet2vec_assets.store.builds import Build

HALOS_LISTED = 40
FOODS_DRAWN = 600
OWN_RATINGS = f"this study's own, primed by the {STARTER_SOURCE}"
SCORES = ("perceived", "nutrient_score")
HALO, LESS_HEALTHY, OTHER = "health halo", "less healthy, no halo", "other"


def halos(builds: Mapping[str, Build]) -> dict[str, Any] | None:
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
    ).with_columns(halo=pl.col("food_id").is_in(found["food_id"].implode()))
    return {
        # The source of a user's own ratings would name their file.
        "source": STARTER_SOURCE if build.stored_facts["source"] == STARTER_SOURCE else OWN_RATINGS,
        "count": len(found),
        "scored": len(foods),
        "listed": listed.select("food_name", "word", *SCORES, "gap").to_dicts(),
        "chart": _scatter(drawn),
    }


def _scatter(foods: pl.DataFrame) -> Spec:
    kind = (
        pl.when("halo")
        .then(pl.lit(HALO))
        .when("less_healthy")
        .then(pl.lit(LESS_HEALTHY))
        .otherwise(pl.lit(OTHER))
    )
    points = foods.sort("halo", "food_id").select(
        pl.col("perceived").cast(pl.Float64).round(2), "nutrient_score", food="food_name", kind=kind
    )
    x = number("nutrient_score", "nutrient score", axis={"tickCount": 6})
    y = number("perceived", "perceived healthiness", scale={"zero": False})
    scale = {"domain": [HALO, LESS_HEALTHY, OTHER], "range": [COLOURS[2], COLOURS[0], GREY]}
    dots = {
        "data": {"values": points.to_dicts()},
        "mark": {"type": "circle", "size": 45, "opacity": 0.7, "aria": False},
        "encoding": {
            "x": x,
            "y": y,
            "color": category("kind", scale=scale),
            "tooltip": [{"field": name} for name in ("food", *SCORES)],
        },
    }
    return chart([dots], 440)
