import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", help="write a printable page about this person instead")
    usual = "atlas.html in the home, or diet-USER.html here"
    parser.add_argument("--out", metavar="FILE", help=f"where to write it (default: {usual})")


def main(options: argparse.Namespace) -> None:
    if options.user is None:
        page, file = "the atlas", diet2vec.write_atlas(options.home, out=options.out)
    else:
        page = "their page"
        file = diet2vec.write_person_page(options.user, options.home, out=options.out)
    show(options, {"file": file}, f"Open {page} in a browser: {file}")
