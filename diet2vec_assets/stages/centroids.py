"""Train the words of any level, and give them ids that outlive retraining."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.hierarchy import clustering
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.hierarchy.foods import block_weights
from diet2vec_assets.hierarchy.succession import succeed
from diet2vec_assets.hierarchy.vocabulary import ITEMS, Vocabulary, word_count
from diet2vec_assets.layout import KEYS
from diet2vec_assets.sources.source import ID_COLUMNS
from diet2vec_assets.sources.text import id_from_name, tidy_ids
from diet2vec_assets.stages import vectors
from diet2vec_assets.stages.asset import Check, Report, Step, asset
from diet2vec_assets.stages.facts import CentroidFacts
from diet2vec_assets.stages.shards import sample
from diet2vec_assets.store.builds import Build, Builds

FAR_QUANTILE = 0.95


def load_vocabulary(build: Build) -> Vocabulary:
    return Vocabulary(**build.model())


_centroids_asset = partial(
    asset, checks={"as_many_as_asked": "There are as many words as were asked for."}, trained=True
)


@_centroids_asset(
    "food", inputs=("food_vectors",), settings=("food_words", "seed", "name_weight"), revision=2
)
def food_centroids(step: Step) -> Report:
    """The k-means centroid and lasting id of each food word, and `food_word_history`."""
    return _train(step, "food")


@_centroids_asset("meal", inputs=("meal_vectors",), settings=("meal_words", "seed"), revision=2)
def meal_centroids(step: Step) -> Report:
    """The k-means centroid and lasting id of each meal word, and `meal_word_history`."""
    return _train(step, "meal")


@_centroids_asset("diet", inputs=("diet_vectors",), settings=("diet_words", "seed"))
def diet_centroids(step: Step) -> Report:
    """The k-means centroid and lasting id of each diet word, and `diet_word_history`."""
    return _train(step, "diet")


def _train(step: Step, level: str) -> Report:
    settings = step.settings
    table = f"{level}_vectors"
    items = step[table].total(table) - step[table].total(table, "empty")
    if not items:
        raise Refusal(f"None of the {ITEMS[level]} has a name or nutrients to learn from.")
    asked = getattr(settings, f"{level}_words")
    words = word_count(level, items, asked)
    rows = sample(step[table], table, clustering.sample_size(words), settings.seed)
    rows = rows.filter(pl.col("unknown") != vectors.ALL_UNKNOWN)
    points = vectors.with_gaps(rows)
    weights: Floats = np.ones(points.shape[1], np.float32)
    if level == "food":
        weights = block_weights(points, settings.name_weight)
    vocabulary = Vocabulary.train(points, weights, words, settings.seed)
    index, distances = vocabulary.assign(points)
    vocabulary, history = _inherit_ids(step, level, vocabulary, rows.select(KEYS[level]), index)
    step.draft.save_model(vars(vocabulary))
    step.draft.write(f"{level}_word_history", history)
    variance = float(np.var(np.nan_to_num(points) * weights, axis=0).sum())
    far = float(np.quantile(distances, FAR_QUANTILE)) + 1e-4
    last_id = int(history["word"].to_numpy().max())
    step.draft.set_facts(CentroidFacts(far=far, variance=variance, items=items, last_id=last_id))
    latest = history.filter(pl.col("training") == pl.col("training").max())
    _warn_of_lost_names(step, level, latest)
    enough = asked is None or len(vocabulary) == asked
    shortfall = "" if enough else f", not {asked:,}: too few {ITEMS[level]} differ"
    explained = variance_explained(float(distances.mean()), variance)
    count = Check(enough, f"{len(vocabulary):,} {level} words{shortfall}.")
    return Report(
        figures={"words": len(vocabulary), "sampled": len(rows), "variance_explained": explained},
        preview=latest.group_by("event").len("words").sort("event").to_dicts(),
        checks={"as_many_as_asked": count},
    )


def variance_explained(mean_squared_distance: float, variance: float) -> float:
    return 1 - mean_squared_distance / variance if variance > 1e-9 else 1.0


def _old_members(level: str, published: Builds) -> pl.LazyFrame:
    words = published[f"{level}_words"].scan(f"{level}_words").select(*KEYS[level], "word")
    if level != "food":
        return words
    # A food that had an id may now go by its name.
    names = published["foods"].scan("foods").select("food_id", "food_name")
    named = words.join(names, on="food_id")
    named = named.select(food_id=id_from_name(pl.col("food_name")), word="word")
    return pl.concat([words, named]).unique()


def _comparable(members: pl.LazyFrame) -> pl.LazyFrame:
    """Version 0.1 may have stored the id 4 as 4.0."""
    ids = pl.selectors.by_name(ID_COLUMNS, require_all=False)
    return members.with_columns(ids.map_batches(tidy_ids, pl.String, is_elementwise=True))


def _warn_of_lost_names(step: Step, level: str, latest: pl.DataFrame) -> None:
    given = getattr(step.settings, f"{level}_names")
    for word in latest.filter(event="retired")["word"]:
        if name := given.get(str(word)):
            log.warning("No new %s word is like word %d, which you named %r.", level, word, name)


def _inherit_ids(
    step: Step, level: str, vocabulary: Vocabulary, keys: pl.DataFrame, index: Ints
) -> tuple[Vocabulary, pl.DataFrame]:
    """Without the published words, which other data is not given, every id is new."""
    published, history_table = step.context.published, f"{level}_word_history"
    old, old_words = published.get(step.name), published.get(f"{level}_words")
    members = pl.DataFrame(schema={"old": pl.Int32, "new": pl.Int64})
    old_ids: Ints = np.zeros(0, np.int64)
    history, first_free = [], step.context.last_word_ids.get(step.name, 0) + 1
    if old is not None and not old.report.skipped:
        history = [old.read(history_table)]
        before = load_vocabulary(old)
        if old_words is not None and np.array_equal(before.centroids, vocabulary.centroids):
            return before, history[0]
        old_ids, first_free = before.ids, history[0]["word"].to_numpy().max() + 1
        if old_words is not None:
            then = _comparable(_old_members(level, published))
            now = _comparable(keys.with_columns(new=index).lazy())
            both = then.join(now, on=keys.columns, nulls_equal=True).select("new", old="word")
            members = both.drop_nulls().collect(engine="streaming")
    ids, events = succeed(members, len(vocabulary), old_ids, first_free)
    training = history[0]["training"][-1] + 1 if history else 1
    events = events.select(pl.lit(training, pl.Int32).alias("training"), pl.all())
    return replace(vocabulary, ids=ids), pl.concat([*history, events])
