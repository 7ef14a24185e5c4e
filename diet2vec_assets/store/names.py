"""The names of a home's own files and folders."""

BUILDS, SCRATCH, DAGSTER = FOLDERS = ("builds", "scratch", "dagster")
STATE = "state.json"
CATALOGUE = "diet2vec.duckdb"
CATALOGUE_LOG = f"{CATALOGUE}.wal"
CATALOGUE_STAMP = ".catalogue"
LOCK = ".lock"
HOME_MARKER = ".diet2vec"
OWN_NAMES = (*FOLDERS, STATE, CATALOGUE, CATALOGUE_LOG, CATALOGUE_STAMP, LOCK, HOME_MARKER)
