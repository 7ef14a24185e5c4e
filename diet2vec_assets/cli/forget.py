import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import command, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", help="the person's user_id")


def main(options: argparse.Namespace) -> None:
    removal = diet2vec.forget(options.user, home=options.home)
    untouched = [
        *(f"the source files in {path}" for path in removal.sources),
        f"the trained models, until `{command('run --retrain', options.home)}`",
        "exports, charts and pages that you wrote earlier",
    ]
    counts = ", ".join(f"{rows:,} of {table}" for table, rows in removal.rows.items())
    lines = [f"Removed these rows, and all that was made from them: {counts}."] if counts else []
    if removal.unbuilt:
        lines.append(f"Too little is left to build {', '.join(removal.unbuilt)}. `run` says why.")
    lines.append("Later loads will leave this id out.\n\nNot touched:")
    result = {"removed": removal.rows, "not_touched": untouched, "unbuilt": removal.unbuilt}
    show(options, result, *lines, *(f"  {item}" for item in untouched))
