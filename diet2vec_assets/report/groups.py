"""The atlas's page of nutrient groups."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from diet2vec_assets.report.charts import Spec, chart, number
from diet2vec_assets.report.style import COLOURS
from diet2vec_assets.store.builds import Build


def nutrient_groups(builds: Mapping[str, Build]) -> dict[str, Any] | None:
    if (build := builds.get("nutrient_groups")) is None:
        return None
    curves = build.read("nutrient_group_curves")
    return {
        "groups": build.read("nutrient_groups").to_dicts(),
        "elbow": _curve(curves, "inertia", "mean squared distance"),
        "silhouette": _curve(curves, "silhouette", "mean silhouette"),
    }


def _curve(curves: pl.DataFrame, measure: str, title: str) -> Spec:
    line = {"type": "line", "color": COLOURS[3], "point": {"color": COLOURS[3]}, "tooltip": True}
    ring = {"type": "point", "color": COLOURS[2], "size": 220, "opacity": 1}
    steps = {"axis": {"tickMinStep": 1, "format": "d", "grid": False}, "scale": {"nice": False}}
    return chart(
        [{"mark": line}, {"mark": ring, "transform": [{"filter": "datum.chosen"}]}],
        220,
        data={"values": curves.drop_nulls(measure).to_dicts()},
        encoding={"x": number("k", "number of groups", **steps), "y": number(measure, title)},
    )
