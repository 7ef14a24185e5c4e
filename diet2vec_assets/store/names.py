"""The names of a home's own files and folders."""

import os
import re
from pathlib import Path

from diet2vec_assets.errors import FRAME_FILE

HOME_VARIABLE, USUAL_HOME = "DIET2VEC_HOME", "data"
BUILDS, SCRATCH, DAGSTER = FOLDERS = ("builds", "scratch", "dagster")
STATE = "state.json"
CATALOGUE = "diet2vec.duckdb"
CATALOGUE_LOG = f"{CATALOGUE}.wal"
CATALOGUE_STAMP = ".catalogue"
LOCK = ".lock"
HOME_MARKER = ".diet2vec"
OWN_NAMES = (*FOLDERS, STATE, CATALOGUE, CATALOGUE_LOG, CATALOGUE_STAMP, LOCK, HOME_MARKER)


def default_home() -> str:
    return os.environ.get(HOME_VARIABLE) or USUAL_HOME


def is_frame(path: Path) -> bool:
    """Whether this is the copy of a data frame that was given in place of a file."""
    return bool(re.fullmatch(FRAME_FILE, path.name))
