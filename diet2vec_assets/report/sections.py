"""What the atlas takes from other assets, where they are built: the audit, halos and notes."""

from collections import defaultdict
from typing import Any

import polars as pl

from diet2vec_assets.healthiness.assets import STARTER_SOURCE, ScoreFacts
from diet2vec_assets.report.evidence import diet_words
from diet2vec_assets.report.pages import amount, percent
from diet2vec_assets.stages.facts import InputFacts
from diet2vec_assets.store.builds import Builds

TABLES = {"entries": "diary", "food_tables": "food tables", "users": "users", "weights": "weights"}

HALOS_LISTED = 40
FOODS_DRAWN = 600
OWN_RATINGS = f"this study's own, primed by the {STARTER_SOURCE}"
SCORES = {"perceived": "predicted perceived healthiness", "nutrient_score": "nutrient score"}


def audit(builds: Builds) -> dict[str, Any]:
    """In counts. The files' names and original rows never reach the page."""
    tables, reasons = [], []
    for name in filter(builds.__contains__, TABLES):
        tables.append({"table": TABLES[name], "kept": builds[name].report.figures["rows"]})
        for action, counts in InputFacts.of(builds[name]).reasons.items():
            tables[-1][action] = sum(counts.values())
            which = {"table": TABLES[name], "action": action.replace("_", " ")}
            reasons += [{**which, "reason": why, "rows": rows} for why, rows in counts.items()]
    return {"tables": tables, "reasons": reasons, "checks": _checks(builds)}


def _checks(builds: Builds) -> list[dict[str, Any]]:
    """The warnings, then the checks on the data that passed. Each message is given once."""
    rows: dict[str, dict[str, Any]] = {}
    for name, build in builds.items():
        for kind, check in build.report.checks.items():
            if not check.passed or kind.startswith("most_"):
                first = {"passed": check.passed, "message": check.message, "assets": []}
                rows.setdefault(check.message, first)["assets"].append(name)
    return sorted(rows.values(), key=lambda row: row["passed"])


def halos(builds: Builds) -> dict[str, Any] | None:
    if (build := builds.get("food_healthiness")) is None:
        return None
    found = build.read("health_halos")
    # One a word, or the spellings of a few foods would fill the list.
    listed = found.unique("word", keep="first", maintain_order=True).head(HALOS_LISTED)
    foods = build.read("food_healthiness").drop_nulls([*SCORES])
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


def word_notes(builds: Builds, level: str) -> dict[int, list[str]]:
    notes = defaultdict(list)
    for word in diet_words(builds).iter_rows(named=True) if level == "diet" else ():
        if word.get("jaccard") is not None:
            notes[word["word"]].append(f"{word['verdict']}: Jaccard {word['jaccard']:.2f}")
        if word.get("ci_low") is not None:
            share, low, high = (percent(word[n], 1) for n in ("prevalence", "ci_low", "ci_high"))
            notes[word["word"]].append(f"prevalence {share} ({low} to {high})")
    if scored := builds.get("food_healthiness" if level == "food" else "meal_word_healthiness"):
        for word in scored.read(f"{level}_word_healthiness").iter_rows(named=True):
            known = (score for score in SCORES if word[score] is not None)
            notes[word["word"]] += [f"{SCORES[score]} {amount(word[score])}" for score in known]
    return {word: found for word, found in notes.items() if found}
