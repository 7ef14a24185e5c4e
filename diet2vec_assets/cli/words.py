import argparse
from typing import TYPE_CHECKING

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import print_json, print_table
from diet2vec_assets.layout import LEVELS, RATIOS

if TYPE_CHECKING:
    import polars as pl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=LEVELS)


def listing(words: "pl.DataFrame", level: str) -> "pl.DataFrame":
    """The few columns that fit a terminal."""
    import polars as pl

    shares = [
        (100 * pl.col(ratio)).round().cast(pl.Int32).alias(ratio.replace("_ratio", " %"))
        for ratio in RATIOS
    ]
    details = {
        "food": [pl.col("top_foods").list.head(2).alias("such as")],
        "meal": [pl.col("slot"), pl.col("calories").round().cast(pl.Int32).alias("kcal")],
        "diet": shares,
    }
    return words.select("word", "name", "size", *details[level])


def main(options: argparse.Namespace) -> None:
    words = diet2vec.words(options.level, home=options.home)
    if options.json:
        print_json(words.to_dicts())
    else:
        print_table(listing(words, options.level).to_dicts())
