"""Diet words and the usual method, side by side on the same people."""

from importlib.metadata import version

import numpy as np
import polars as pl

from diet2vec_assets.diary import people
from diet2vec_assets.evidence import food_groups, held_out, users, usual
from diet2vec_assets.evidence.food_groups import UNGROUPED
from diet2vec_assets.evidence.held_out import DIET_WORDS, OURS, TIE, USUAL, Criterion, Method
from diet2vec_assets.evidence.prose import Finding, listed
from diet2vec_assets.evidence.stability import recluster
from diet2vec_assets.evidence.validity import LEAST_PEOPLE, ONE_WORD, TOO_FEW
from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.layout import MACRO_RATIOS, MACROS, NUTRIENTS
from diet2vec_assets.settings import READER_SETTINGS
from diet2vec_assets.stages.asset import Report, Step, asset

MOST_PEOPLE = 20_000
LEAST_GROUPS = 3
LEAST_GROUPED = 0.5
RIVALS = ("kmeans_on_shares", "kmeans_on_components")
NO_GROUPS = (
    "The usual method needs food groups: a category column in the food table, "
    "or `--food-groups FILE`."
)


@asset(
    "evidence",
    inputs=("entries", "foods", "meals", "diets", "diet_vectors", "diet_centroids", "diet_words"),
    optional=("users",),
    settings=("food_groups", "seed", *users.DESIGN_SETTINGS, *READER_SETTINGS),
    revision=3,
)
def method_comparison(step: Step) -> Report:
    """One row a criterion: diet words against the usual methods on food-group energy shares.

    Their own results are `usual_clusters`, `usual_patterns` and `usual_loadings`.
    """
    groups, vocabulary = food_groups.groups_of_foods(step), people.vocabulary(step.inputs)
    words, seed = len(vocabulary), step.settings.seed
    user_ids, points = people.sample(step.inputs, MOST_PEOPLE, seed)
    if len(points) < LEAST_PEOPLE or words < 2:
        return Report(skipped=TOO_FEW if len(points) < LEAST_PEOPLE else ONE_WORD)
    if groups.is_empty():
        return Report(skipped=NO_GROUPS)
    energy = food_groups.energy_by_group(step, groups, user_ids)
    if reason := _unusable(energy):
        return Report(skipped=reason)
    counted = user_ids.is_in(energy["user_id"].unique().implode())
    user_ids, points = user_ids.filter(counted), points[counted.to_numpy()]
    names, shares = _shares(energy, user_ids)
    # The root keeps a few large groups from deciding everything, and serves these methods well.
    roots = np.sqrt(shares)
    scores, loadings = usual.principal_components(roots, names, words)
    methods = {OURS: Method(points, recluster)} | {
        name: Method(space, usual.kmeans)
        for name, space in zip(RIVALS, (roots, scores), strict=True)
    }
    whole = {name: method.cluster(words, seed) for name, method in methods.items()}
    table = held_out.compare(methods, whole, _criteria(step, user_ids, points, roots), words, seed)

    ours = vocabulary.ids[vocabulary.assign(points)[0]]
    patterns = (usual.patterns_table(name, whole[name], shares, names, ours) for name in RIVALS)
    clusters = {name: pl.Series(whole[name] + 1, dtype=pl.Int32) for name in RIVALS}
    step.draft.write("method_comparison", table)
    step.draft.write(
        "usual_clusters", pl.DataFrame({"user_id": user_ids, **clusters}).sort("user_id")
    )
    step.draft.write("usual_patterns", pl.concat(patterns))
    step.draft.write("usual_loadings", loadings)
    sizes = {"people": len(points), "groups": len(names), "components": scores.shape[1]}
    step.draft.set_facts(_conclusion(held_out.votes(table), sizes))
    return Report({**sizes}, table.to_dicts())


def _unusable(energy: pl.DataFrame) -> str:
    if energy["user_id"].n_unique() < LEAST_PEOPLE:
        return f"Energy shares need calories, for at least {LEAST_PEOPLE} people."
    grouped = energy.filter(pl.col("category") != UNGROUPED)
    share = float(grouped["calories"].sum()) / float(energy["calories"].sum())
    if share < LEAST_GROUPED:
        return f"Only {share:.0%} of the energy is from foods that have a group. {NO_GROUPS}"
    if grouped["category"].n_unique() < LEAST_GROUPS:
        return f"The usual method needs at least {LEAST_GROUPS} food groups."
    return ""


def _shares(energy: pl.DataFrame, user_ids: pl.Series) -> tuple[list[str], Floats]:
    categories = energy["category"].cast(pl.String)
    names = categories.unique().sort()
    person = energy["user_id"].replace_strict(user_ids, range(len(user_ids))).to_numpy()
    group = categories.replace_strict(names, range(len(names))).to_numpy()
    # Single precision drops the rounding that the order of a sum leaves behind.
    calories = np.zeros((len(user_ids), len(names)), np.float32)
    calories[person, group] = energy["calories"].to_numpy()
    return names.to_list(), calories / calories.sum(axis=1, keepdims=True)


def _criteria(step: Step, user_ids: pl.Series, points: Floats, roots: Floats) -> list[Criterion]:
    """Each side is bound to fit its own features, so the two share one vote."""
    diets = step["diets"].scan("diets").select("user_id", *MACRO_RATIOS, *NUTRIENTS).collect()
    diets = user_ids.to_frame().join(diets, on="user_id", how="left", maintain_order="left")
    others = [name for name in NUTRIENTS[1:] if name not in MACROS]
    densities = diets.select(
        pl.when(pl.col("calories") > 0).then(pl.col(others) / pl.col("calories")).name.keep()
    )
    criteria = [
        Criterion("macronutrient ratios", "nutrients", _standard(diets.select(MACRO_RATIOS))),
        Criterion("other nutrients per kcal", "nutrients", _standard(densities)),
        Criterion("food-group shares", "the methods' own features", roots),
        Criterion("diet vectors", "the methods' own features", points),
    ]
    for trait in users.traits(step, user_ids):
        if trait.numbers is None:
            codes = trait.groups.to_physical().cast(pl.Float64).to_numpy()[:, None]
            values = np.where(np.isnan(codes), np.nan, codes == np.unique(codes[~np.isnan(codes)]))
        else:
            values = _standard(trait.numbers.to_frame())
        criteria.append(Criterion(trait.name, "people's characteristics", values))
    return [criterion for criterion in criteria if np.isfinite(criterion.values).any()]


def _standard(table: pl.DataFrame) -> Floats:
    """Columns of equal variance. One slip in a diary should not decide a criterion."""
    column = pl.all().cast(pl.Float64)
    table = table.select(column.clip(column.quantile(0.001), column.quantile(0.999)))
    return table.select(((column - column.mean()) / column.std()).fill_null(np.nan)).to_numpy()


def _conclusion(votes: dict[str, str], sizes: dict[str, int]) -> Finding:
    winner = held_out.majority(list(votes.values()))
    opening = {DIET_WORDS: "Diet words win.", USUAL: "The usual method wins.", TIE: "Neither wins."}
    sides = {
        DIET_WORDS: "Diet words do better on",
        USUAL: "The usual method does better on",
        TIE: "There is no clear difference on",
    }
    sentences = [opening[winner]]
    for side, start in sides.items():
        kinds = [kind for kind, vote in votes.items() if vote == side]
        if kinds:
            sentences.append(f"{start} {listed(kinds)}.")
    finding = " ".join(sentences)
    method = (
        f"In {sizes['people']:,} people, diet words were compared with as many k-means clusters "
        f"(scikit-learn {version('scikit-learn')}) of the square-rooted energy shares of "
        f"{sizes['groups']} food groups, and of their first {sizes['components']} principal "
        "components, by stability and by the variance explained in people left out of "
        f"{held_out.RESAMPLES} shared resamples. {finding}"
    )
    return Finding(verdict=winner, finding=finding, method=method)
