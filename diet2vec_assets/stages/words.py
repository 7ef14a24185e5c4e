"""Give every item of any level its word, and store the words' profiles."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import NO_WORD
from diet2vec_assets.hierarchy.sizes import ITEMS
from diet2vec_assets.stages import shared, vectors
from diet2vec_assets.stages.centroids import FAR_QUANTILE, load_vocabulary, variance_explained
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.builds import Check, Report, digest

DRIFT_SHARE = 0.2
ITEMS_TO_JUDGE_DRIFT = 20
PREVIEW_ROWS = 12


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
    step.draft.write(
        step.name,
        words,
        shard,
        made_from,
        worded=int((index != NO_WORD).sum()),
        far=int((distances > centroids.facts["far"]).sum()),
        scatter=round(float(np.nansum(distances, dtype=np.float64)), 2),
    )


def read_shard(step: Step, shard: str, *columns: str) -> pl.DataFrame:
    """Words that `assign` has just written. Their rows are in the order of the items' own."""
    path = step.draft.folder / step.name / f"{shard}.parquet"
    return pl.read_parquet(path, columns=list(columns), glob=False)


def conclude(step: Step, profiles: pl.DataFrame, top: str) -> Report:
    """`profiles` has a row for each centroid in order, with `name`, `_short`, `size` and `top`."""
    level, draft, table = _level(step), step.draft, step.name
    centroids = step[f"{level}_centroids"]
    words = pl.Series("word", load_vocabulary(centroids).ids, pl.Int32)
    own = pl.col("word").replace_strict(_own_names(step), default=None, return_dtype=pl.String)
    profiles = (
        profiles.with_columns(words)
        .with_columns(name=pl.coalesce(own, "name"), _short=pl.coalesce(own, "_short"))
        .select("word", "name", "size", pl.exclude("word", "name", "size"))
    )
    draft.write(f"{level}_word_profiles", profiles)
    draft.facts["words"] = len(profiles)
    rows, expected = draft.total(table), step[f"{level}_vectors"].total(f"{level}_vectors")
    scatter = draft.total(table, "scatter") / max(draft.total(table, "worded"), 1)
    far_share = _far_share(step)
    popular = profiles.sort("entries" if level == "food" else "size", "size", descending=True)
    return Report(
        figures={
            "rows": rows,
            "reused": draft.reused[table],
            "words": len(profiles),
            "variance_explained": variance_explained(scatter, centroids.facts["variance"]),
            "share_far_from_their_word": far_share,
        },
        preview=popular.head(PREVIEW_ROWS)
        .select("word", "name", "size", pl.col(top).list.head(3).list.join("; "))
        .to_dicts(),
        checks={
            "one_row_each": Check(rows == expected, f"{rows:,} rows for {expected:,} vectors."),
            "every_word_named": Check(
                bool((profiles["name"].fill_null("") != "").all()), "Every word needs a name."
            ),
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


def _far_share(step: Step) -> float:
    """The share of items far from their word: of all, or of those added since training if more."""
    draft, model = step.draft, step[f"{_level(step)}_centroids"].version
    items, far = draft.total(step.name, "worded"), draft.total(step.name, "far")
    previous = draft.previous or step.context.published.get(step.name)
    start = previous.facts.get("at_training", {}) if previous else {}
    if start.get("model") != model:
        start = {"model": model, "items": items, "far": far}
    draft.facts["at_training"] = start
    added, share = items - start["items"], float(far / max(items, 1))
    # A refresh moves the diets that were there before, so the added ones cannot be told apart.
    if added < ITEMS_TO_JUDGE_DRIFT or _level(step) == "diet":
        return share
    return float(np.clip((far - start["far"]) / added, share, 1))
