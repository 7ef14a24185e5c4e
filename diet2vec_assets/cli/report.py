import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import print_json, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", help="write a printable page about this person instead")
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="where to write it (default: atlas.html in the home, or diet-USER.html here)",
    )


def main(options: argparse.Namespace) -> None:
    if options.user is None:
        page, file = "the atlas", diet2vec.write_atlas(options.home, out=options.out)
    else:
        page = "their page"
        file = diet2vec.write_person_page(options.user, options.home, out=options.out)
    if options.json:
        print_json({"file": file})
    else:
        print(printable(f"Open {page} in a browser: {file}"))
