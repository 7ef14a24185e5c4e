"""What other assets, where they are built, add to a word's panel in the atlas."""

from collections import defaultdict
from collections.abc import Mapping

from diet2vec_assets.report.evidence import diet_words
from diet2vec_assets.report.pages import amount, percent
from diet2vec_assets.store.builds import Build


def word_notes(builds: Mapping[str, Build], level: str) -> dict[int, list[str]]:
    notes = defaultdict(list)
    for word in diet_words(builds).iter_rows(named=True) if level == "diet" else ():
        if word.get("jaccard") is not None:
            notes[word["word"]].append(f"{word['verdict']}: Jaccard {word['jaccard']:.2f}")
        if word.get("ci_low") is not None:
            share, low, high = (
                percent(word[name], 1) for name in ("prevalence", "ci_low", "ci_high")
            )
            notes[word["word"]].append(f"prevalence {share} ({low} to {high})")
    table = f"{level}_word_healthiness"
    for build in (build for build in builds.values() if table in build.shards):
        for word in build.read(table).iter_rows(named=True):
            for score, label in (
                ("perceived", "predicted perceived healthiness"),
                ("nutrient_score", "nutrient score"),
            ):
                if word[score] is not None:
                    notes[word["word"]].append(f"{label} {amount(word[score])}")
    return notes
