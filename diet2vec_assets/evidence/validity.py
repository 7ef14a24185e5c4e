"""The assets that test the diet words on their own vectors: stability, and the number of words."""

from functools import partial

import numpy as np
import polars as pl

from diet2vec_assets.diary.words import renaming
from diet2vec_assets.evidence import stability, structure
from diet2vec_assets.evidence.people import diet_points, word_names
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.hierarchy.clustering import sample_size
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.store.builds import Report

LEAST_PEOPLE = 2 * structure.PEOPLE_PER_WORD
TOO_FEW = f"Testing clusters takes at least {LEAST_PEOPLE} people whose diets differ."
ONE_WORD = "There is only one diet word."
FEW_PEOPLE = 100
DECIMALS = 3  # of a diet vector, beyond which k-means cannot tell people apart
PEOPLE_TO_TRY = 3000
PEOPLE_PER_WORD_TO_TRY = 50


@asset(
    "evidence",
    inputs=("diet_vectors", "diet_centroids", "diet_words"),
    settings=("bootstraps", "seed"),
    shows_names=True,
    relabel=renaming(diet_stability="diet"),
)
def diet_stability(step: Step) -> Report:
    """One row a diet word, with its mean bootstrap Jaccard."""
    settings, vocabulary = step.settings, load_vocabulary(step["diet_centroids"])
    _, points = diet_points(step, sample_size(len(vocabulary)))
    if len(points) < LEAST_PEOPLE or len(vocabulary) < 2:
        return Report(skipped=TOO_FEW if len(points) < LEAST_PEOPLE else ONE_WORD)
    labels, _ = vocabulary.assign(points)
    seeds = stability.resample_seeds(settings.bootstraps, settings.seed)
    jaccards = np.array(step.each(partial(_resample, points, labels, len(vocabulary)), seeds))
    figures = stability.summarise(jaccards).with_columns(
        word=pl.Series(vocabulary.ids, dtype=pl.Int32),
        borderline=pl.Series(structure.borderline(points, vocabulary.centroids)).fill_nan(None),
    )
    table = word_names(step, "size").join(figures, on="word").sort("word")
    step.draft.write("diet_stability", table)
    verdicts = {
        verdict: int((table["verdict"] == verdict).sum())
        for verdict in ("stable", "doubtful", "unstable")
    }
    mean = float(np.nanmean(table["jaccard"].to_numpy()))
    step.draft.stored_facts |= {
        "people": len(points),
        "resamples": settings.bootstraps,
        "verdict": f"{verdicts['stable']} of {len(table)} stable",
        "finding": f"Of {len(table)} diet words, {verdicts['stable']} are stable (mean Jaccard "
        f"{stability.STABLE} or more), {verdicts['doubtful']} doubtful and {verdicts['unstable']} "
        f"not to be trusted (under {stability.DOUBTFUL}). The mean is {mean:.2f}.",
    }
    return Report({**verdicts, "mean_jaccard": mean}, table.drop("name").head(20).to_dicts())


def _resample(points: Floats, labels: Ints, words: int, step: Step, seed: int) -> Floats:
    return stability.found_again(points, labels, words, seed, stability.recluster)


@asset("evidence", inputs=("diet_vectors", "diet_centroids"), settings=("seed",), revision=2)
def diet_word_counts(step: Step) -> Report:
    """One row a number of diet words, beside the same figures for data without clusters."""
    current = len(load_vocabulary(step["diet_centroids"]))
    _, points = diet_points(step, max(PEOPLE_TO_TRY, PEOPLE_PER_WORD_TO_TRY * current))
    # People who eat the same in other amounts differ only by rounding.
    counts = structure.candidates(len(np.unique(points.round(DECIMALS), axis=0)), current)
    if not counts:
        return Report(skipped=TOO_FEW)
    table = structure.word_count_table(points, counts, step.settings.seed)
    table = table.with_columns(current=pl.col("words") == current)
    step.draft.write("diet_word_counts", table)
    suggested = table.filter("suggested").to_dicts()
    tried = f"{counts[0]} to {counts[-1]} words" if len(counts) > 1 else f"{counts[0]} words"
    verdict, finding = (
        "no cluster structure",
        f"No cluster structure was found. With {tried}, the gaps between words are never clearly "
        "emptier than in one cloud of people without clusters. If there are kinds of eater, they "
        "overlap too much to tell. Read the diet words as a way to divide a continuum.",
    )
    if len(points) < FEW_PEOPLE:
        finding += f" With only {len(points)} people, even sharp clusters may be missed."
    for best in suggested:
        verdict, finding = (
            "clusters",
            f"People form clusters. Of {tried}, {best['words']} fit best (this run has {current}): "
            f"{best['borderline']:.0%} of a word's members lie near its boundary, against "
            f"{best['reference_borderline']:.0%} without clusters, and the silhouette is "
            f"{best['silhouette']:.2f} against {best['reference_silhouette']:.2f}.",
        )
    step.draft.stored_facts |= {"people": len(points), "verdict": verdict, "finding": finding}
    figures = {"numbers_tried": len(table), "separated": int(table["separated"].sum())}
    return Report({**figures}, table.to_dicts())
