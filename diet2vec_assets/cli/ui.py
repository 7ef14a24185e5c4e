import argparse
import os
import sys

from diet2vec_assets.api import GRAPH
from diet2vec_assets.cli.failures import USE_WSL
from diet2vec_assets.errors import Refusal, needs_extra
from diet2vec_assets.pipeline.launch import prepare_for_ui
from diet2vec_assets.store.home import Home
from diet2vec_assets.store.names import HOME_VARIABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=3000, help="default: %(default)s")


def main(options: argparse.Namespace) -> None:
    if os.name == "nt":  # which cannot replace one process with another
        raise Refusal(f"The UI needs Linux or macOS. {USE_WSL}")
    with needs_extra("ui"):
        import dagster_webserver  # noqa: F401
    home = Home(options.home)
    home.repair()
    environment = {
        HOME_VARIABLE: str(home.path),
        "DAGSTER_HOME": str(prepare_for_ui(GRAPH, home)),
        "DAGSTER_DISABLE_TELEMETRY": "1",
        # `dg dev` needs a project folder, which an installed package does not have.
        "PYTHONWARNINGS": "ignore:Function `dev_command` is superseded",
    }
    print(f"Starting Dagster at http://127.0.0.1:{options.port}. Ctrl-C stops it.", flush=True)
    arguments = ["-m", "diet2vec_assets.definitions", "-h", "127.0.0.1", "-p", str(options.port)]
    command = [sys.executable, "-m", "dagster", "dev", "--log-level", "warning", *arguments]
    os.execve(sys.executable, command, os.environ | environment)
