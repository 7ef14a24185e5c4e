"""The findings in words, and a methods paragraph whose every number comes from the run."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import polars as pl

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.evidence import judging, stability, structure
from diet2vec_assets.evidence.derivation import describe_hierarchy
from diet2vec_assets.evidence.prose import listed
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.store.builds import Report

TOPICS = {
    "structure": "diet_word_counts",
    "stability": "diet_stability",
    "comparison": "method_comparison",
}
DESIGN_WORDS = {
    "weight": "survey weights",
    "stratum": "{strata:,} strata",
    "psu": "{units:,} primary sampling units",
}


@asset(
    "evidence",
    inputs=(
        *("entries", "foods", "meals", "diets", "diet_vectors", "flow"),
        *("food_encoder", "meal_encoder", "diet_encoder"),
        *("food_centroids", "meal_centroids", "diet_centroids"),
    ),
    optional=("users", "diet_prevalence", *TOPICS.values()),
)
def methods(step: Step) -> Report:
    """A methods paragraph filled from this run. `findings` has one row a question answered."""
    facts = {
        topic: step[name].stored_facts for topic, name in TOPICS.items() if name in step.inputs
    }
    findings = pl.DataFrame(
        [(topic, found["verdict"], found["finding"]) for topic, found in facts.items()],
        dict.fromkeys(("topic", "verdict", "text"), pl.String),
        orient="row",
    )
    parts = [_data(step), describe_hierarchy(step)]
    parts += [describe(facts[topic]) for topic, describe in TESTS.items() if topic in facts]
    if "diet_prevalence" in step.inputs:
        parts.append(_estimates(step["diet_prevalence"].stored_facts))
    text = " ".join(parts)
    step.draft.write("findings", findings)
    step.draft.write("methods", pl.DataFrame({"text": [text]}))
    return Report(figures={"findings": len(findings)}, preview=findings.to_dicts())


def _data(step: Step) -> str:
    entries, meals = step["entries"], step["meals"]
    people = step["diets"].scan("diets").select(pl.len(), pl.col("days").median()).collect().row(0)
    simulated = is_simulated(step.inputs)
    text = (
        f"We analysed {entries.total('entries'):,} entries in the "
        f"{'simulated ' * simulated}food diaries of {people[0]:,} "
        f"{'person' if people[0] == 1 else 'people'} (median days recorded: {people[1]:g}), "
        f"which formed {meals.total('meals'):,} meals."
    )
    flow = step["flow"].read("flow").filter(pl.col("excluded") > 0)
    excluded = [
        f"{count:,} {unit} ({description.removeprefix('Excluded: ')})"
        for unit, description, count in flow.select("unit", "description", "excluded").iter_rows()
    ]
    text += f" Exclusions were: {listed(excluded)}." if excluded else " Nothing was excluded."
    if flagged := meals.total("days", "implausible"):
        text += f" The {flagged:,} days of implausible energy were kept."
    return text


def _estimates(facts: Mapping[str, Any]) -> str:
    start = f"Prevalences and profiles of {facts['people']:,} people"
    library = f"by Taylor linearisation (svy {version('svy')}), with logit intervals for shares"
    if not facts["design"]:
        return f"{start} are unweighted, and their errors assume a simple random sample, {library}."
    used = listed([DESIGN_WORDS[part].format(**facts) for part in facts["design"]])
    lonely = " A stratum with one sampling unit was centred on the grand mean."
    return (
        f"{start} use the design's {used}, {library}.{lonely * bool(facts['lonely_strata'])} "
        "The patterns themselves were derived without weights, and the errors treat them as known."
    )


def _structure(facts: Mapping[str, Any]) -> str:
    found = "found" if facts["verdict"] == "clusters" else "not found"
    return (
        f"Cluster structure was tested in {facts['people']:,} people by comparing the share of "
        f"people near a cluster boundary with that in {structure.REFERENCES} normal reference "
        f"samples of the same covariance, over a range of k; it was {found}."
    )


def _stability(facts: Mapping[str, Any]) -> str:
    return (
        f"Stability is the mean Jaccard similarity over {facts['resamples']:,} bootstrap resamples "
        f"of {facts['people']:,} people (Hennig 2007), in which all vectors and the food and meal "
        "words were held fixed and only the clustering of people was repeated "
        f"({facts['verdict']}, at {stability.STABLE} or more)."
    )


def _comparison(facts: Mapping[str, Any]) -> str:
    return (
        f"In {facts['people']:,} people, diet words were compared with as many k-means clusters "
        f"(scikit-learn {version('scikit-learn')}) of the square-rooted energy shares of "
        f"{facts['groups']} food groups, and of their first {facts['components']} principal "
        "components, by stability and by the variance explained in people left out of "
        f"{judging.RESAMPLES} shared resamples. {facts['finding']}"
    )


TESTS = {"structure": _structure, "stability": _stability, "comparison": _comparison}
