import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument("--people", type=int, default=600, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")


def main(options: argparse.Namespace) -> None:
    files = diet2vec.write_demo(options.folder, people=options.people, seed=options.seed)
    show(options, files, f"Wrote simulated diaries in the plain layout to {options.folder}.")
