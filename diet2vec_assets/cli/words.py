import argparse
from typing import TYPE_CHECKING

from diet2vec_assets.cli.output import print_json, print_table
from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import LEVELS, RATIOS

if TYPE_CHECKING:
    import polars as pl

    from diet2vec_assets.store.builds import Build


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=LEVELS)


def _profiles(build: "Build", level: str) -> "pl.DataFrame":
    profiles = build.read(f"{level}_word_profiles")
    use = "entries" if level == "food" else "size"
    return profiles.sort(use, "size", descending=True, maintain_order=True).drop("_short")


def listing(build: "Build", level: str) -> "pl.DataFrame":
    """A level's words from the commonest on, in the few columns that fit a terminal."""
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
    return _profiles(build, level).select("word", "name", "size", *details[level])


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.pipeline.session import ensure
    from diet2vec_assets.store.home import Home

    name = f"{options.level}_words"
    build = ensure(Home(options.home), name)[name]
    if build.report.skipped:
        raise Refusal(f"There are no {options.level} words. {build.report.skipped}")
    if options.json:
        print_json(_profiles(build, options.level).to_dicts())
    else:
        print_table(listing(build, options.level).to_dicts())
