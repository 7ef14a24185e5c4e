import argparse
from collections.abc import Iterable

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import print_json, print_table
from diet2vec_assets.layout import LEVELS, RATIOS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=LEVELS)


def percents(ratios: Iterable[str]) -> list[pl.Expr]:
    names = {ratio: ratio.replace("_ratio", " %") for ratio in ratios}
    return [(100 * pl.col(old)).round().cast(pl.Int32).alias(new) for old, new in names.items()]


def listing(words: pl.DataFrame, level: str) -> pl.DataFrame:
    """The few columns that fit a terminal."""
    details = {
        "food": [pl.col("top_foods").list.head(2).alias("such as")],
        "meal": [pl.col("slot"), pl.col("calories").round().cast(pl.Int32).alias("kcal")],
        "diet": percents(RATIOS),
    }
    return words.select("word", "name", "size", *details[level])


def main(options: argparse.Namespace) -> None:
    words = diet2vec.words(options.level, home=options.home)
    if options.json:
        print_json(words.to_dicts())
    else:
        print_table(listing(words, options.level).to_dicts())
