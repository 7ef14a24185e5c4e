"""The findings in words, and a methods paragraph whose every number comes from the run."""

import polars as pl

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.evidence.hierarchy_methods import describe_hierarchy
from diet2vec_assets.evidence.population import PrevalenceFacts
from diet2vec_assets.evidence.prose import Finding, listed
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.store.builds import Report

TOPICS = {
    "structure": "diet_word_counts",
    "stability": "diet_stability",
    "comparison": "method_comparison",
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
    found = {topic: Finding.of(step[name]) for topic, name in TOPICS.items() if name in step.inputs}
    findings = pl.DataFrame(
        [(topic, test.verdict, test.finding) for topic, test in found.items()],
        dict.fromkeys(("topic", "verdict", "text"), pl.String),
        orient="row",
    )
    parts = [_data(step), describe_hierarchy(step), *(test.method for test in found.values())]
    if "diet_prevalence" in step.inputs:
        parts.append(PrevalenceFacts.of(step["diet_prevalence"]).method)
    step.draft.write("findings", findings)
    step.draft.write("methods", pl.DataFrame({"text": " ".join(parts)}))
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
