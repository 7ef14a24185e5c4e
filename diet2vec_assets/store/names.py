"""The names of a home's own files and folders."""

import os
import re
from pathlib import Path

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


def frame_file(content_digest: str) -> Path:
    """Where, under a home, a frame is stored that was given in place of a file."""
    return Path(BUILDS, f"frame-{content_digest}.parquet")


def is_frame(path: Path) -> bool:
    return bool(re.fullmatch(r"frame-[0-9a-f]{16}\.parquet", path.name))
