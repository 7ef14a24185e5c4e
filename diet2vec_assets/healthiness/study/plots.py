"""The study's plots, as PNG files."""

import io
import warnings
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

import numpy as np
import polars as pl
from matplotlib import rc_context
from matplotlib.figure import Figure

from diet2vec_assets.healthiness.study.fit import IS_MAIN, OUTCOME
from diet2vec_assets.healthiness.study.models import ALL_FOODS, IS_OURS, OURS, PAPER, UNPRIMED

STYLE: Any = {
    "text.parse_math": False,  # a $ in a food's name is only a $
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
COLOURS = {OURS: ORANGE, UNPRIMED: ORANGE, PAPER: BLUE}
MOST_PANELS = 12
LABEL_ROOM = (0.13, 0.03)  # shares of the map's width and height that a name keeps clear
WORDS_DRAWN = 25
LONGEST_LABEL = 30

_model = pl.format("{} ({}), {} foods", "model", "method", "foods").str.replace(
    "with nutrients foods", "foods with nutrients"
)


def draw(tables: Mapping[str, pl.DataFrame]) -> dict[str, bytes]:
    """A table with no rows has no plot."""
    plots = {
        "fits": _fits,
        "predictions": _predictions,
        "categories": _categories,
        "rater_fits": _rater_fits,
        "map": _map,
        "associations": _associations,
    }
    files = {}
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for name, plot in plots.items():
            if len(tables[name]):
                figure, file = Figure(layout="constrained"), io.BytesIO()
                plot(figure, tables[name])
                figure.savefig(file, format="png", dpi=110)
                files[f"{name}.png"] = file.getvalue()
    return files


def _panels(
    figure: Figure, rows: pl.DataFrame, size: tuple[float, float], title: str
) -> Iterator[tuple[Any, pl.DataFrame]]:
    """One titled panel for each group, condition and outcome."""
    keys = [key for key in OUTCOME if key in rows]
    parts = rows.partition_by(keys)[:MOST_PANELS]
    columns = min(len(parts), 2)
    lines = ceil(len(parts) / columns)
    figure.set_size_inches(size[0] * columns, size[1] * lines)
    figure.suptitle(title)
    for place, part in enumerate(parts, 1):
        axes = figure.add_subplot(lines, columns, place)
        axes.set_title(_short(part.select(keys).row(0)))
        yield axes, part


def _short(labels: tuple[str, ...]) -> str:
    return ", ".join(label[:LONGEST_LABEL] for label in labels)


def _fits(figure: Figure, fits: pl.DataFrame) -> None:
    for axes, rows in _panels(figure, fits, (7.5, 4.5), "Perceived healthiness: fit of each model"):
        labels = rows.select(_model).to_series()
        colours = [COLOURS.get(method, GREY) for method in rows["method"]]
        axes.hlines(labels, rows["r2_low"], rows["r2_high"], colours)
        axes.scatter(rows["r2"], labels, c=colours)
        axes.set(xlabel="Out-of-sample r², with 95% interval", xlim=(-0.25, 1.02))
        axes.grid(axis="x", alpha=0.3)
        axes.invert_yaxis()


def _predictions(figure: Figure, predictions: pl.DataFrame) -> None:
    outcomes = predictions.filter(IS_MAIN).partition_by(OUTCOME)[:MOST_PANELS]
    figure.set_size_inches(12, 0.3 + 6 * len(outcomes))
    figure.suptitle("Perceived healthiness: each food, predicted without its own rating")
    blocks = figure.subfigures(len(outcomes), squeeze=False).flat
    for block, rows in zip(blocks, outcomes, strict=True):
        block.suptitle(_short(rows.select(OUTCOME).row(0)))
        block.supxlabel("Predicted")
        block.supylabel("Perceived")
        parts = rows.sort(IS_OURS, "foods", pl.col("model") == "combined", "model").partition_by(
            "foods", "model", "method"
        )
        grid = block.subplots(2, len(parts) // 2, sharex=True, sharey=True)
        for axes, part in zip(grid.flat, parts, strict=True):
            colour = COLOURS[part["method"][0]]
            axes.scatter(part["predicted"], part["perceived"], s=9, alpha=0.6, c=colour)
            axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
            axes.set_title(part.select(_model).item(0, 0).replace("), ", ")\n"))


def _categories(figure: Figure, categories: pl.DataFrame) -> None:
    rows = categories.filter(IS_OURS, foods=ALL_FOODS)
    height = 1.5 + 0.2 * min(rows["category"].n_unique(), 60)
    for axes, part in _panels(figure, rows, (7, height), "Perceived healthiness by food category"):
        part = part.top_k(60, by="n").sort("perceived")
        places = np.arange(len(part))
        axes.scatter(part["perceived"], places, c=GREY, label="mean rating")
        axes.scatter(part["predicted"], places, c=ORANGE, marker="x", label="predicted from names")
        axes.set_yticks(places, part["category"].str.head(LONGEST_LABEL))
        axes.legend()


def _rater_fits(figure: Figure, fits: pl.DataFrame) -> None:
    for axes, rows in _panels(figure, fits, (7.5, 3.5), "Perceived healthiness: fit by rater"):
        models = rows.group_by(_model, maintain_order=True).agg(pl.col("r2").drop_nulls())
        axes.boxplot(models["r2"].to_list(), tick_labels=models["model"], orientation="horizontal")
        axes.set_xlabel("Leave-one-out r² of each rater's own model")
        axes.invert_yaxis()


def _map(figure: Figure, foods: pl.DataFrame) -> None:
    figure.set_size_inches(10, 7.5)
    axes = figure.subplots()
    dots = axes.scatter(foods["component_1"], foods["component_2"], c=foods["perceived"], s=28)
    figure.colorbar(dots, label="Perceived healthiness")
    places = foods.select("component_1", "component_2").to_numpy()
    room = np.ptp(places, axis=0) * LABEL_ROOM
    named: list[int] = []
    for row, name in enumerate(foods["food_name"]):
        if (abs(places[named] - places[row]) > room).any(axis=1).all():
            named.append(row)
            axes.annotate(_short((name,)), tuple(places[row]), (4, 3), textcoords="offset points")
    axes.set(xlabel="Component 1", ylabel="Component 2", title="The rated foods' name vectors")


def _associations(figure: Figure, words: pl.DataFrame) -> None:
    title = "Ordinary words most tied to being perceived as healthy and unhealthy"
    for axes, rows in _panels(figure, words, (6, 9), title):
        rows = rows.group_by("tied_to").head(WORDS_DRAWN).sort("perceived", "word")
        colours = [BLUE if end == "healthy" else ORANGE for end in rows["tied_to"]]
        axes.scatter(rows["perceived"], rows["word"], c=colours)
        axes.set(xlabel="Predicted rating", ymargin=0.02)
        axes.grid(axis="y", alpha=0.3)
