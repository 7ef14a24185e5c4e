"""The findings in words, and a methods paragraph whose every number comes from the run."""

from importlib.metadata import version
from typing import Any

import polars as pl

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.diary.people import uses_food_shares
from diet2vec_assets.evidence.population import PrevalenceFacts
from diet2vec_assets.evidence.prose import Finding, listed
from diet2vec_assets.hierarchy import consensus
from diet2vec_assets.hierarchy.foods import PER_CALORIE, WINSOR_LIMIT
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.stages.asset import Report, Step, asset
from diet2vec_assets.stages.facts import FoodFacts

FINDINGS = dict.fromkeys(("topic", "verdict", "text"), pl.String)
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
    rows = [(topic, test.verdict, test.finding) for topic, test in found.items()]
    findings = pl.DataFrame(rows, FINDINGS, orient="row")
    parts = [_data(step), _hierarchy(step), *(test.method for test in found.values())]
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


def _hierarchy(step: Step) -> str:
    """How the words were made. It must say what `hierarchy/` does."""
    # A frozen model outlives a run, so its settings are those that it was trained with.
    models = [step[f"{level}_{part}"] for level in LEVELS for part in ("encoder", "centroids")]
    used = {key: value for model in models for key, value in model.made_with.settings.items()}
    return " ".join(
        [
            f"Dietary patterns were derived with diet2vec {version('diet2vec')} "
            f"(seed {used['seed']}; gensim {version('gensim')}).",
            _foods(step, used),
            f"A meal was the normalised sum of the {used['meal_size']}-dimensional distributed "
            "bag-of-words (DBOW) vectors of its distinct food words, with more weight on rarer "
            "words. DBOW started from the factors of the words' mutual information.",
            _diets(step, used),
            _clustering(step),
            "Food groups and people's characteristics were used at no level, and nutrients were "
            "features of foods only.",
        ]
    )


def _foods(step: Step, used: dict[str, Any]) -> str:
    known = [name for name in FoodFacts.of(step["foods"]).nutrients if name in PER_CALORIE]
    nutrients = (
        f" and by the square roots of {len(known)} nutrients per kcal, which made up "
        f"{1 - used['name_weight']:.0%} of the squared distance between foods"
    )
    return (
        f"Each of {step['foods'].total('foods'):,} foods was described by a "
        f"{used['name_size']}-dimensional skip-gram embedding of its name"
        f"{nutrients if known else ''}; each dimension was scaled by its median deviation and "
        f"winsorised at {WINSOR_LIMIT}."
    )


def _diets(step: Step, used: dict[str, Any]) -> str:
    views = [
        f"the {used['diet_size']}-dimensional DBOW vectors of their meal words",
        "the mean of their meal vectors",
    ]
    if uses_food_shares(step.inputs):
        views.append("the shares of the food words in their meals, under soft membership")
    return (
        f"A person was described by {listed(views)}. Meals were weighted by a damped function of "
        "their energy, these views by the mean length of a diary, and their first "
        f"{step['diet_vectors'].report.figures['dimensions']} principal components were scaled to "
        "length one."
    )


def _clustering(step: Step) -> str:
    figures = {level: step[f"{level}_centroids"].report.figures for level in LEVELS}
    words = [
        f"{found['words']:,} {level} words (fitted to {found['sampled']:,} {level}s)"
        for level, found in figures.items()
    ]
    text = f"k-means gave {listed(words)}."
    if any(found["words"] <= consensus.MOST_WORDS for found in figures.values()):
        text += (
            f" Where a level had at most {consensus.MOST_WORDS} words, with "
            f"{consensus.LEAST_POINTS_PER_WORD} or more items for each, and two starts disagreed, "
            f"the spectral consensus of {consensus.STARTS} starts was used."
        )
    return text
