import argparse

from diet2vec_assets.cli.output import print_json, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", help="write a printable page about this person instead")
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="where to write it (default: atlas.html in the home, or diet-USER.html here)",
    )


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.report.api import write_atlas, write_person_page

    if options.user is None:
        page, file = "the atlas", write_atlas(options.home, out=options.out)
    else:
        page, file = "their page", write_person_page(options.user, options.home, out=options.out)
    if options.json:
        print_json({"file": file})
    else:
        print(printable(f"Open {page} in a browser: {file}"))
