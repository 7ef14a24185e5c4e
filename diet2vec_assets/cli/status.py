import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import command, print_json, print_table, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the common flags."""


def main(options: argparse.Namespace) -> None:
    result = diet2vec.status(options.home)
    if options.json:
        print_json(result)
        return
    if all(asset["state"] == "missing" for asset in result["assets"].values()):
        print(f"Nothing is built yet. Start with `{command('run', options.home)}`.")
        return
    paths = ", ".join(result["settings"]["paths"]) or "the demo"
    paths += " (simulated)" * result["simulated"]
    print(printable(f"Home:  {result['home']}\nInput: {paths}\n"))
    print_table(
        [
            {
                "asset": name,
                "state": asset["state"],
                "rows": asset["figures"].get("rows"),
                "built (UTC)": (asset["built_at"] or "")[:16].replace("T", " "),
                "note": " ".join([asset["reason"], *asset["warnings"]]).strip(),
            }
            for name, asset in result["assets"].items()
        ]
    )
    if result["pending"]:
        print(f"\n`{command('run', options.home)}` builds what is stale.")
