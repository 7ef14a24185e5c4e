"""Score several ways of clustering the same people, on those left out of shared resamples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.evidence.stability import Fit, best_jaccards, resample, resample_seeds
from diet2vec_assets.hierarchy.arrays import Flags, Floats, Ints, membership
from diet2vec_assets.hierarchy.clustering import nearest

RESAMPLES = 8
LEFT_OUT = np.exp(-1)  # the share of people that a draw with replacement misses
OURS = "diet_words"
DIET_WORDS, USUAL, TIE = "diet words", "usual method", "tie"
STABILITY = "stability"


@dataclass(frozen=True)
class Method:
    points: Floats
    fit: Fit

    def cluster(self, words: int, seed: int, drawn: Flags | slice = slice(None)) -> Ints:
        """Everyone's cluster, as learned from those drawn."""
        return nearest(self.points, self.fit(self.points[drawn], words, seed))[0]


@dataclass(frozen=True)
class Criterion:
    name: str
    kind: str  # each kind has one vote, however many criteria it has
    values: Floats  # people by columns, whose variances add up. NaN is unknown


def held_out_explained(values: Floats, labels: Ints, drawn: Flags) -> float:
    """The share of variance in the people left out that the means of those drawn account for."""
    known = ~np.isnan(values)
    members = membership(labels[drawn], labels.max() + 1)
    sums, counts = members @ np.nan_to_num(values[drawn]), members @ known[drawn].astype(np.float32)
    overall = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    means = np.where(counts > 0, sums / np.maximum(counts, 1), overall)
    total = np.nansum((values[~drawn] - overall) ** 2)
    left = np.nansum((values[~drawn] - means[labels[~drawn]]) ** 2)
    return float(1 - left / total) if total > 1e-9 else 0.0


def compare(
    methods: Mapping[str, Method],
    whole: Mapping[str, Ints],
    criteria: Sequence[Criterion],
    words: int,
    seed: int,
) -> pl.DataFrame:
    """One row a criterion. `whole` holds each method's clusters of everyone."""
    scores: dict[str, list[list[float]]] = {name: [] for name in methods}
    for start in resample_seeds(RESAMPLES, seed):
        drawn = resample(len(whole[OURS]), start)
        for name, method in methods.items():
            labels = method.cluster(words, start, drawn)
            found = best_jaccards(whole[name][drawn], labels[drawn], words)
            explained = [held_out_explained(c.values, labels, drawn) for c in criteria]
            scores[name].append([*explained, float(np.nanmean(found))])
    titles = [*((c.name, c.kind) for c in criteria), ("bootstrap Jaccard", STABILITY)]
    return pl.DataFrame(
        {"criterion": name, "kind": kind}
        | _compared({side: np.array(rows)[:, i] for side, rows in scores.items()})
        for i, (name, kind) in enumerate(titles)
    )


def _compared(scores: Mapping[str, Floats]) -> dict[str, Any]:
    """Ours against whichever rival does better on this criterion."""
    from scipy import stats

    rival = max((values for name, values in scores.items() if name != OURS), key=np.mean)
    leads = scores[OURS] - rival
    # Resamples share people, so the error of their mean is widened (Nadeau and Bengio 2003).
    error = leads.std(ddof=1) * np.sqrt(1 / len(leads) + LEFT_OUT / (1 - LEFT_OUT))
    lead, margin = float(leads.mean()), float(error * stats.t.ppf(0.975, len(leads) - 1))
    # Explaining nothing better than another way of explaining nothing is no win.
    decided = abs(lead) > margin and max(scores[OURS].mean(), rival.mean()) > 0
    return {name: float(values.mean()) for name, values in scores.items()} | {
        "lead": lead,
        "ci_low": lead - margin,
        "ci_high": lead + margin,
        "winner": _side(lead if decided else 0),
    }


def _side(balance: float) -> str:
    return DIET_WORDS if balance > 0 else USUAL if balance < 0 else TIE


def majority(winners: Sequence[str]) -> str:
    return _side(winners.count(DIET_WORDS) - winners.count(USUAL))


def votes(table: pl.DataFrame) -> dict[str, str]:
    """Each kind of criterion goes to the side that wins more of its rows."""
    kinds = table.group_by("kind", maintain_order=True).agg("winner")
    return {kind: majority(winners) for kind, winners in kinds.iter_rows()}
