import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assets", nargs="+", metavar="ASSETS", help="such as evidence, or atlas")


def main(options: argparse.Namespace) -> None:
    dropped = diet2vec.drop(options.assets, home=options.home)
    text = f"Dropped: {', '.join(dropped)}." if dropped else "None of these was built."
    show(options, {"dropped": dropped}, text)
