"""After retraining, a word keeps the id of the old word with which it shares most members."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Ints

LEAST_OVERLAP = 0.1  # of the members of both words together
MOST = 0.5
HISTORY_SCHEMA = {
    "word": pl.Int32,
    "event": pl.String,
    "other_word": pl.Int32,
    "shared": pl.Float64,
}


def succeed(
    members: pl.DataFrame, words: int, old_ids: Ints, first_free: int
) -> tuple[Ints, pl.DataFrame]:
    """The id of each new centroid, and what became of every word, old and new.

    `members` has one row for each item in both builds: its `old` id and its `new` centroid.
    """
    pairs = (
        members.group_by("old", "new")
        .len()
        .with_columns(
            of_old=pl.col("len").sum().over("old"), of_new=pl.col("len").sum().over("new")
        )
        .sort("len", "old", "new", descending=[True, False, False])
        .select("old", "new", "len", "of_old", "of_new")
        .rows()
    )
    heirs: dict[int, int] = {}
    ids = np.zeros(words, np.int64)
    events: dict[int, tuple[str, int | None, float | None]] = {}
    for old, new, both, of_old, of_new in pairs:
        overlap = both / (of_old + of_new - both)
        if old not in heirs and not ids[new] and overlap >= LEAST_OVERLAP:
            heirs[old], ids[new] = new, old
            events[old] = ("continued", None, overlap)
    unmatched = np.flatnonzero(ids == 0)
    ids[unmatched] = first_free + np.arange(len(unmatched))
    for old, new, both, of_old, of_new in pairs:
        if both > MOST * of_new:
            events.setdefault(int(ids[new]), ("split", old, both / of_new))
        if both > MOST * of_old:
            events.setdefault(old, ("merged", int(ids[new]), both / of_old))
    for event, candidates in (("appeared", ids), ("retired", old_ids)):
        for word in candidates.tolist():
            events.setdefault(word, (event, None, None))
    rows = [(word, *events[word]) for word in sorted(events)]
    return ids, pl.DataFrame(rows, HISTORY_SCHEMA, orient="row")
