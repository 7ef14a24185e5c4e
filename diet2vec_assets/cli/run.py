import argparse
from typing import TYPE_CHECKING

from diet2vec_assets.cli.columns import print_columns
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import command, print_json, print_table, printable
from diet2vec_assets.layout import LEVELS

if TYPE_CHECKING:
    from diet2vec_assets.pipeline.run import Outcome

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
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files or folders (default: as before, or the demo)",
    )
    parser.add_argument(
        "--words", nargs=3, metavar=("F", "M", "D"), help="numbers of food, meal and diet words"
    )
    parser.add_argument("--retrain", action="store_true", help="train again on the data as it is")
    parser.add_argument(
        "--select",
        nargs="+",
        default=[],
        metavar="ASSETS",
        help="only these assets or groups; NAME+ adds what is downstream",
    )
    add_scheduler(parser)
    add_settings(parser)


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler: tcp://HOST:PORT")


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.pipeline.run import run
    from diet2vec_assets.store.home import Home

    for level, count in zip(LEVELS, options.words or (), strict=False):
        setattr(options, f"setting_{level}_words", count)
    changes = setting_changes(options, Home(options.home).state().settings.get("columns", {}))
    if options.paths:
        changes["paths"] = options.paths
    outcome = run(
        options.home,
        changes,
        select=options.select,
        retrain=options.retrain,
        scheduler=options.scheduler,
    )
    print_outcome(outcome, options, show_words=not options.select)


def _warnings(outcome: "Outcome") -> list[str]:
    reports = {name: outcome.builds[name] for name in outcome.seconds}
    failed = [
        f"{name}: {check.message}"
        for name, build in reports.items()
        for key, check in build.report.checks.items()
        if not check.passed and key != "every_file_read"  # the outcome names those files in full
    ]
    audited = [
        f"{name}: {rows:,} {action.replace('_', ' ')}: {reason}."
        for name, build in reports.items()
        for action, reasons in build.facts.get("reasons", {}).items()
        for reason, rows in reasons.items()
    ]
    return (
        failed
        + audited
        + ["The audit table has each of those rows."] * bool(audited)
        + outcome.warnings
    )


def print_outcome(outcome: "Outcome", options: argparse.Namespace, *, show_words: bool) -> None:
    from diet2vec_assets.cli.words import listing

    warnings = _warnings(outcome)
    if options.json:
        seconds = {name: round(value, 2) for name, value in outcome.seconds.items()}
        result = {"built": seconds, "pending": outcome.pending, "warnings": warnings}
        print_json(result | {"columns": outcome.columns})
        return
    if outcome.columns:
        print_columns(outcome.columns)
    if show_words and not outcome.pending:
        if not outcome.builds["entries"].recipe["settings"]["paths"]:
            print("\nThis is the demo: the diaries are simulated, and the foods model-written.")
        for level in LEVELS:
            build = outcome.builds[f"{level}_words"]
            if not build.report.skipped:
                figures = build.report.figures
                print(
                    f"\n{figures['rows']:,} {level}s in {figures['words']:,} words. The commonest:"
                )
                print_table(listing(build, level).head(WORDS_SHOWN).to_dicts(), "  ")
    if warnings:
        print("\nWorth knowing:", *map(printable, warnings), sep="\n  ")
    if not outcome.seconds:
        print("\nEverything was already up to date.")
    if outcome.pending:
        print(f"\nStill stale: {', '.join(outcome.pending)}.")
        print(f"Queries show the last consistent builds until `{command('run', options.home)}`.")
    elif show_words:
        print("\nNext:")
        width = max(len(command(words, options.home)) for words in NEXT)
        for words, purpose in NEXT.items():
            print(f"  {command(words, options.home):{width}}  {purpose}")
