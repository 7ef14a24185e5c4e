"""The atlas's page of evidence. It shows whichever of the evidence's assets are built."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from diet2vec_assets.evidence.assets import ASSETS
from diet2vec_assets.report.charts import Spec, category, chart, number
from diet2vec_assets.report.pages import figure
from diet2vec_assets.report.style import COLOURS, GREY, INK
from diet2vec_assets.store.builds import Build

EVIDENCE = tuple(asset.name for asset in ASSETS)
MOST_COLUMNS = 12  # of the users table, to keep the page small
QUESTIONS = {
    "diet_word_counts": "Are there clusters?",
    "diet_stability": "Are the words stable?",
    "method_comparison": "Which method wins?",
}
Rows = list[dict[str, Any]]


def evidence(builds: Mapping[str, Build]) -> dict[str, Any] | None:
    built = [builds[name] for name in EVIDENCE if name in builds]
    if not built:
        return None
    tables = {name: build.read(name) for build in built for name in build.shards}

    def rows(table: str) -> Rows:
        return tables[table].to_dicts() if table in tables else []

    counts, prevalence = tables.get("diet_word_counts"), builds.get("diet_prevalence")
    return {
        "answers": {
            question: builds[name].stored_facts if name in builds else None
            for name, question in QUESTIONS.items()
        },
        "words": diet_words(builds).to_dicts(),
        "weighted": prevalence is not None and "weight" in prevalence.stored_facts["design"],
        "curves": {}
        if counts is None
        else {m: _curve(counts, m) for m in ("silhouette", "borderline")},
        "counts": rows("diet_word_counts"),
        "comparison": rows("method_comparison"),
        "usual": rows("usual_patterns"),
        "breakdowns": _breakdowns(tables) if prevalence else {},
        "most_columns": MOST_COLUMNS,
        "flow": rows("flow"),
        "methods": rows("methods"),
    }


def diet_words(builds: Mapping[str, Build]) -> pl.DataFrame:
    """Each diet word, with its stability and its prevalence as far as they are built."""
    words = builds["diet_words"].read("diet_word_profiles").select("word", "name", "size")
    if build := builds.get("diet_stability"):
        stability = build.read("diet_stability").select("word", "jaccard", "verdict")
        words = words.join(stability, on="word", how="left")
    if build := builds.get("diet_prevalence"):
        overall = build.read("diet_prevalence").filter(pl.col("variable").is_null())
        words = words.join(overall.select("word", "prevalence", "^ci_.*$"), on="word", how="left")
    return words.sort("size", "word", descending=[True, False])


def _curve(counts: pl.DataFrame, measure: str) -> Spec:
    """A measure by the number of words, beside the same for data without clusters."""
    names = {measure: "these people", f"reference_{measure}": "people without clusters"}
    points = counts.rename(names).unpivot([*names.values()], index=["words", "current"])
    colour = category("variable", scale={"domain": [*names.values()], "range": [COLOURS[3], GREY]})
    layers: list[Spec] = [
        {"mark": {"type": "line", "point": True, "tooltip": True}, "encoding": {"color": colour}},
        {
            "transform": [{"filter": f"datum.current && datum.variable == '{names[measure]}'"}],
            "mark": {"type": "point", "color": INK, "size": 200, "opacity": 1},
        },
    ]
    x = number(
        "words",
        "number of diet words",
        scale={"type": "log", "nice": False},
        axis={"values": counts["words"].to_list(), "grid": False, "labelOverlap": "greedy"},
    )
    data = {"values": points.fill_nan(None).to_dicts()}
    return chart(layers, 200, data=data, encoding={"x": x, "y": number("value", measure)})


def _interval(row: dict[str, Any], estimate: str, scale: int) -> str:
    value, low, high = (row[name] and scale * row[name] for name in (estimate, "ci_low", "ci_high"))
    return str(figure(value)) + ("" if low is None else f" ({figure(low)} to {figure(high)})")


def _by_level(table: pl.DataFrame, estimate: str, scale: int) -> dict[str, Any]:
    """One row a word, and one column for each of a variable's levels."""
    rows: dict[int | None, dict[str, Any]] = {}
    table = table.with_columns(pl.col("level").fill_null("mean"))
    for row in table.sort("word", maintain_order=True).iter_rows(named=True):
        line = rows.setdefault(row["word"], {"name": row["name"] or "everyone", "cells": {}})
        line["cells"][row["level"]] = _interval(row, estimate, scale)
    return {
        "levels": table["level"].unique(maintain_order=True).to_list(),
        "rows": [*rows.values()],
    }


def _breakdowns(tables: Mapping[str, pl.DataFrame]) -> dict[str, dict[str, Any]]:
    prevalence, found = tables["diet_prevalence"], {}
    for column in prevalence["variable"].drop_nulls().unique(maintain_order=True)[:MOST_COLUMNS]:
        profile = tables["diet_characteristics"].filter(source="users", variable=column)
        shares = "share" in profile["statistic"]
        found[column] = {
            f"Prevalence within each group of {column}, %": _by_level(
                prevalence.filter(variable=column), "prevalence", 100
            ),
            f"Each word's members by {column}{', %' * shares}": _by_level(
                profile, "estimate", 100 if shares else 1
            ),
        }
    return found
