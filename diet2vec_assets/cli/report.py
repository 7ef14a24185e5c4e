import argparse

from diet2vec_assets.cli.output import print_json, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="default: atlas.html in the home")


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.report.api import write_atlas

    file = write_atlas(options.out, home=options.home)
    if options.json:
        print_json({"file": file})
    else:
        print(printable(f"Open the atlas in a browser: {file}"))
