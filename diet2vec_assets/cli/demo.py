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
    from diet2vec_assets.sources.demo.generate import FILES

    if options.people < 1 or options.seed < 0:
        raise Refusal("The demo needs at least one person, and a seed of 0 or more.")
    # Beside other tables, the simulated people would be read as part of the same diary.
    if any(path.name not in FILES for path in options.folder.expanduser().glob("[!.]*")):
        raise Refusal("This folder is not empty.", str(options.folder))
    files = write_demo(options.folder, people=options.people, seed=options.seed)
    if options.json:
        print_json(files)
    else:
        print(f"Wrote simulated diaries in the plain layout to {options.folder}.")
