"""The `diet2vec` command. Each subcommand is a module with `add_arguments` and `main`."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from diet2vec_assets.cli.failures import WHOLE, explain
from diet2vec_assets.cli.output import print_in_any_encoding, say
from diet2vec_assets.errors import log
from diet2vec_assets.memory import MEGABYTES_TO_START, require_memory, reserve_little_under_a_limit
from diet2vec_assets.store.names import default_home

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
    "drop": "Delete a feature's tables, and stop refreshing them",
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
            where = "where results are stored (default: %(default)s)"
            command.add_argument("--home", metavar="DIR", default=default_home(), help=where)
            command.add_argument("--json", action="store_true", help="print the result as JSON")
            command.set_defaults(main=module.main)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Without `arguments` this is the process's own command, and it sets the process up."""
    try:
        if arguments is None:
            _set_up_process()
        _run(sys.argv[1:] if arguments is None else arguments)
    except BrokenPipeError:  # such as `| head`
        _drop_output()
    except SystemExit:  # argparse has said why
        raise
    except KeyboardInterrupt:
        return _fail(f"Stopped. {WHOLE}", 130)
    except BaseException as error:  # a panic in Polars is no Exception
        return _fail(explain(error))
    return 0


def _set_up_process() -> None:
    gc.set_threshold(50_000)  # or it searches the new modules for garbage again and again
    atexit.register(gc.freeze)  # and once more as the process ends
    # Polars otherwise returns memory to the system so soon that it must fault it in again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000")
    # Stages use one thread of BLAS, so the others would only take memory. Apple's BLAS can be
    # limited only here, before it is loaded.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    sys.stdout = sys.stdout or io.StringIO()  # None if it was closed
    print_in_any_encoding()
    reserve_little_under_a_limit()
    require_memory(MEGABYTES_TO_START)


def _run(arguments: Sequence[str]) -> None:
    options = _parser(arguments).parse_args(arguments or ["--help"])
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    options.main(options)
    sys.stdout.flush()


def _drop_output() -> None:
    """Or Python would try to write it again as it exits, and report that too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int = 1) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
    say(f"diet2vec: {message}", aside=True)
    return status
