import argparse
from typing import Any

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import command, print_json, print_table, say
from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.outcomes.scoring import ESTIMATES
from diet2vec_assets.store.home import Home


def add_arguments(parser: argparse.ArgumentParser) -> None:
    columns = "columns of the users table to predict too (default: as before)"
    parser.add_argument("columns", nargs="*", metavar="COLUMN", help=columns)
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument(
        "--forecasts", action="store_true", help="list each active person's risk and weight change"
    )
    shown.add_argument(
        "--predictions", action="store_true", help="list the held-out predictions that were scored"
    )
    add_settings(
        parser, "cutoff", "horizon_days", "churn_days", "outcome_columns", "outcome_covariates"
    )


def main(options: argparse.Namespace) -> None:
    settings = setting_changes(options)
    if options.columns:
        settings["outcome_columns"] = options.columns
    read = diet2vec.outcome_predictions if options.predictions else diet2vec.outcome_scores
    read = diet2vec.outcome_forecasts if options.forecasts else read
    rows = read(options.home, **settings).to_dicts()
    if options.json:
        print_json(rows)
    elif options.forecasts or options.predictions:
        print_table(rows)
    else:
        _print_scores(rows, options.home)


def _with_interval(row: dict[str, Any], name: str) -> str:
    form = "+z.3f" if name.endswith("gain") else "z.3f"
    return f"{row[name]:{form}} ({row[f'{name}_low']:z.3f} to {row[f'{name}_high']:z.3f})"


def _print_scores(rows: list[dict[str, Any]], home: str) -> None:
    for row in rows:
        say(f"{row['outcome']}: {row['verdict']}")
        if not row["skipped"]:
            source = f"diaries before {row['cutoff']}" if row["cutoff"] else "whole diaries"
            ahead = f", {row['horizon_days']} days ahead" if row["horizon_days"] else ""
            say(f"  {row['people']:,} people, from {source}{ahead}")
            say(f"  Cross-validated {row['metric']}, with 95% intervals:")
            for name in ESTIMATES:
                say(f"    {name.replace('_', ' '):14}{_with_interval(row, name)}")
        say()
    if all(row["skipped"] for row in rows):
        say(f"To predict a column of the users table: {command('outcomes COLUMN', home)}")
    elif covariates := Home(home).settings().outcome_covariates:
        say(f"The baseline also knows: {', '.join(covariates)}.")
    if is_simulated(Home(home).published()):
        say("This is the demo: the diaries are simulated, and the effects planted.")
