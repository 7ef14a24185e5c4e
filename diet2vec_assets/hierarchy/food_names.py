"""Name a food word by the 1- and 2-grams that cover its most eaten members."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from diet2vec_assets.hierarchy.naming import TOP, tf_idf
from diet2vec_assets.hierarchy.terms import TERM, stems

MEMBERS = 40  # that speak for a word
CANDIDATES = 14
# Words of code lists and labels that say nothing about which food it is.
FILLER = frozenset(
    [
        "a",
        "an",
        "and",
        "as",
        "at",
        "by",
        "for",
        "from",
        "in",
        "into",
        "of",
        "on",
        "or",
        "other",
        "than",
        "the",
        "to",
        "w",
        "with",
        "without",
        "wo",
        "ns",
        "nfs",
        "not",
        "no",
        "further",
        "specified",
        "type",
        "kind",
        "form",
        "include",
        "includes",
        "including",
        "excluding",
        "except",
        "made",
        "prepared",
        "added",
        "eaten",
        "cooking",
        "method",
        "only",
        "all",
        "any",
        "ready",
        "eat",
        "rte",
        "purchased",
        "based",
        "regular",
        "plain",
        "fresh",
        "raw",
        "cooked",
        "fluid",
        "commercial",
        "recipe",
        "home",
        "style",
        "brand",
        "original",
        "g",
        "gram",
        "grams",
        "oz",
        "ml",
        "lb",
        "cup",
        "cups",
        "tbsp",
        "tsp",
        "serving",
        "servings",
        "piece",
        "pieces",
        "pack",
        "large",
        "medium",
        "small",
        "generic",
        "homemade",
    ]
)
# What follows these is what a food comes with, lacks or is made from.
ASIDE = r"\(.*?\)|\b(?:ns as to|not|no|without|excluding|except)\b[^,]*"
HEAD_END = r",|\b(?:with|w/|on|in|made|from)\b"
PHRASE_SHARE = 0.7
ENOUGH_COVER = 0.6
LEAST_COVER = 0.15


@dataclass(frozen=True)
class Gram:
    text: str
    members: frozenset[int]
    head: float  # the share of its uses that are in the head of a name

    def overlaps(self, other: "Gram") -> bool:
        return not {*self.text.split()}.isdisjoint(other.text.split())


def grams(members: pl.DataFrame) -> pl.DataFrame:
    """The best grams of each `_centroid`, from its members' `food_name` and `weight`."""
    members = members.with_row_index("member").with_columns(
        pl.col("weight") / pl.col("weight").sum().over("_centroid")
    )
    # "Brand - Food" is how crowd-sourced tables write a name.
    name = pl.col("food_name").str.to_lowercase().str.replace(r"^[^,]+? - (.*\p{L})", "$1")
    name = name.str.replace_all(ASIDE, ",").str.replace_all(HEAD_END, ",")
    terms = (
        members.select("member", text=name.str.extract_all(f"{TERM}|[,;/&]"))
        .explode("text", empty_as_null=False, keep_nulls=False)
        .with_columns(commas=(pl.col("text") == ",").cum_sum())
    )
    first = pl.col("member").ne_missing(pl.col("member").shift())
    at_start = pl.when(first).then(pl.col("commas") - (pl.col("text") == ",")).forward_fill()
    is_term = ~pl.col("text").is_in(FILLER) & (pl.col("text").str.len_bytes() > 1)
    terms = terms.select(
        "member",
        text=pl.when(is_term).then("text"),
        key=pl.when(is_term).then(stems(terms["text"])),
        head=pl.col("commas") == at_start,
    )
    pairs = terms.with_columns(
        pl.col("text", "key") + " " + pl.col("text", "key").shift(-1)
    ).filter(pl.col("member") == pl.col("member").shift(-1))
    uses = pl.concat([terms, pairs]).drop_nulls("key")
    uses = uses.filter(pl.struct("member", "key").is_first_distinct())
    uses = uses.hstack(members.select("_centroid", "weight")[uses["member"]])
    spelling = (
        uses.group_by("key", "text")
        .len()
        .sort("len", "text")
        .unique("key", keep="last")
        .drop("len")
    )
    words = max(members["_centroid"].n_unique(), 1)
    share = pl.col("share")
    score = tf_idf(share, share.sum().over("key") / words) * (0.4 + pl.col("head"))
    return (
        uses.with_columns(in_head=pl.col("weight") * pl.col("head"))
        .group_by("_centroid", "key")
        .agg("member", share=pl.col("weight").sum(), head=pl.col("in_head").sum())
        .with_columns(share.round(9), head=(pl.col("head") / share).round(9))
        .with_columns(score=score.round(6))
        .sort("score", "key", descending=[True, False])
        .group_by("_centroid")
        .head(CANDIDATES)
        .join(spelling, on="key", maintain_order="left")
    )


def describe(members: pl.DataFrame, words: int) -> tuple[list[list[str]], list[list[str]]]:
    """For each word, its choices of name from the shortest on, and its top terms."""
    weights = members["weight"].to_list()
    found: list[list[Gram]] = [[] for _ in range(words)]
    for word, text, rows, head in (
        grams(members).select("_centroid", "text", "member", "head").rows()
    ):
        found[word].append(Gram(text, frozenset(rows), head))
    totals = dict(members.group_by("_centroid").agg(pl.col("weight").sum()).rows())
    choices = [
        _choices(candidates, weights, totals[word]) if candidates else []
        for word, candidates in enumerate(found)
    ]
    return choices, [[gram.text for gram in candidates[:TOP]] for candidates in found]


def _choices(candidates: list[Gram], weights: Sequence[float], total: float) -> list[str]:
    def cover(members: frozenset[int]) -> float:
        return sum(weights[member] for member in members) / total

    def as_phrase(gram: Gram) -> Gram:
        """ "orange juice" for "orange", where that is what most of its members say."""
        phrases = (
            other
            for other in candidates
            if gram.text in other.text.split() and other != gram
            if cover(other.members) >= PHRASE_SHARE * cover(gram.members)
        )
        return next(phrases, gram)

    heads = [gram for gram in candidates if gram.head >= 0.5] or candidates
    widest = max(cover(gram.members) for gram in heads)
    chosen = [as_phrase(next(gram for gram in heads if cover(gram.members) >= 0.7 * widest))]
    covered = chosen[0].members
    while cover(covered) < ENOUGH_COVER and len(chosen) < 3:
        best = max(heads, key=lambda gram: round(cover(gram.members - covered), 6))
        if cover(best.members - covered) < LEAST_COVER:
            break
        chosen.append(as_phrase(best))
        covered |= best.members
    name = " / ".join(dict.fromkeys(gram.text for gram in chosen))
    details: list[Gram] = []
    for gram in map(as_phrase, candidates):
        new = not any(gram.overlaps(other) for other in chosen + details)
        if new and cover(gram.members & covered) >= LEAST_COVER:
            details.append(gram)
    typical = [gram for gram in details if cover(gram.members & covered) >= ENOUGH_COVER]
    longer = [f"{name}, {gram.text}" for gram in [*typical, *details]]
    return [chosen[0].text, *longer[: len(typical[:1])], name, *longer]
