import argparse
import re

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.run import add_scheduler, print_outcome


def _month(text: str) -> str:
    if text == "undated":
        return ""
    if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", text):
        raise argparse.ArgumentTypeError("write a month as 2024-01, or the word undated")
    return text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="FROM", type=_month, help="such as 2024-01, or undated")
    parser.add_argument("last", metavar="TO", type=_month, help="the last month, included")
    add_scheduler(parser)


def main(options: argparse.Namespace) -> None:
    months = (options.first, options.last)
    outcome = diet2vec.run(options.home, months=months, scheduler=options.scheduler)
    print_outcome(outcome, options, show_words=False)
