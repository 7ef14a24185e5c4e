"""Results in words."""

from collections.abc import Sequence

from diet2vec_assets.store.builds import Facts


class Finding(Facts):
    """What one test of the diet words found."""

    verdict: str  # in a few words
    finding: str  # in a few sentences
    method: str = ""  # its part of the methods paragraph


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
