import argparse
from typing import Any

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import command, print_json, print_table, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the common flags."""


def main(options: argparse.Namespace) -> None:
    result = diet2vec.status(options.home)
    if options.json:
        print_json(result)
        return
    if all(asset["state"] == "missing" for asset in result["assets"].values()):
        say(f"Nothing is built yet. Start with `{command('run', options.home)}`.")
        return
    paths = ", ".join(result["settings"]["paths"]) or "the demo"
    paths += " (simulated)" * result["simulated"]
    say(f"Home:  {result['home']}\nInput: {paths}\n")
    print_table([_row(name, asset) for name, asset in result["assets"].items()])
    if result["pending"]:
        say(f"\n`{command('run', options.home)}` builds what is stale.")


def _row(name: str, asset: dict[str, Any]) -> dict[str, Any]:
    built = (asset["built_at"] or "")[:16].replace("T", " ")
    note = " ".join([asset["reason"], *asset["warnings"]]).strip()
    rows = asset["figures"].get("rows")
    return {
        "asset": name,
        "state": asset["state"],
        "rows": rows,
        "built (UTC)": built,
        "note": note,
    }
