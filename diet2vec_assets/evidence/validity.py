"""The assets that test the diet words on their own vectors: stability, and the number of words."""

from functools import partial

import numpy as np
import polars as pl

from diet2vec_assets.diary import people
from diet2vec_assets.diary.words import renaming
from diet2vec_assets.evidence import stability, structure
from diet2vec_assets.evidence.prose import Finding
from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.hierarchy.clustering import sample_size
from diet2vec_assets.stages.asset import Report, Step, asset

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
    revision=2,
    shows_names=True,
    relabel=renaming(diet_stability="diet"),
)
def diet_stability(step: Step) -> Report:
    """One row a diet word, with its mean bootstrap Jaccard."""
    settings, vocabulary = step.settings, people.vocabulary(step.inputs)
    _, points = people.sample(step.inputs, sample_size(len(vocabulary)), settings.seed)
    if len(points) < LEAST_PEOPLE or len(vocabulary) < 2:
        return Report(skipped=TOO_FEW if len(points) < LEAST_PEOPLE else ONE_WORD)
    labels, _ = vocabulary.assign(points)
    seeds = stability.resample_seeds(settings.bootstraps, settings.seed)
    jaccards = np.array(step.each(partial(_resample, points, labels, len(vocabulary)), seeds))
    figures = stability.summarise(jaccards).with_columns(
        word=pl.Series(vocabulary.ids, dtype=pl.Int32),
        borderline=pl.Series(structure.borderline(points, vocabulary.centroids)).fill_nan(None),
    )
    profiles = step["diet_words"].read("diet_word_profiles", columns=["word", "name", "size"])
    table = profiles.join(figures, on="word").sort("word")
    step.draft.write("diet_stability", table)
    verdicts = {
        name: len(table.filter(verdict=name)) for name in ("stable", "doubtful", "unstable")
    }
    mean = float(np.nanmean(table["jaccard"].to_numpy()))
    verdict = f"{verdicts['stable']} of {len(table)} stable"
    finding = (
        f"Of {len(table)} diet words, {verdicts['stable']} are stable (mean Jaccard "
        f"{stability.STABLE} or more), {verdicts['doubtful']} doubtful and {verdicts['unstable']} "
        f"not to be trusted (under {stability.DOUBTFUL}). The mean is {mean:.2f}."
    )
    method = (
        f"Stability is the mean Jaccard similarity over {len(seeds):,} bootstrap resamples of "
        f"{len(points):,} people (Hennig 2007), in which all vectors and the food and meal words "
        "were held fixed and only the clustering of people was repeated "
        f"({verdict}, at {stability.STABLE} or more)."
    )
    step.draft.set_facts(Finding(verdict=verdict, finding=finding, method=method))
    return Report({**verdicts, "mean_jaccard": mean}, table.drop("name").head(20).to_dicts())


def _resample(points: Floats, labels: Ints, words: int, step: Step, seed: int) -> Floats:
    return stability.found_again(points, labels, words, seed, stability.recluster)


@asset("evidence", inputs=("diet_vectors", "diet_centroids"), settings=("seed",), revision=3)
def diet_word_counts(step: Step) -> Report:
    """One row a number of diet words, beside the same figures for data without clusters."""
    current = len(people.vocabulary(step.inputs))
    most = max(PEOPLE_TO_TRY, PEOPLE_PER_WORD_TO_TRY * current)
    _, points = people.sample(step.inputs, most, step.settings.seed)
    # People who eat the same in other amounts differ only by rounding.
    counts = structure.candidates(len(np.unique(points.round(DECIMALS), axis=0)), current)
    if not counts:
        return Report(skipped=TOO_FEW)
    table = structure.word_count_table(points, counts, step.settings.seed)
    table = table.with_columns(current=pl.col("words") == current)
    step.draft.write("diet_word_counts", table)
    step.draft.set_facts(_structure_found(table, current, len(points)))
    separated = int(table["separated"].sum())
    return Report({"numbers_tried": len(table), "separated": separated}, table.to_dicts())


def _structure_found(table: pl.DataFrame, current: int, sampled: int) -> Finding:
    counts, best = table["words"], next(table.filter("suggested").iter_rows(named=True), None)
    tried = f"{counts[0]} to {counts[-1]} words" if len(counts) > 1 else f"{counts[0]} words"
    method = (
        f"Cluster structure was tested in {sampled:,} people by comparing the share of people near "
        f"a cluster boundary with that in {structure.REFERENCES} normal reference samples of the "
        f"same covariance, over a range of k; it was {'found' if best else 'not found'}."
    )
    if best:
        finding = (
            f"People form clusters. Of {tried}, {best['words']} fit best (this run has {current}): "
            f"{best['borderline']:.0%} of a word's members lie near its boundary, against "
            f"{best['reference_borderline']:.0%} without clusters, and the silhouette is "
            f"{best['silhouette']:.2f} against {best['reference_silhouette']:.2f}."
        )
        return Finding(verdict="clusters", finding=finding, method=method)
    finding = (
        f"No cluster structure was found. With {tried}, the gaps between words are never clearly "
        "emptier than in one cloud of people without clusters. If there are kinds of eater, they "
        "overlap too much to tell. Read the diet words as a way to divide a continuum."
    )
    if sampled < FEW_PEOPLE:
        finding += f" With only {sampled} people, even sharp clusters may be missed."
    return Finding(verdict="no cluster structure", finding=finding, method=method)
