import argparse
from typing import Any

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import print_columns, print_json, print_table, say
from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import READER_SETTINGS

FILES_SHOWN = 12
TEXT_SHOWN = 160


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    add_settings(parser, *READER_SETTINGS, "meal_gap_minutes")


def main(options: argparse.Namespace) -> None:
    result = diet2vec.check(options.paths, home=options.home, **setting_changes(options))
    if options.json:
        print_json(result)
    else:
        _print_contents(result)
        _print_audit(result)
    if result["problems"]:
        raise Refusal("\n".join(result["problems"]).replace(" `diet2vec check` shows them.", ""))


def _print_contents(result: dict[str, Any]) -> None:
    files = result["files"]
    print_table(
        [{key: file[key] for key in ("format", "table", "file")} for file in files[:FILES_SHOWN]]
    )
    if len(files) > FILES_SHOWN:
        say(f"and {len(files) - FILES_SHOWN:,} more")
    print_columns(result["columns"])
    counts = {name: result[name] for name in ("entries", "meals", "days", "users", "foods")}
    rows = result["rows"]
    counts |= {"listed foods": rows["food_tables"], "weigh-ins": rows["weights"]}
    shown = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
    say(f"\n{shown.capitalize() or 'No rows were kept'}")
    if result["first_date"]:
        say(f"From {result['first_date']} to {result['last_date']}")
    if any(result["coverage"].values()):
        say()
        totals, known = result["totals"], result["coverage"]
        print_table(
            [{"nutrient": n, "total": totals[n], "known for": f"{known[n]:.0%}"} for n in totals]
        )


def _print_audit(result: dict[str, Any]) -> None:
    reasons = [
        {"rows": rows, "action": action.replace("_", " "), "reason": reason}
        for action in ("set_aside", "repaired", "flagged")
        for reason, rows in result[action].items()
    ]
    say()
    print_table(reasons)
    say("\nThe first of them:" if reasons else "No row was set aside or repaired.")
    for row in result["examples"]:
        say(f"  {row['file']}, line {row['line']}: {row['reason']}")
        say("    " + " ".join(row["text"][:TEXT_SHOWN].splitlines()))
    notes = {
        "implausible_days": "Days with implausible energy, which are kept and flagged",
        "unknown_foods": "Entries with a food_id that no food table lists",
        "forgotten": "Rows of people whom this home has forgotten",
    }
    lines = [f"{note}: {result[key]:,}" for key, note in notes.items() if result[key]]
    lines += result["warnings"]
    if lines:
        say("", *lines)
