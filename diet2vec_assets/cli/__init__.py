"""The `diet2vec` command. Each subcommand is a module with `add_arguments` and `main`."""

import argparse
import errno
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from diet2vec_assets.errors import Refusal

# Only the chosen command's module is imported, which keeps every command quick to start.
COMMANDS = {
    "run": "Build what is missing or stale",
    "status": "Show what is fresh and what is pending",
    "words": "List the named words of a level",
    "name": "Give a word a name of your own",
    "check": "Read and audit files without building",
    "fetch": "Download a public survey",
    "assign": "Give new diaries their words under the frozen model",
    "similar": "Find the neighbours of a food, meal or person",
    "swap": "Find substitutes for a food",
    "recommend": "Suggest meals for a person",
    "outcomes": "Predict churn, weight change or a column of the users table",
    "messages": "Write support messages from people's diaries",
    "groups": "List the nutrient groups, or find foods near a composition",
    "plan": "Make a diet chart",
    "healthiness": "Predict how healthy people perceive a food to be",
    "evidence": "Test the diet words, and describe them for a paper",
    "report": "Write the atlas, one HTML file",
    "export": "Write the results as files",
    "ui": "Open Dagster's UI on this machine",
    "backfill": "Reload a range of months",
    "forget": "Remove a person from the home",
    "demo": "Write the simulated demo diaries as files",
}


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "diet2vec", description="Turn food diaries into named food, meal and diet patterns."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if name in arguments[:1]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.add_argument(
                "--home",
                metavar="DIR",
                default=os.environ.get("DIET2VEC_HOME", "data"),
                help="where results are stored (default: %(default)s)",
            )
            command.add_argument("--json", action="store_true", help="print the result as JSON")
            command.set_defaults(main=module.main)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Polars otherwise returns memory to the system so soon that it must fault it in again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000")
    options = _parser(arguments).parse_args(arguments or ["--help"])
    log = logging.getLogger("diet2vec")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        options.main(options)
        sys.stdout.flush()
    except BrokenPipeError:  # such as `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _fail("Stopped. What was stored before is whole.", 130)
    except Refusal as refusal:
        return _fail(str(refusal))
    except Exception as error:
        full = (
            os.strerror(errno.ENOSPC),
            "disk is full",
            "disk I/O error",
            os.strerror(errno.EFBIG),
        )
        if any(sign in str(error) for sign in full):
            return _fail("The disk is full, or refused a write. What was stored before is whole.")
        if not isinstance(error, OSError):
            raise
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    return 0


def _fail(message: str, status: int = 1) -> int:
    from diet2vec_assets.cli.output import printable

    print(f"diet2vec: {printable(message)}", file=sys.stderr)
    return status
