import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assets", nargs="+", metavar="ASSETS", help="such as evidence, or atlas")


def main(options: argparse.Namespace) -> None:
    dropped = diet2vec.drop(options.assets, home=options.home)
    if options.json:
        print_json({"dropped": dropped})
    else:
        print(f"Dropped: {', '.join(dropped)}." if dropped else "None of these was built.")
