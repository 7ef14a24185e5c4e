"""How good the advice is on a home's own data, beside the usual baselines."""

from collections import Counter

import numpy as np
import polars as pl

from diet2vec_assets.advice import swaps
from diet2vec_assets.advice.index import Index, with_positions
from diet2vec_assets.advice.indexing import DIARY, FOODS
from diet2vec_assets.advice.names import are_variants
from diet2vec_assets.advice.tastes import Tastes, daily_rates
from diet2vec_assets.diary.foods import NUMBER, public
from diet2vec_assets.diary.lookup import centroid_of_food
from diet2vec_assets.diary.meals import sample
from diet2vec_assets.hierarchy.arrays import Flags, Floats, Sparse
from diet2vec_assets.stages.asset import Check, Report, Step, asset

TOP = 10
FOLDS = 5  # one person in this many is held out
LEAST_PEOPLE, MOST_PEOPLE = 10, 4000
PEOPLE_AT_ONCE = 500
EASE_FOODS = 2000
EASE_PENALTIES = (100, 300, 1000, 3000, 10_000)
OURS = "diet2vec"
FOODS_JUDGED = 200
USDA_CODE = r"^([1-9]\d)\d{6}$"


def recall(scores: Floats, eaten: Flags) -> Floats:
    """Each person's share of eaten foods that are among their TOP scores. NaN if they ate none."""
    top = np.argpartition(-scores, min(TOP, scores.shape[1]) - 1, axis=1)[:, :TOP]
    found, wanted = np.take_along_axis(eaten, top, axis=1).sum(axis=1), eaten.sum(axis=1)
    return np.where(wanted > 0, found / wanted.clip(1), np.nan)


def ease(eats: Sparse, penalty: float) -> Floats:
    """Steck's EASE (2019): each food regressed on all the others, in closed form."""
    gram = (eats.T @ eats).toarray()
    precision = np.linalg.inv(gram + penalty * np.eye(len(gram), dtype=np.float32))
    weights: Floats = precision / -np.diag(precision)
    np.fill_diagonal(weights, 0)
    return weights


@asset(
    "advice",
    inputs=("advice_index", *FOODS, *DIARY),
    settings=("seed",),
    checks={"beats_the_baselines": "Recall is above that of every baseline."},
)
def recommend_scores(step: Step) -> Report:
    """One row a method and kind of food: recall@10 of held-out people's last day."""
    index, items = Index(step.inputs), sample(step.inputs, step.settings.seed).items
    items = items.with_columns(_centroid=centroid_of_food(step.inputs)[items[NUMBER]])
    items = with_positions(items, index.foods)
    held_out = pl.col("person") % FOLDS == 0
    tested = items.filter(held_out, pl.col("dated").n_unique().over("person") > 1)
    tested = tested.with_columns(person=pl.col("person").rank("dense") - 1)
    tested = tested.filter(pl.col("person") < MOST_PEOPLE)
    if (people := tested["person"].n_unique()) < LEAST_PEOPLE:
        return Report(skipped=f"It needs about {FOLDS * LEAST_PEOPLE} people with two days each.")
    last = pl.col("dated") == pl.col("dated").max().over("person")
    before, after = (
        daily_rates(tested.filter(days), "person", (people, len(index.words)))
        for days in (~last, last)
    )
    scores = _summary(_recalls(items.filter(~held_out), before, after, index))
    step.draft.write("recommend_scores", scores)
    ours = scores.filter(method=OURS)
    recalls = {f"recall_of_{row['foods']}": row["recall"] for row in ours.iter_rows(named=True)}
    rival = scores.filter(pl.col("method") != OURS).sort("behind").row(0, named=True)
    lead = "On {foods} foods, the lead in recall over {method} is {behind:+.3f}.".format(**rival)
    checks = {"beats_the_baselines": Check(rival["behind"] > 0, lead)}
    return Report({"people": people, **recalls}, scores.to_dicts(), checks)


def _recalls(training: pl.DataFrame, before: Sparse, after: Sparse, index: Index) -> pl.DataFrame:
    """One row a person, method and kind of foods."""
    foods, tastes = len(index.foods), Tastes.train(training, index.words)
    shape = (int(training["person"].to_numpy().max()) + 1, len(index.words))
    rates = daily_rates(training, "person", shape)[:, :foods]
    popularity, eats = rates.mean(axis=0), (rates > 0).astype(np.float32)
    common = np.argsort(-popularity, stable=True)[:EASE_FOODS]
    models = {penalty: ease(eats[:, common], penalty) for penalty in EASE_PENALTIES}
    frames = []
    for start in range(0, before.shape[0], PEOPLE_AT_ONCE):
        rows = slice(start, start + PEOPLE_AT_ONCE)
        own, eaten = before[rows].toarray()[:, :foods], after[rows].toarray()[:, :foods] > 0
        methods = {
            (OURS, 0): tastes.predict(before[rows])[:, :foods],
            ("popularity", 0): np.broadcast_to(popularity, own.shape),
            ("personal frequency", 0): own + 1e-4 * popularity,
        }
        for penalty, weights in models.items():
            methods["EASE", penalty] = np.full(own.shape, -np.inf, np.float32)
            methods["EASE", penalty][:, common] = (own[:, common] > 0) @ weights
        for (method, penalty), scores in methods.items():
            new = recall(np.where(own > 0, -np.inf, scores), eaten & (own == 0))
            for kind, values in (("all", recall(scores, eaten)), ("new", new)):
                labels = {"method": method, "penalty": penalty, "foods": kind}
                person = start + np.arange(len(values))
                frames.append(pl.DataFrame({**labels, "person": person, "recall": values}))
    return pl.concat(frames).drop_nans("recall")


def _summary(recalls: pl.DataFrame) -> pl.DataFrame:
    """EASE is given its best penalty on the tested people, which can only flatter it."""
    ours = recalls.filter(method=OURS).select("foods", "person", ours="recall")
    gap = pl.col("ours") - pl.col("recall")
    return (
        recalls.join(ours, on=["foods", "person"], maintain_order="left")
        .group_by("foods", "method", "penalty")
        .agg(
            pl.col("recall").mean().round(4),
            behind=gap.mean().round(4),
            behind_error=(gap.std() / pl.len().sqrt()).round(4),
            people=pl.len(),
        )
        .sort("foods", "recall", "method", descending=[False, True, False])
        .unique(["foods", "method"], keep="first", maintain_order=True)
        .drop("penalty")
    )


def food_groups(index: Index) -> dict[str, str]:
    """USDA's subgroup where the ids are its codes, or else `category`. No model sees either."""
    foods = public(index.builds).join(index.foods.lazy(), on=NUMBER, how="semi").collect()
    codes = foods["food_id"].str.extract(USDA_CODE)
    groups = codes if codes.null_count() < len(codes) / 10 else foods["category"]
    return dict(foods.select("food_id", groups.alias("group")).drop_nulls().rows())


def judged_swaps(index: Index, groups: dict[str, str]) -> pl.DataFrame:
    """The top five swaps of each of the most logged foods."""
    foods = index.foods.filter(pl.col("food_id").is_in(list(groups)))
    foods = foods.sort("entries", descending=True, maintain_order=True).head(FOODS_JUDGED)
    heads = dict(index.foods.select("food_id", "head").rows())
    rows = []
    for food in index.take(foods[NUMBER].to_numpy()).iter_slices(1):
        own_id, own_name, own_word = food.select("food_id", "food_name", "word").row(0)
        found = swaps.for_food(index, food, (), None, 5).select("food_id", "food_name", "word")
        near = [w == own_word or are_variants(heads[i], heads[own_id]) for i, _, w in found.rows()]
        rows.append(
            {
                "food_name": own_name,
                "swaps": found["food_name"].to_list(),
                "in_own_group": sum(groups.get(i) == groups[own_id] for i in found["food_id"]),
                "most_in_one_word": max(Counter(found["word"]).values(), default=0),
                "variants": sum(near),
            }
        )
    return pl.DataFrame(rows, schema_overrides={"swaps": pl.List(pl.String)})


@asset("advice", inputs=("advice_index", *FOODS))
def swap_scores(step: Step) -> Report:
    """One row a much-eaten food: its top five swaps, and how many are in its own subgroup."""
    index = Index(step.inputs)
    groups = food_groups(index)
    if not groups:
        return Report(skipped="The foods have neither USDA codes nor a category to judge by.")
    judged = judged_swaps(index, groups)
    step.draft.write("swap_scores", judged)
    varied = pl.max_horizontal("most_in_one_word", "variants") <= swaps.ALIKE_IN_FIVE
    figures = judged.select(
        foods=pl.len(),
        share_in_own_group=pl.col("in_own_group").mean() / 5,
        share_of_foods_with_varied_swaps=varied.mean(),
    )
    return Report(figures=figures.row(0, named=True), preview=judged.head(12).to_dicts())
