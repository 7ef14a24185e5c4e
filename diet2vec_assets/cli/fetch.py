import argparse
import os
import shlex
from pathlib import Path

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import command, show
from diet2vec_assets.sources.download import CDC


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("survey", choices=["nhanes"])
    parser.add_argument("cycles", nargs="+", metavar="CYCLE", help="such as 2017-2018")
    parser.add_argument("--out", metavar="DIR", help="default: nhanes/ in the home")
    parser.add_argument(
        "--base-url",
        metavar="URL",
        default=os.environ.get("DIET2VEC_NHANES_URL"),
        help="a mirror of CDC's site (default: $DIET2VEC_NHANES_URL, or CDC's own)",
    )


def main(options: argparse.Namespace) -> None:
    root = Path(options.out or Path(options.home, "nhanes")).expanduser()
    folders = [root / cycle for cycle in options.cycles]
    files = [
        path
        for cycle, folder in zip(options.cycles, folders, strict=True)
        for path in diet2vec.fetch_nhanes(cycle, folder, options.base_url or CDC)
    ]
    run = command(f"run {shlex.join(map(str, folders))}", options.home)
    terms = "NHANES is CDC's, for statistical use only: identify nobody."
    show(options, {"folders": folders, "files": files}, terms, f"\nNext:\n  {run}")
