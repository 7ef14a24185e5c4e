"""A crowd's table lists one food many times over, under brands and misspellings."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from diet2vec_assets.foods.terms import is_typo
from diet2vec_assets.hierarchy.arrays import Floats, membership

MOST_FOODS_OF_A_TYPO = 3
TIMES_COMMONER = 4  # than its misspelling
MOST_SPELLINGS = 2000
LEAST_FOODS_OF_A_BRAND = 10
BRAND_CLUMPING = 0.03  # the chance that two of its foods share a word
BRAND_SPREAD = 0.7  # its foods vary in nutrients by this share of how much all foods do
# These are as widely spread as a brand, but they do change a food.
QUALIFIERS = (
    "light lite diet low lower lowfat nonfat reduced less free no not without with added high fat "
    "sugar salt sodium calory sweetened unsweetened salted unsalted raw cooked fried baked dried "
    "dry canned frozen whole white sauce"
)


def with_originals(foods: pl.DataFrame, nutrients: Floats) -> pl.DataFrame:
    """With the row of the `original` that each food is a copy of, or its own.

    The most eaten foods come first. Each `head` is put in its plain spelling, without brands.
    """
    uses = foods.select("word", "people", term=pl.col("terms").str.split(" ").list.unique())
    uses = uses.with_row_index("row").explode("term", empty_as_null=False)
    plain = _corrections(uses)
    brands = _brands(uses.with_columns(pl.col("term").replace(plain)), np.nan_to_num(nutrients))

    def cleaned(column: str) -> pl.Expr:
        terms = pl.col(column).str.split(" ").list.eval(pl.element().replace(plain))
        kept = terms.list.eval(pl.element().filter(~pl.element().is_in(brands)))
        return pl.when(kept.list.len() > 0).then(kept).otherwise(terms)

    key = cleaned("terms").list.sort().list.join(" ")
    # Terms leave out numbers, and "Pizza 12" is not "Pizza 16".
    numbers = pl.col("food_name").str.replace_all(r"(?i)\b1 serving|\D", "")
    return (
        foods.with_row_index("original")
        .with_columns(key=key + numbers, head=cleaned("head").list.join(" "))
        .with_columns(pl.col("original").min().over("key"))
        .drop("key")
    )


def _corrections(uses: pl.DataFrame) -> dict[str, str]:
    terms = uses.group_by("term").agg(pl.len(), count=(pl.col("people") + 1).sum())
    counts = dict(terms.sort("count", "term", descending=True).select("term", "count").rows())
    rare = terms.filter(pl.col("len") <= MOST_FOODS_OF_A_TYPO)["term"].to_list()
    common = [term for term, count in counts.items() if count >= TIMES_COMMONER][:MOST_SPELLINGS]
    edits = process.cdist(rare, common, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8)
    # Of a typo's several meanings the commonest comes last, and so is kept.
    pairs = ((rare[i], common[j]) for i, j in np.argwhere(edits <= 1)[::-1])
    return {
        typo: term
        for typo, term in pairs
        if counts[term] >= TIMES_COMMONER * counts[typo] and is_typo(typo, term)
    }


def _brands(uses: pl.DataFrame, nutrients: Floats) -> list[str]:
    """The terms that say nothing of a food's word or nutrients."""
    foods = pl.len().over("term")
    share_a_word = (pl.len().over("term", "word") - 1).mean().over("term") / (foods - 1)
    scattered = share_a_word < BRAND_CLUMPING + 2 / uses["word"].n_unique()
    uses = uses.filter(foods >= LEAST_FOODS_OF_A_BRAND, scattered).sort("term", "row")
    terms, values = uses["term"].unique(maintain_order=True), nutrients[uses["row"].to_numpy()]
    members = membership(uses["term"].rle_id().to_numpy(), len(terms))
    sizes = members.sum(axis=1)[:, None]
    spread = (members @ values**2 / sizes - (members @ values / sizes) ** 2).sum(axis=1)
    wide = terms.filter(spread > BRAND_SPREAD * nutrients.var(axis=0).sum())
    return [term for term in wide if term not in QUALIFIERS.split()]
