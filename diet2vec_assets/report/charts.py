"""The paper's pictures, as Vega-Lite. Each names its data, which the page supplies for a word."""

from typing import Any

from diet2vec_assets.hierarchy.foods import WINSOR_LIMIT
from diet2vec_assets.report.style import COLOURS, FONT, INK, MUTED, RULE

Spec = dict[str, Any]

CONFIG = {
    "font": FONT,
    "background": "white",
    "view": {"stroke": None},
    "axis": {
        "labelColor": MUTED,
        "labelFontSize": 12,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "gridColor": RULE,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
    },
    "legend": {"orient": "top", "title": None, "labelFontSize": 12, "labelColor": INK},
    "text": {"color": INK, "fontSize": 12},
}


def chart(layers: list[Spec], height: int | Spec, **more: Any) -> Spec:
    """A chart that takes the width of its place on the page."""
    fit = {"type": "fit-x", "contains": "padding"}
    return {"layer": layers, "height": height, "autosize": fit, "config": CONFIG, **more}


def number(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": None, "sort": None, **more}


def deviations() -> Spec:
    """Data `bars`: a `nutrient` and its `deviation`, which is null where it is unknown."""
    x = number(
        "deviation",
        "median deviations from the median food",
        scale={"domain": [-WINSOR_LIMIT, WINSOR_LIMIT], "nice": False},
        axis={"format": "d", "values": [-2, -1, 0, 1, 2]},
    )
    colour = {"condition": {"test": "datum.deviation > 0", "value": COLOURS[2]}}
    bars = {
        "mark": {"type": "bar", "cornerRadiusEnd": 3, "height": 14, "tooltip": True},
        "encoding": {"x": x, "color": {**colour, "value": COLOURS[3]}},
    }
    unknown = {
        "transform": [{"filter": "!isValid(datum.deviation)"}],
        "mark": {"type": "text", "text": "unknown", "align": "left", "dx": 6, "color": MUTED},
        "encoding": {"x": {"datum": 0, "type": "quantitative"}},
    }
    y = category("nutrient", axis={"labelColor": INK}, scale={"domain": {"expr": "order"}})
    order = {"name": "order", "expr": "pluck(data('bars'), 'nutrient')"}
    return chart([bars, unknown], 184, data={"name": "bars"}, encoding={"y": y}, params=[order])
