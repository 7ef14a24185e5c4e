import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import show
from diet2vec_assets.layout import LEVELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=LEVELS)
    parser.add_argument("word", type=int, help="the word's id")
    parser.add_argument("name", help='the new name; "" brings back the automatic one')


def main(options: argparse.Namespace) -> None:
    diet2vec.name_word(options.level, options.word, options.name, home=options.home)
    result = {"level": options.level, "word": options.word, "name": options.name}
    name = options.name or "named automatically"
    show(options, result, f"{options.level.capitalize()} word {options.word} is now: {name}")
