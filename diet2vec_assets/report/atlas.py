"""The atlas: one page that holds its data, its code and its chart library."""

import json

import polars as pl
from markupsafe import Markup

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.diary.people import diets_with_words
from diet2vec_assets.report.evidence import EVIDENCE, evidence
from diet2vec_assets.report.levels import explorer
from diet2vec_assets.report.pages import render, source
from diet2vec_assets.report.sections import audit, halos, word_notes
from diet2vec_assets.report.triangle import EVERYONE_DRAWN, dots, drawable
from diet2vec_assets.stages.asset import Report, Step, asset

ATLAS_FILE = "atlas.html"
LIBRARIES = ("vendor/vega.min.js", "vendor/vega-lite.min.js", "vendor/vega-embed.min.js")
SCRIPTS = ("dom.js", "charts.js", "labels.js", "map.js", "word.js", "search.js", "atlas.js")
COUNTED = {"diets": "people", "meals": "meals", "foods": "foods"}


@asset(
    "report",
    inputs=("word_maps", "foods", "food_words"),
    optional=(
        *("entries", "food_tables", "users", "weights"),
        *("meals", "meal_words", "diets", "diet_words"),
        # Optional, because the atlas would be skipped with it where foods have no nutrients.
        "nutrient_groups",
        "food_healthiness",
        "meal_word_healthiness",
        *EVIDENCE,
    ),
    revision=3,
    shows_names=True,
    page=ATLAS_FILE,
)
def atlas(step: Step) -> Report:
    """One HTML page to explore the words offline. The home's folder gets a copy."""
    builds = step.inputs
    people = drawable(diets_with_words(builds)) if "diet_words" in builds else pl.DataFrame()
    levels = explorer(builds, people)
    groups = builds.get("nutrient_groups")
    page = render(
        "atlas.html",
        simulated=is_simulated(builds),
        counts={
            label: builds[name].report.figures["rows"]
            for name, label in COUNTED.items()
            if name in builds
        },
        levels=levels,
        notes={level: word_notes(builds, level) for level in levels},
        everyone=dots(people, EVERYONE_DRAWN) if len(people) else [],
        audit=audit(builds),
        groups=groups and groups.read("nutrient_groups").to_dicts(),
        group_curves=groups and groups.read("nutrient_group_curves").to_dicts(),
        halos=halos(builds),
        evidence=evidence(builds),
        map=json.loads(source("map.vg.json")),
        scripts=[*map(source, LIBRARIES), Markup("\n").join(map(source, SCRIPTS))],
    ).encode()
    step.draft.attach(ATLAS_FILE, page)
    words = {level: len(found["words"]) for level, found in levels.items()}
    return Report(
        figures={"words": sum(words.values()), "bytes": len(page)},
        preview=[{"level": level, "words": count} for level, count in words.items()],
    )
