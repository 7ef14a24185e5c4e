"""Give every item of any level its word, and store the words' profiles."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import NO_WORD
from diet2vec_assets.hierarchy.vocabulary import ITEMS
from diet2vec_assets.stages import aligned, shared, vectors
from diet2vec_assets.stages.asset import Asset, Check, Report, Step, asset
from diet2vec_assets.stages.centroids import FAR_QUANTILE, load_vocabulary, variance_explained
from diet2vec_assets.stages.facts import AtTraining, CentroidFacts, WordFacts
from diet2vec_assets.store.builds import Build, digest

DRIFT_SHARE = 0.2
ITEMS_TO_JUDGE_DRIFT = 20
PREVIEW_ROWS = 12


Naming = Callable[[Step, pl.DataFrame], pl.DataFrame]  # gives profiles a `name` and a `_short`
TOP_MEMBERS = {"food": "top_foods", "meal": "top_foods", "diet": "top_meals"}


def words_asset(
    level: str, naming: Naming, inputs: tuple[str, ...], optional: tuple[str, ...] = ()
) -> Callable[[Callable[[Step], Report]], Asset]:
    return asset(
        level,
        inputs=(f"{level}_vectors", f"{level}_centroids", *inputs),
        optional=optional,
        settings=(f"{level}_names",),
        checks={"no_drift": "Few of the items added since training are far from every word."},
        blocking={
            "one_row_each": "There are as many rows as vectors.",
            "every_word_named": "Every word has a name.",
        },
        revision=3,
        shows_names=True,
        relabel=partial(_relabel, naming),
    )


def _level(step: Step) -> str:
    return step.name.removesuffix("_words")


def assign(step: Step) -> None:
    table = f"{_level(step)}_vectors"
    step.each(_assign_shard, step[table].shards[table])


def _assign_shard(step: Step, shard: str) -> None:
    table, centroids = f"{_level(step)}_vectors", step[f"{_level(step)}_centroids"]
    made_from = digest(step[table].shards[table][shard]["digest"], centroids.version)
    if step.draft.reuse(step.name, shard, made_from):
        return
    rows, vocabulary = step[table].read(table, shard), shared.once(load_vocabulary, centroids)
    index, distances = vocabulary.assign(vectors.with_gaps(rows))
    words = rows.drop("unknown", vectors.DIMENSIONS).with_columns(
        vocabulary.words(index), _centroid=pl.Series(index, dtype=pl.Int32)
    )
    worded = int((index != NO_WORD).sum())
    far = int((distances > CentroidFacts.of(centroids).far).sum())
    scatter = round(float(np.nansum(distances, dtype=np.float64)), 2)
    step.draft.write(step.name, words, shard, made_from, worded=worded, far=far, scatter=scatter)


def with_centroids(step: Step, items: str, shard: str, columns: Sequence[str]) -> pl.DataFrame:
    """A shard of the items, each with the `_centroid` that `assign` has just given it."""
    tables = {items: columns, step.name: ["_centroid"]}
    return aligned.read({items: step[items], step.name: step.draft}, shard, **tables)


def _profiles(words: Build) -> pl.DataFrame:
    return words.read(words.asset.replace("_words", "_word_profiles"))


def ids_of(below: Build, centroids: pl.Series) -> pl.Series:
    """Lists of the centroids of the level below, as lists of its words."""
    ids = _profiles(below)["word"].to_list()
    return pl.Series([[ids[i] for i in row] for row in centroids], dtype=pl.List(pl.Int32))


def names_of(below: Build, ids: pl.Series) -> tuple[list[list[str]], list[list[str]]]:
    """Lists of words of the level below, as lists of their short names and of their full ones."""
    profiles = _profiles(below)
    short, full = (dict(profiles.select("word", column).rows()) for column in ("_short", "name"))
    return [[short[i] for i in row] for row in ids], [[full[i] for i in row] for row in ids]


def _relabel(naming: Naming, step: Step, previous: Build) -> Report:
    profiles = _write(step, naming(step, _profiles(previous)))
    return replace(previous.report, preview=_preview(step, profiles))


def _write(step: Step, profiles: pl.DataFrame) -> pl.DataFrame:
    words = pl.Series("word", load_vocabulary(step[f"{_level(step)}_centroids"]).ids, pl.Int32)
    own = pl.col("word").replace_strict(_own_names(step), default=None, return_dtype=pl.String)
    profiles = (
        profiles.with_columns(words)
        .with_columns(name=pl.coalesce(own, "name"), _short=pl.coalesce(own, "_short"))
        .select("word", "name", "size", pl.exclude("word", "name", "size"))
    )
    step.draft.write(f"{_level(step)}_word_profiles", profiles)
    return profiles


def _preview(step: Step, profiles: pl.DataFrame) -> list[dict[str, Any]]:
    level = _level(step)
    popular = profiles.sort("entries" if level == "food" else "size", "size", descending=True)
    top = pl.col(TOP_MEMBERS[level]).list.head(3).list.join("; ")
    return popular.head(PREVIEW_ROWS).select("word", "name", "size", top).to_dicts()


def conclude(step: Step, profiles: pl.DataFrame) -> Report:
    """`profiles` has a row for each centroid in order, with its `name`, `_short` and `size`."""
    level, draft, table = _level(step), step.draft, step.name
    centroids, profiles = CentroidFacts.of(step[f"{level}_centroids"]), _write(step, profiles)
    at_training = _at_training(step)
    draft.set_facts(WordFacts(words=len(profiles), at_training=at_training))
    rows, expected = draft.total(table), step[f"{level}_vectors"].total(f"{level}_vectors")
    scatter = draft.total(table, "scatter") / max(draft.total(table, "worded"), 1)
    far_share, unnamed = _far_share(step, at_training), (profiles["name"].fill_null("") == "").sum()
    return Report(
        figures={
            "rows": rows,
            "reused": draft.reused[table],
            "words": len(profiles),
            "variance_explained": variance_explained(scatter, centroids.variance),
            "share_far_from_their_word": far_share,
        },
        preview=_preview(step, profiles),
        checks={
            "one_row_each": Check(rows == expected, f"{rows:,} rows for {expected:,} vectors."),
            "every_word_named": Check(not unnamed, f"{unnamed:,} words have no name."),
            "no_drift": Check(
                far_share <= DRIFT_SHARE,
                f"{far_share:.0%} of the newer {ITEMS[level]} are far from every word; in training "
                f"{1 - FAR_QUANTILE:.0%} were. Past {DRIFT_SHARE:.0%}, use `run --retrain`.",
            ),
        },
    )


def _own_names(step: Step) -> dict[int, str]:
    """The user's names. That of a merged word passes to the word that took it in."""
    level = _level(step)
    given = getattr(step.settings, f"{level}_names")
    names = {int(word): name for word, name in given.items() if word.isdecimal()}
    history = step[f"{level}_centroids"].read(f"{level}_word_history")
    for word, heir in history.filter(event="merged").select("word", "other_word").iter_rows():
        if word in names:
            names.setdefault(heir, names[word])
    return {word: name for word, name in names.items() if name}


def _at_training(step: Step) -> AtTraining:
    """The counts of the first build under the present model."""
    draft, model = step.draft, step[f"{_level(step)}_centroids"].version
    previous = draft.previous or step.context.published.get(step.name)
    if previous and not previous.report.skipped:
        start = WordFacts.of(previous).at_training
        if start.model == model:
            return start
    items, far = draft.total(step.name, "worded"), draft.total(step.name, "far")
    return AtTraining(model=model, items=items, far=far)


def _far_share(step: Step, start: AtTraining) -> float:
    """The share of items far from their word: of all, or of those added since training if more."""
    items, far = step.draft.total(step.name, "worded"), step.draft.total(step.name, "far")
    added, share = items - start.items, float(far / max(items, 1))
    # A refresh moves the diets that were there before, so the added ones cannot be told apart.
    if added < ITEMS_TO_JUDGE_DRIFT or _level(step) == "diet":
        return share
    return float(np.clip((far - start.far) / added, share, 1))
