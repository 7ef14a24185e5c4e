"""The atlas's page of evidence. It shows whichever of the evidence's assets are built."""

from typing import Any

import polars as pl

from diet2vec_assets.evidence.assets import ASSETS, Finding, PrevalenceFacts, breakdown
from diet2vec_assets.store.builds import Build, Builds

EVIDENCE = tuple(asset.name for asset in ASSETS)
MOST_COLUMNS = 12  # of the users table, to keep the page small
QUESTIONS = {
    "diet_word_counts": "Are there clusters?",
    "diet_stability": "Are the words stable?",
    "method_comparison": "Which method wins?",
}


def evidence(builds: Builds) -> dict[str, Any] | None:
    if builds.keys().isdisjoint(EVIDENCE):
        return None

    def rows(asset: str, table: str = "") -> list[dict[str, Any]]:
        build = builds.get(asset)
        return build.read(table or asset).fill_nan(None).to_dicts() if build else []

    prevalence = builds.get("diet_prevalence")
    return {
        "answers": {
            question: Finding.of(builds[name]) if name in builds else None
            for name, question in QUESTIONS.items()
        },
        "words": diet_words(builds).to_dicts(),
        "weighted": prevalence and "weight" in PrevalenceFacts.of(prevalence).design,
        "counts": rows("diet_word_counts"),
        "comparison": rows("method_comparison"),
        "usual": rows("method_comparison", "usual_patterns"),
        "breakdowns": _breakdowns(prevalence) if prevalence else {},
        "most_columns": MOST_COLUMNS,
        "flow": rows("flow"),
        "methods": rows("methods"),
    }


def diet_words(builds: Builds) -> pl.DataFrame:
    """Each diet word, with its stability and its prevalence as far as they are built."""
    words = builds["diet_words"].read("diet_word_profiles").select("word", "name", "size")
    if build := builds.get("diet_stability"):
        stability = build.read("diet_stability").select("word", "jaccard", "verdict")
        words = words.join(stability, on="word", how="left")
    if build := builds.get("diet_prevalence"):
        overall = build.read("diet_prevalence").filter(pl.col("variable").is_null())
        words = words.join(overall.select("word", "prevalence", "^ci_.*$"), on="word", how="left")
    return words.sort("size", "word", descending=[True, False])


def _breakdowns(build: Build) -> dict[str, dict[str, pl.DataFrame]]:
    tables = build.tables()
    columns = tables["diet_prevalence"]["variable"].drop_nulls().unique(maintain_order=True)
    return {column: breakdown(tables, column) for column in columns[:MOST_COLUMNS]}
