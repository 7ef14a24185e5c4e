import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.run import add_scheduler, print_outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="FROM", help="such as 2024-01, or undated")
    parser.add_argument("last", metavar="TO", help="the last month, included")
    add_scheduler(parser)


def main(options: argparse.Namespace) -> None:
    months = (options.first, options.last)
    outcome = diet2vec.run(options.home, months=months, scheduler=options.scheduler)
    print_outcome(outcome, options, show_words=False)
