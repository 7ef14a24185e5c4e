"""After retraining, a word keeps the id of the old word with which it shares most members."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats, Ints

LEAST_OVERLAP = 0.1  # of the members of both words together
MOST = 0.5
LEAST_RESEMBLANCE = 0.05  # of the way from what strangers share to sharing everything
NEARLY_ALL = 0.9
STRANGERS = 5
CHANCE_OF_ONE = 0.5  # with one person, there is no stranger to measure it on
STANDARD_ERRORS, PEOPLE_FOR_AN_ERROR = 3, 8
HISTORY_SCHEMA = {
    "word": pl.Int32,
    "event": pl.String,
    "other_word": pl.Int32,
    "shared": pl.Float64,
}


def are_the_same_people(old: pl.DataFrame, new: pl.DataFrame) -> bool:
    """Whether those with one id in two diaries eat more alike than strangers do.

    Each has the `times` that a `user_id` logged a `food`. Some ids must be in both.
    """
    ids = old["user_id"].unique().sort()
    ids = ids.filter(ids.is_in(new["user_id"].implode()))
    order = np.random.default_rng(0).permutation(len(ids))
    places = pl.DataFrame({"user_id": ids, "place": order})
    old, new = (rows.join(places, on="user_id").drop("user_id") for rows in (old, new))

    def shared(offset: int) -> Floats:
        """The share of the shorter diary's entries that the longer has too, for each person."""
        other = new.with_columns((pl.col("place") + offset) % len(ids))
        pairs = old.join(other, on=["place", "food"], how="full", coalesce=True).fill_null(0)
        both = pl.min_horizontal("times", "times_right").sum()
        shorter = pl.min_horizontal(pl.col("times").sum(), pl.col("times_right").sum())
        shares = pairs.group_by("place").agg(share=both / shorter).sort("place")
        return shares["share"].to_numpy()

    own = shared(0)
    if own.mean() >= NEARLY_ALL:
        return True
    strangers = [shared(offset) for offset in range(1, min(len(ids), STRANGERS + 1))]
    chance = np.mean(strangers, axis=0) if strangers else np.array([CHANCE_OF_ONE])
    gain = own - chance
    error = gain.std() / len(ids) ** 0.5 if len(ids) >= PEOPLE_FOR_AN_ERROR else 0
    return bool(gain.mean() > max(LEAST_RESEMBLANCE * (1 - chance.mean()), STANDARD_ERRORS * error))


def succeed(
    members: pl.DataFrame, words: int, old_ids: Ints, first_free: int
) -> tuple[Ints, pl.DataFrame]:
    """The id of each new centroid, and what became of every word, old and new.

    `members` has one row for each item in both builds: its `old` id and its `new` centroid.
    """
    sizes = {f"of_{side}": pl.col("len").sum().over(side) for side in ("old", "new")}
    shared = members.group_by("old", "new").len().with_columns(**sizes)
    pairs = shared.sort("len", "old", "new", descending=[True, False, False]).rows()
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
