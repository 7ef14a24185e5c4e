"""The paper's pictures, as Vega-Lite. Each names its data, which the page supplies for a word."""

from typing import Any

from diet2vec_assets.hierarchy.foods import WINSOR_LIMIT
from diet2vec_assets.report.style import COLOURS, FONT, GREY, INK, MUTED, RULE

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


def _place(fat: float, carbs: float) -> Spec:
    return {"x": carbs + fat / 2, "y": fat}


def _triangle_grid() -> tuple[list[Spec], list[Spec]]:
    """Lines of equal share, and the labels along the sides."""
    lines, labels = [], []
    for share in range(0, 100, 20):
        rest = 100 - share
        for start, end in (
            (_place(share, 0), _place(share, rest)),
            (_place(0, share), _place(rest, share)),
            (_place(0, rest), _place(rest, 0)),
        ):
            lines.append({**start, "x2": end["x"], "y2": end["y"], "edge": share == 0})
        if share:
            sides = ((share, rest, 4.5, 0), (0, share, -1, -4), (rest, 0, -4, 2))
            for fat, carbs, right, up in sides:
                at = _place(fat, carbs)
                labels.append({"x": at["x"] + right, "y": at["y"] + up, "text": share, "angle": 0})
    labels += [
        {"x": 87, "y": 56, "text": "fat, % of energy", "angle": 60},
        {"x": 50, "y": -11, "text": "carbs, % of energy", "angle": 0},
        {"x": 13, "y": 56, "text": "protein and alcohol, % of energy", "angle": -60},
    ]
    return lines, labels


def macro_triangle() -> Spec:
    """Data `everyone`, `members` and `marked` hold percent `fat` and `carbs`, and `label`.

    The third side is the rest, so that every reading is a share of all energy.
    """
    lines, labels = _triangle_grid()
    placed = [
        {"calculate": "datum.carbs + datum.fat / 2", "as": "x"},
        {"calculate": "datum.fat", "as": "y"},
    ]

    def people(name: str, **mark: Any) -> Spec:
        return {"data": {"name": name}, "transform": placed, "mark": {"aria": False, **mark}}

    edge = {"condition": {"test": "datum.edge", "value": GREY}, "value": RULE}
    label = {"type": "text", "align": "left", "dx": 10, "fontWeight": 600}
    named = {"encoding": {"text": {"field": "label"}}}
    layers = [
        {
            "data": {"values": lines},
            "mark": {"type": "rule", "aria": False},
            "encoding": {"x2": {"field": "x2"}, "y2": {"field": "y2"}, "color": edge},
        },
        {
            "data": {"values": labels},
            "mark": {"type": "text", "color": MUTED, "fontSize": 11, "aria": False},
            "encoding": {"text": {"field": "text"}, "angle": number("angle", scale=None)},
        },
        people("everyone", type="circle", color=GREY, opacity=0.35, size=12),
        people("members", type="circle", color={"expr": "colour"}, opacity=0.7, size=22),
        people("marked", type="point", stroke=INK, strokeWidth=2, opacity=1, size=70),
        people("marked", **label, stroke="white", strokeWidth=3) | named,
        people("marked", **label) | named,
    ]
    axes = {
        "x": number("x", axis=None, scale={"domain": [-2, 102], "nice": False}),
        "y": number("y", axis=None, scale={"domain": [-15, 102], "nice": False}),
    }
    colour = {"name": "colour", "value": COLOURS[3]}
    # At this height the triangle is equilateral.
    return chart(layers, 312, width=320, autosize="none", encoding=axes, params=[colour], padding=0)
