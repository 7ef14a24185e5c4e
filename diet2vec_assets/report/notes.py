"""What other assets, where they are built, add to a word's panel in the atlas."""

from collections import defaultdict

from diet2vec_assets.report.evidence import diet_words
from diet2vec_assets.report.pages import amount, percent
from diet2vec_assets.store.builds import Builds

SCORES = {"perceived": "predicted perceived healthiness", "nutrient_score": "nutrient score"}


def word_notes(builds: Builds, level: str) -> dict[int, list[str]]:
    notes = defaultdict(list)
    for word in diet_words(builds).iter_rows(named=True) if level == "diet" else ():
        if word.get("jaccard") is not None:
            notes[word["word"]].append(f"{word['verdict']}: Jaccard {word['jaccard']:.2f}")
        if word.get("ci_low") is not None:
            share, low, high = (percent(word[n], 1) for n in ("prevalence", "ci_low", "ci_high"))
            notes[word["word"]].append(f"prevalence {share} ({low} to {high})")
    if scored := builds.get("food_healthiness" if level == "food" else "meal_word_healthiness"):
        for word in scored.read(f"{level}_word_healthiness").iter_rows(named=True):
            known = (score for score in SCORES if word[score] is not None)
            notes[word["word"]] += [f"{SCORES[score]} {amount(word[score])}" for score in known]
    return {word: found for word, found in notes.items() if found}
