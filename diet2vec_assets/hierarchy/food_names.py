"""Name a food word after what its most eaten members are.

In "Whole wheat bread, toasted" the head is "whole wheat bread" and its noun is "bread". A name
is the few nouns that cover a word's members, each with as much of its head as most of them
share, and then a detail from the word's top 1- and 2-grams.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from diet2vec_assets.foods.terms import BRAND, TERM, stems
from diet2vec_assets.hierarchy.naming import TOP, tf_idf

MEMBERS = 40  # that speak for a word
LONGEST_PHRASE = 3
# Words of code lists and labels that say nothing about which food it is.
FILLER = (
    r"^(?:.|an|and|as|at|by|de|for|from|in|into|of|on|or|other|than|the|to|with|wo|ns|nfs|further"
    r"|specified|type|kind|form|includes?|including|made|prepared|cooking|method|only|all|any"
    r"|ready|eat|rte|purchased|based?|like|mostly|regular|plain|fresh|raw|cooked|fluid|commercial"
    r"|recipe|home|homemade|store|bought|style|brand|generic|original|grams?|oz|ml|lb|cups?|tbsp"
    r"|tsp|servings?|pieces?|slices?|pack|large|medium|small)$"
)
# What a food lacks, or how it was coded.
ASIDE = (
    r"\(.*?\)|,[^,]*\b(?:eaten|added)\b[^,]*|\b(?:ns as to|not|no|without|excluding|except)\b[^,]*"
)
HEAD_END = r"[,;]|\b(?:with|w/|on|in|made|from)\b"
SHARED = 0.55  # of a noun's members have a phrase or detail that goes into the name
ENOUGH_COVER = 0.6
LEAST_COVER = 0.15


@dataclass(frozen=True)
class Gram:
    stems: tuple[str, ...]
    text: str
    members: frozenset[int]


def _terms(names: pl.Series) -> pl.DataFrame:
    """One row a term or mark: its `member`, `text`, `key` and whether it is in the `head`."""
    name = pl.col("name").str.to_lowercase().str.replace(BRAND, "$1").str.replace_all(ASIDE, "")
    name = name.str.replace_all(HEAD_END, ",").str.strip_chars(", ")
    terms = (
        names.to_frame("name")
        .select(text=name.str.extract_all(f"{TERM}|,"))
        .with_row_index("member")
        .explode("text", empty_as_null=False, keep_nulls=False)
    )
    commas = (pl.col("text") == ",").cum_sum()
    first = pl.col("member").ne_missing(pl.col("member").shift())
    before = pl.when(first).then(commas - (pl.col("text") == ",")).forward_fill()
    return terms.with_columns(
        key=stems(terms["text"]), head=commas == before, named=~pl.col("text").str.contains(FILLER)
    )


def _grams(terms: pl.DataFrame, length: int, last: pl.Expr) -> pl.DataFrame:
    """Runs of terms that end where `last` holds. They have no comma, and no filler at an end."""
    back = range(length - 1, -1, -1)
    whole = (pl.col("member") == pl.col("member").shift(back[0])) & pl.all_horizontal(
        pl.col("text").shift(step) != "," for step in back
    )
    ends = terms.select(whole & last & pl.col("named") & pl.col("named").shift(back[0]))
    rows = ends.to_series().arg_true()
    joined = {
        column: pl.concat_str([terms[column][rows - step] for step in back], separator=" ")
        for column in ("key", "text")
    }
    return terms[rows].select("member", **joined)


def _by_word(uses: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """One row for each word's gram: its members, and the share of the word that they are."""
    uses = uses.filter(pl.struct("member", "key").is_first_distinct())
    return (
        uses.hstack(members.select("_centroid", "weight")[uses["member"]])
        .group_by("_centroid", "key")
        # Members are in order of use, so the spelling is that of the most eaten.
        .agg("member", pl.col("text").first(), share=pl.col("weight").sum().round(9))
    )


def _collect(grams: pl.DataFrame, order: pl.Expr, words: int, most: int) -> list[list[Gram]]:
    found: list[list[Gram]] = [[] for _ in range(words)]
    best = grams.sort(-order, "key").group_by("_centroid").head(most)
    for word, key, text, rows in best.select("_centroid", "key", "text", "member").rows():
        found[word].append(Gram(tuple(key.split()), text, frozenset(rows)))
    return found


def describe(members: pl.DataFrame, words: int) -> tuple[list[list[str]], list[list[str]]]:
    """For each word, a short label followed by its choices of name, and its top terms.

    `members` has `_centroid`, `food_name` and `weight`, from the most eaten on.
    """
    members = members.with_columns(pl.col("weight") / pl.col("weight").sum().over("_centroid"))
    terms, share = _terms(members["food_name"]), pl.col("share")
    in_head = pl.col("head") & pl.col("named")
    following = pl.when(in_head).then("member").shift(-1).backward_fill()
    is_noun = in_head & following.ne_missing(pl.col("member"))
    endings = pl.concat(_grams(terms, n + 1, is_noun) for n in range(LONGEST_PHRASE))
    phrases = _collect(_by_word(endings, members), share, words, 20)
    grams = _by_word(pl.concat(_grams(terms, n, pl.lit(True)) for n in (1, 2)), members)
    overall = share.sum().over("key") / (words + 1)
    top = _collect(grams, tf_idf(share, overall).round(6), words, 2 * TOP)
    weights = members["weight"].to_list()
    choices = [_choices(*found, weights) for found in zip(phrases, top, strict=True)]
    return choices, [[gram.text for gram in found[:TOP]] for found in top]


def _choices(phrases: list[Gram], top: list[Gram], weights: Sequence[float]) -> list[str]:
    def cover(members: frozenset[int]) -> float:
        return round(sum(weights[member] for member in sorted(members)), 6)

    def extensions(noun: Gram, least: float) -> list[Gram]:
        """Longer phrases with this noun that enough of its members have, the commonest first."""
        longer = (p for p in phrases if len(p.stems) > 1 and p.stems[-1] == noun.stems[-1])
        return [p for p in longer if cover(p.members) >= least * cover(noun.members)]

    nouns = [phrase for phrase in phrases if len(phrase.stems) == 1] or top
    if not nouns:
        return []
    chosen, covered = [nouns[0]], nouns[0].members
    while cover(covered) < ENOUGH_COVER and len(chosen) < 3:
        best = max(nouns, key=lambda noun: cover(noun.members - covered))
        if cover(best.members - covered) < LEAST_COVER:
            break
        chosen.append(best)
        covered |= best.members
    parts = [max([noun, *extensions(noun, SHARED)], key=lambda p: len(p.stems)) for noun in chosen]
    name, said = " / ".join(part.text for part in parts), {s for p in parts for s in p.stems}
    details: list[Gram] = []
    for gram in top:
        pairs = (g for g in top if len(g.stems) == 2 and gram.stems[0] in g.stems)
        gram = next((g for g in pairs if cover(g.members) >= 0.9 * cover(gram.members)), gram)
        if said.isdisjoint(gram.stems) and cover(gram.members & covered) >= LEAST_COVER:
            details.append(gram)
            said.update(gram.stems)
    typical = [gram for gram in details if cover(gram.members & covered) >= ENOUGH_COVER][:1]
    specific = [
        " / ".join([phrase.text, *(part.text for part in parts[1:])])
        for phrase in extensions(chosen[0], LEAST_COVER)
        if len(phrase.stems) > len(parts[0].stems)
    ]
    # "White potato" alone would hide that these are french fries.
    telling = "".join(f" ({gram.text})" for gram in typical if re.search(r" |\ws$", gram.text))
    return [
        parts[0].text + telling,
        *(f"{name}, {gram.text}" for gram in typical),
        name,
        *specific,
        *(f"{name}, {gram.text}" for gram in details),
    ]
