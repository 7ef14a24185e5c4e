"""What all three levels' names share: class-based TF-IDF, and making each name unique."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats, Sparse
from diet2vec_assets.layout import RATIOS

TOP = 8
PARTS_OF_A_NAME = 3
USUAL_SHARE = 0.3  # of a meal word's meals hold a food that goes into its name
NOTABLE_DEVIATIONS = 0.5
SHARE_WORDS = ("fat", "carb", "protein", "alcohol")


def tf_idf(share: pl.Expr, overall: pl.Expr) -> pl.Expr:
    """High for a member that is common in this word, and negative if it is commoner elsewhere."""
    return share * (share / overall).log()


def top_members(counts: Sparse, totals: Floats) -> pl.DataFrame:
    """For each row of a words-by-members matrix, its top `members` and their `shares`."""
    cells = counts.tocoo()
    overall = counts.sum(axis=0) / totals.sum()
    rows, shares = cells.row.astype(np.int64), cells.data / totals[cells.row]
    top = (
        pl.select(row=rows, members=cells.col, shares=shares, overall=overall[cells.col])
        .sort(-tf_idf(pl.col("shares"), pl.col("overall")).round(6), -pl.col("shares"), "members")
        .group_by("row")
        .agg(pl.col("members").head(TOP), pl.col("shares").head(TOP).round(4))
    )
    rows = pl.DataFrame({"row": np.arange(len(totals))})
    return rows.join(top, on="row", how="left", maintain_order="left").select(
        pl.col("members", "shares").fill_null([])
    )


def unique_names(choices: Sequence[Sequence[str]], priority: Floats) -> list[str]:
    """Each word's first choice that no word of higher priority took, else a numbered one."""
    names, taken = [""] * len(choices), Counter[str]()
    for word in np.argsort(-priority, kind="stable"):
        name = next((name for name in choices[word] if not taken[name]), choices[word][0])
        taken[name] += 1
        names[word] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return names


def _distinct(labels: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(labels))


def meal_name_choices(
    short: Sequence[str], full: Sequence[str], shares: Sequence[float]
) -> list[str]:
    """Names such as "cereal + milk", from a meal word's top food words."""
    if not short:
        return ["no meals"]
    usual = [i for i, share in enumerate(shares) if share >= USUAL_SHARE] or [0, 1][: len(short)]
    order = usual + [i for i in range(len(short)) if i not in usual]
    parts, detailed = _distinct(short[i] for i in order), _distinct(full[i] for i in order)
    count = min(len(_distinct(short[i] for i in usual)), PARTS_OF_A_NAME)
    choices = [parts[:count], detailed[:count], parts[: count + 1], detailed[: count + 1]]
    return [" + ".join(choice) for choice in choices]


def share_label(deviations: Floats) -> str:
    """A phrase for a diet's shares of energy, in standard deviations from everyone's."""
    if np.isnan(deviations).any() or np.abs(deviations).max() < NOTABLE_DEVIATIONS:
        return ""
    most = int(np.abs(deviations).argmax())
    return f"{'higher' if deviations[most] > 0 else 'lower'}-{SHARE_WORDS[most]}"


def diet_name_choices(meals: Sequence[str], label: str) -> list[str]:
    """Names such as "higher-fat: eggs, steak, salad", from a diet word's top meal words."""
    parts = _distinct(meals) or ["no people"]
    prefix = f"{label}: " if label else ""
    return [prefix + ", ".join(parts[:count]) for count in range(PARTS_OF_A_NAME, TOP)]


def share_deviations(words: pl.DataFrame, people: pl.DataFrame) -> Floats:
    everyone = people.select(RATIOS).drop_nulls().to_numpy()
    ratios: Floats = words.select(RATIOS).to_numpy()
    if len(everyone) < 2:
        return np.full_like(ratios, np.nan)
    return np.asarray((ratios - everyone.mean(axis=0)) / np.maximum(everyone.std(axis=0), 0.01))
