import argparse

from diet2vec_assets.cli.output import print_json, printable
from diet2vec_assets.layout import LEVELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=LEVELS)
    parser.add_argument("word", type=int, help="the word's id")
    parser.add_argument("name", help='the new name; "" brings back the automatic one')


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.pipeline.run import name_word

    name_word(options.home, options.level, options.word, options.name)
    if options.json:
        print_json({"level": options.level, "word": options.word, "name": options.name})
    else:
        name = printable(options.name) or "named automatically"
        print(f"{options.level.capitalize()} word {options.word} is now: {name}")
