"""Words for new diaries, with how near each is and how much of them the model recognised."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from diet2vec_assets.diary.encoding import encode
from diet2vec_assets.errors import check_choice
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.sources.frames import Tables
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import content_digest, digest
from diet2vec_assets.store.export import WRITERS, write_frames
from diet2vec_assets.store.home import Home, HomePath

TABLES = [f"{level}_words" for level in LEVELS]


@dataclass(frozen=True)
class Assignment:
    """One row a food, meal and person. A level that has no words has an empty frame."""

    food_words: pl.DataFrame
    meal_words: pl.DataFrame
    diet_words: pl.DataFrame
    recognised: pl.DataFrame  # for entries and each level, the shares with a word and recognised
    warnings: list[str]

    def unrecognised(self) -> pl.DataFrame:
        """The diary's foods that the model did not recognise, the most logged first."""
        strange = self.food_words.filter(~pl.col("recognised"), pl.col("entries") > 0)
        return strange.sort("entries", "food_id", descending=[True, False])

    def write(self, folder: outputs.PathLike, file_format: str = "parquet") -> list[Path]:
        """The `*_words` files, as `export` writes them. None is left half written."""
        check_choice("format", file_format, WRITERS)
        tables = {table: getattr(self, table) for table in TABLES if len(getattr(self, table))}
        fill = partial(write_frames, tables, file_format)
        origin = digest([*map(content_digest, tables.values())])
        return outputs.write_folder(folder, outputs.ASSIGNMENT, fill, origin, (f".{file_format}",))


def assign(paths: Tables, *, home: HomePath = None, **reading: Any) -> Assignment:
    """Words for files or frames. `reading` takes `columns`, `date_order` and `decimal`."""
    words, entries, warnings = encode(Home(home), paths, reading)
    return Assignment(
        words["food"], words["meal"], words["diet"], _shares(words, entries), warnings
    )


def _shares(words: Mapping[str, pl.DataFrame], entries: int) -> pl.DataFrame:
    flags = {"with_a_word": pl.col("word").is_not_null(), "recognised": pl.col("recognised")}
    rows = []
    if entries:
        logged = {name: pl.col("entries").filter(f).sum() / entries for name, f in flags.items()}
        rows.append(words["food"].select(level=pl.lit("entries"), rows=entries, **logged))
    shares = {name: flag.mean() for name, flag in flags.items()}
    rows += [
        frame.select(level=pl.lit(f"{level}s"), rows=pl.len(), **shares)
        for level, frame in words.items()
        if len(frame)
    ]
    return pl.concat(rows, how="vertical_relaxed")
