import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import REPEATED, add_settings, setting_changes
from diet2vec_assets.cli.output import command, print_columns, print_json, print_table, say
from diet2vec_assets.cli.words import listing
from diet2vec_assets.layout import LEVELS

WORDS_SHOWN = 8
NEXT = {
    "words food": "every food word (or meal, diet)",
    "report": "an atlas to explore in a browser",
    "swap coffee": "substitutes for a food",
    "plan --goal lose --calories 1800": "a diet chart",
    "export results": "the tables, as files",
    "ui": "the asset graph, in Dagster",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    paths = "files or folders (default: as before, or the demo)"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=paths)
    parser.add_argument(
        "--words", nargs=3, metavar=("F", "M", "D"), help="numbers of food, meal and diet words"
    )
    parser.add_argument("--retrain", action="store_true", help="train again on the data as it is")
    only = "only these assets or groups; NAME+ adds what is downstream"
    parser.add_argument("--select", metavar="ASSETS", help=only, **REPEATED)
    add_scheduler(parser)
    add_settings(parser)


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler: tcp://HOST:PORT")


def main(options: argparse.Namespace) -> None:
    for level, count in zip(LEVELS, options.words or (), strict=False):
        setattr(options, f"setting_{level}_words", count)
    changes = setting_changes(options)
    if options.paths:
        changes["paths"] = options.paths
    how = {name: getattr(options, name) for name in ("select", "retrain", "scheduler")}
    outcome = diet2vec.run(options.home, changes, **how)
    print_outcome(outcome, options, show_words=not options.select)


def print_outcome(
    outcome: "diet2vec.Outcome", options: argparse.Namespace, *, show_words: bool
) -> None:
    warnings = outcome.warnings
    if options.json:
        seconds = {name: round(value, 2) for name, value in outcome.seconds.items()}
        result = {"built": seconds, "pending": outcome.pending, "failed": outcome.failed}
        print_json(result | {"warnings": warnings, "columns": outcome.columns})
        return
    show_words = show_words and "diet_words" not in outcome.pending
    if outcome.columns:
        print_columns(outcome.columns)
    if show_words:
        if outcome.simulated:
            say("\nThis is the demo: the diaries are simulated, and the foods model-written.")
        for level in LEVELS:
            build = outcome.builds[f"{level}_words"]
            if not build.report.skipped:
                figures = build.report.figures
                say(f"\n{figures['rows']:,} {level}s in {figures['words']:,} words. The commonest:")
                words = diet2vec.words(level, home=options.home).head(WORDS_SHOWN)
                print_table(listing(words, level).to_dicts(), "  ")
    if warnings:
        say("\nWorth knowing:", *(f"  {warning}" for warning in warnings))
    if not outcome.seconds and not outcome.failed:
        say("\nEverything was already up to date.")
    if outcome.pending:
        say(f"\nStill stale: {', '.join(outcome.pending)}.")
        say(f"Queries never mix old and new builds. `{command('run', options.home)}` goes on.")
    elif show_words:
        say("\nNext:")
        width = max(len(command(step, options.home)) for step in NEXT)
        for step, purpose in NEXT.items():
            say(f"  {command(step, options.home):{width}}  {purpose}")
