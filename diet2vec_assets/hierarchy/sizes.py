"""How many words a level gets."""

import numpy as np

from diet2vec_assets.errors import Refusal

# Items -> words. The last pair of each level is the paper's; between pairs, a power law.
ANCHORS = {
    "food": {1: 1, 10: 7, 200: 70, 5000: 400, 4_500_000: 5000},
    "meal": {1: 1, 10: 4, 300: 17, 150_000: 100, 24_000_000: 1000},
    "diet": {1: 1, 20: 3, 500: 12, 55_000: 100},
}
ITEMS = {"food": "foods", "meal": "meals", "diet": "people"}


def word_count(level: str, items: int, asked: int | None) -> int:
    if asked is None:
        known_items, known_words = np.log(list(ANCHORS[level].items())).T
        words = np.exp(np.interp(np.log(items), known_items, known_words))
        return round(float(f"{words:.2g}"))
    if asked > items:
        raise Refusal(
            f"There are more {level} words ({asked:,}) than {ITEMS[level]} ({items:,}). "
            "Ask for fewer words, or let the data decide with `--words auto auto auto`."
        )
    return asked
