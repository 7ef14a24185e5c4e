"""Settings as command-line flags. A flag that is left out keeps the home's value."""

import argparse
from typing import Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import NAME_SETTINGS, Settings
from diet2vec_assets.store.home import Home

# These have a shorter spelling, or a command, of their own.
SPELLED_OTHERWISE = ("paths", "columns", *NAME_SETTINGS)
# For a flag that takes several values, and may be given again.
REPEATED: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}


def add_settings(parser: argparse.ArgumentParser, *names: str) -> None:
    """One flag for each of these settings, or for every one that takes a single value."""
    group = parser.add_argument_group("settings")
    for name in names or Settings.model_fields:
        field = Settings.model_fields[name]
        if name == "columns":
            group.add_argument(
                "--column",
                action="append",
                metavar="NAME=HEADER",
                help="The header that your files use for a plain column. HEADER=@ignore leaves a "
                "column out, and NAME= drops a mapping.",
            )
        elif name not in SPELLED_OTHERWISE:
            default = "auto" if field.default is None else field.default
            group.add_argument(
                f"--{name.replace('_', '-')}",
                dest=f"setting_{name}",
                metavar="VALUE",
                nargs="*" if isinstance(field.default, list) else None,
                help=f"{field.description} Default: {default}.".replace("%", "%%"),
            )


def setting_changes(options: argparse.Namespace) -> dict[str, Any]:
    """The settings that flags give. `--column` adds to the mapping that the home has."""
    changes: dict[str, Any] = {}
    for name, field in Settings.model_fields.items():
        if (value := getattr(options, f"setting_{name}", None)) is not None:
            changes[name] = None if value == "auto" and field.default is None else value
    pairs = getattr(options, "column", None) or []
    columns = Home(options.home).settings().columns if pairs else {}
    for pair in pairs:
        ignores = pair.endswith("=@ignore")
        name, equals, header = pair.rpartition("=") if ignores else pair.partition("=")
        if not equals:
            raise Refusal("Write a column mapping as NAME=HEADER, such as food_name=Item.")
        # The newest goes last, where it wins over an older one for the same column.
        columns = {key: value for key, value in columns.items() if key != name}
        columns |= {name: header} if header else {}
        changes["columns"] = columns
    return changes
