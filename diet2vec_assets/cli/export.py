import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import show
from diet2vec_assets.store.export import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="made if it is not there")
    parser.add_argument(
        "--format", choices=FORMATS, default="parquet", help="dta is Stata (default: %(default)s)"
    )
    parser.add_argument(
        "--vectors", action="store_true", help="write the vectors too, as tables and for word2vec"
    )


def main(options: argparse.Namespace) -> None:
    files = diet2vec.export(
        options.folder, options.format, vectors=options.vectors, home=options.home
    )
    show(options, files, *files)
