import argparse
from pathlib import Path

from diet2vec_assets.cli.output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it is not there")
    parser.add_argument(
        "--format",
        choices=("parquet", "csv", "dta", "duckdb"),
        default="parquet",
        help="dta is Stata (default: %(default)s)",
    )
    parser.add_argument(
        "--vectors", action="store_true", help="write the vectors too, as tables and for word2vec"
    )


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.store.export import export
    from diet2vec_assets.store.home import Home

    files = export(Home(options.home), options.folder, options.format, vectors=options.vectors)
    if options.json:
        print_json(files)
    else:
        print(*files, sep="\n")
