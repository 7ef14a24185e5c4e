"""Food words, each with its name, top members and typical nutrients."""

from functools import partial

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy import food_names
from diet2vec_assets.hierarchy.arrays import NO_WORD, Ints
from diet2vec_assets.hierarchy.foods import PER_CALORIE
from diet2vec_assets.hierarchy.naming import TOP, unique_names
from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.stages import words
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.store.builds import Build
from diet2vec_assets.threads import in_threads

SERVING = ("serving_g", *STORED_NUTRIENTS)


def times_logged(foods: Build, meals: Build | None) -> Ints:
    """By food number. The last place counts the entries without a food."""
    counts = np.zeros(FoodFacts.of(foods).numbers + 1, np.int64)
    if meals is not None:
        for uses in in_threads(partial(meals.read, "_uses"), [*meals.shards["_uses"]]):
            counts[uses[NUMBER].to_numpy()] += uses["uses"].to_numpy()
    return counts


def _named(step: Step, profiles: pl.DataFrame) -> pl.DataFrame:
    return profiles.with_columns(name="_automatic_name", _short="_automatic_short")


@words.words_asset("food", _named, inputs=("foods",), optional=("meals",))
def food_words(step: Step) -> Report:
    """One row a food, with its word. `food_word_profiles` describes each word."""
    words.assign(step)
    vocabulary = load_vocabulary(step["food_centroids"])
    logged = times_logged(step["foods"], step.inputs.get("meals"))
    parts = in_threads(partial(_read_members, step, logged), [*step["foods"].shards["foods"]])
    servings, speakers = zip(*parts, strict=True)
    members = _most_eaten(pl.concat(speakers))
    size, entries = pl.len().cast(pl.Int64).alias("size"), pl.col("entries").sum()
    figures = pl.concat(servings).group_by("_centroid").agg(size, entries, pl.col(SERVING).median())
    top = members.group_by("_centroid").agg(
        top_foods=pl.col("food_name").unique(maintain_order=True).head(TOP)
    )
    profiles = (
        pl.DataFrame({"_centroid": pl.int_range(len(vocabulary), dtype=pl.Int32, eager=True)})
        .join(top, on="_centroid", how="left", maintain_order="left")
        .join(figures, on="_centroid", how="left", maintain_order="left")
        .with_columns(pl.col("size", "entries").fill_null(0), pl.col("top_foods").fill_null([]))
    )
    deviations = (vocabulary.centroids / vocabulary.weights)[:, -len(PER_CALORIE) :]
    profiles = profiles.with_columns(
        pl.when(pl.col(name).is_not_null()).then(pl.Series(values)).alias(f"{name}_deviation")
        for name, values in zip(PER_CALORIE, deviations.T, strict=True)
    )
    return words.conclude(step, _named(step, _described(profiles, members).drop("_centroid")))


def _read_members(step: Step, logged: Ints, shard: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The servings of a shard's foods, and the names that may be shown."""
    rows = words.with_centroids(step, "foods", shard, [NUMBER, "food_name", "public", *SERVING])
    rows = rows.filter(pl.col("_centroid") != NO_WORD)
    rows = rows.with_columns(entries=logged[rows[NUMBER].to_numpy()])
    names = rows.select("_centroid", "entries", NUMBER, "food_name")
    return (
        rows.select("_centroid", "entries", pl.col(SERVING).cast(pl.Float32)),
        names.filter(rows["public"], pl.col("food_name").is_not_null()),
    )


def _most_eaten(foods: pl.DataFrame) -> pl.DataFrame:
    """The members that speak for each word. Food numbers are in no order, so they break ties."""
    ranks = foods.select(
        pl.int_range(pl.len()).alias("row"),
        "_centroid",
        order=pl.col(NUMBER).cast(pl.Int64) - pl.col("entries") * 2**31,
    )
    best = ranks.group_by("_centroid").agg(pl.col("row").bottom_k_by("order", food_names.MEMBERS))
    rows = foods[best["row"].explode(empty_as_null=False)].sort(-pl.col("entries"), NUMBER)
    return rows.with_columns(weight=(pl.col("entries") + 1) ** 0.75)


def _described(profiles: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    choices, terms = food_names.describe(members, len(profiles))
    for word, row in enumerate(profiles.iter_rows(named=True)):
        traits = _traits(row)
        # A word whose members' names are all private goes by its nutrients.
        short, *names = choices[word] or ["other foods", *(f"other foods, {t}" for t in traits)]
        names = names or [short]
        choices[word] = [short, *names, *(f"{names[0]}, {trait}" for trait in traits)]
    priority = (profiles["entries"] + profiles["size"]).to_numpy()
    return profiles.select(
        _automatic_name=pl.Series(unique_names([names for _, *names in choices], priority)),
        _automatic_short=pl.Series([short for short, *_ in choices]),
        top_terms=pl.Series(terms, dtype=pl.List(pl.String)),
    ).hstack(profiles)


def _traits(profile: dict[str, float | None]) -> list[str]:
    """Such as "high fiber", from the most marked on."""
    found = [(profile[f"{name}_deviation"] or 0, name) for name in PER_CALORIE]
    return [
        f"{'high' if value > 0 else 'low'} {name.rsplit('_', 1)[0].replace('_', ' ')}"
        for value, name in sorted(found, key=lambda pair: -abs(pair[0]))[:3]
        if abs(value) >= 1
    ]
