"""Tell words from gibberish. A subword encoder would give a vector to either."""

from collections.abc import Container, Sequence
from functools import cache

from diet2vec_assets.errors import needs_extra
from diet2vec_assets.foods.terms import compound_parts, corrections

SHORTEST_WORD = 3
SHORTEST_PART = 4
LETTERS_PER_TYPO = 5  # a shorter word is one typo from too many others: hake, cake
MOST_TYPOS = 2
KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"  # dictionaries list "qwerty", but it is typed at random


@cache
def _dictionary() -> Container[str]:
    with needs_extra("healthiness"):
        from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary


def is_english(word: str) -> bool:
    return len(word) >= SHORTEST_WORD and word not in KEYBOARD and word in _dictionary()


def is_compound(word: str) -> bool:
    """Such as "fishcakes"."""
    return bool(compound_parts(word, is_english, SHORTEST_PART))


def corrected(word: str, spellings: Sequence[str]) -> str | None:
    """The spelling that this word is a typo of. Typos rarely touch the first letter."""
    near = corrections(word, spellings, min(len(word) // LETTERS_PER_TYPO, MOST_TYPOS))
    return next((found for found in near if found[0] == word[0]), None)
