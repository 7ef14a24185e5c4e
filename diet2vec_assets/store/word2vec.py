"""Vectors in word2vec's text format: a line of two sizes, then a key and its numbers a line."""

from pathlib import Path

import polars as pl

from diet2vec_assets.layout import KEYS, LEVELS
from diet2vec_assets.store.builds import Builds
from diet2vec_assets.store.columns import columns_of
from diet2vec_assets.store.database import Connection, identifier

SUFFIX = ".word2vec.txt"
BATCH_ROWS = 100_000
# A key is one token, and the parts of a meal's key are joined by a slash.
ESCAPES = {"%": "%25", " ": "%20", "\t": "%09", "\n": "%0A", "\r": "%0D"}


def write(connection: Connection, builds: Builds, folder: Path) -> None:
    for level in LEVELS:
        table = f"{level}_vectors"
        if table not in builds or builds[table].report.skipped:
            continue
        present = {column.name for column in columns_of(connection, table)}
        keys = ", ".join(f"{identifier(key)}::VARCHAR" for key in KEYS[level] if key in present)
        rows = f"SELECT {keys}, vector FROM {table} WHERE unknown != -1"
        if level == "food":  # these files get passed around, and a food's id may be its name
            rows += " AND food_id IN (SELECT food_id FROM foods WHERE public)"
        size = builds[table].report.figures["dimensions"]
        _write(connection, rows, int(size), folder / f"{table}{SUFFIX}")
        if (words := builds.get(f"{level}_centroids")) and not words.report.skipped:
            model = words.model()
            centroids = {"word": model["ids"], "vector": model["centroids"] / model["weights"]}
            connection.register("centroids", pl.DataFrame(centroids))
            rows = "SELECT word::VARCHAR, vector FROM centroids ORDER BY word"
            _write(connection, rows, int(size), folder / f"{level}_words{SUFFIX}")


def _write(connection: Connection, rows: str, size: int, path: Path) -> None:
    [(count,)] = connection.execute(f"SELECT count(*) FROM ({rows})").fetchall()
    with path.open("wb") as file:
        file.write(f"{count} {size}\n".encode())
        for batch in connection.sql(rows).to_arrow_reader(BATCH_ROWS):
            *keys, vectors = pl.DataFrame(batch).get_columns()
            escapes = ESCAPES | ({"/": "%2F"} if len(keys) > 1 else {})
            parts = (pl.lit(key).fill_null("").str.replace_many(escapes) for key in keys)
            lines = pl.select(key=pl.concat_str(parts, separator="/"))
            lines = lines.hstack(pl.from_numpy(vectors.to_numpy(), orient="row"))
            lines.write_csv(file, include_header=False, separator=" ", quote_style="never")
