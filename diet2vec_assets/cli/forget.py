import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import command, print_json, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", help="the person's user_id")


def main(options: argparse.Namespace) -> None:
    removal = diet2vec.forget(options.user, home=options.home)
    untouched = [
        *(f"the source files in {path}" for path in removal.sources),
        f"the trained models, until `{command('run --retrain', options.home)}`",
        "exports, charts and pages that you wrote earlier",
    ]
    if options.json:
        print_json({"removed": removal.rows, "not_touched": untouched, "unbuilt": removal.unbuilt})
        return
    counts = ", ".join(f"{rows:,} of {table}" for table, rows in removal.rows.items())
    print(
        f"Removed these rows, and all that was made from them: {counts}."
        if counts
        else "No stored row has that id. Check its spelling: 007 is not 7."
    )
    if removal.unbuilt:
        print(f"Too little is left to build {', '.join(removal.unbuilt)}. `run` says why.")
    print("Later loads will leave this id out.\n\nNot touched:")
    for item in untouched:
        print(f"  {printable(item)}")
