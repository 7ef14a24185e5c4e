"""Hand documents to gensim, for a number of updates rather than a number of epochs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

MOST_EPOCHS = 60


@contextmanager
def training_options(documents: pl.Series, updates: int, seed: int) -> Iterator[dict[str, Any]]:
    """Options for `Word2Vec` or `Doc2Vec` on lists of integers, which keep names off the disk."""
    tokens = documents.list.len().sum()
    with tempfile.TemporaryDirectory() as folder:
        lines = documents.cast(pl.List(pl.String)).list.join(" ").to_frame()
        lines.write_csv(f"{folder}/corpus", include_header=False, quote_style="never")
        yield {
            "corpus_file": f"{folder}/corpus",
            "epochs": int(np.clip(round(updates / tokens), 1, MOST_EPOCHS)),
            "min_count": 1,
            "sample": 0,
            "seed": seed,
            "workers": 1,  # more would make training unrepeatable
        }
