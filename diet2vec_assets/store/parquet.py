"""Write Parquet as fast as it can be written."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

# Only these repeat enough for a dictionary to pay for its making.
REPETITIVE = (
    *("user_id", "date", "day", "meal", "slot", "servings", "category", "word"),
    *("entries", "incomplete", "unknown", "table", "action", "reason", "file"),
)


def write_parquet(frame: pl.DataFrame, target: Path | BinaryIO) -> None:
    """With no codec, which would double the time to save a third of the space."""
    import pyarrow.parquet

    pyarrow.parquet.write_table(
        frame.to_arrow(compat_level=pl.CompatLevel.newest()),
        target,
        compression="none",
        use_dictionary=[name for name in frame.columns if name in REPETITIVE],
        write_statistics=False,
        write_batch_size=1 << 14,
    )
