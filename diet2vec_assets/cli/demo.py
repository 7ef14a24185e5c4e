import argparse
from pathlib import Path

from diet2vec_assets.cli.output import print_json
from diet2vec_assets.errors import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--people", type=int, default=600, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.sources.demo import write_demo

    if options.people < 1 or options.seed < 0:
        raise Refusal("The demo needs at least one person, and a seed of 0 or more.")
    if options.folder.exists() and any(options.folder.iterdir()):
        raise Refusal("This folder is not empty.", str(options.folder))
    write_demo(options.folder, people=options.people, seed=options.seed)
    if options.json:
        print_json(sorted(options.folder.iterdir()))
    else:
        print(f"Wrote simulated diaries in the plain layout to {options.folder}.")
