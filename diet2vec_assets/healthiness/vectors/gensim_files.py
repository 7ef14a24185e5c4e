"""Vectors by their gensim name, or in any file that gensim reads."""

import pickle
import sys
import zlib
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness.vectors.words import WordVectors

MOST_WORDS = 1_000_000  # the commonest; all of word2vec-google-news-300 would take 3.6 GB
FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
HEAD_BYTES = 1 << 16


def download(name: str) -> Path:
    from gensim import downloader

    try:
        with redirect_stdout(sys.stderr):  # its progress bar would spoil --json
            # With `return_path`, gensim does not run the loader script that it downloads.
            return Path(downloader.load(name, return_path=True))
    except Exception as error:  # gensim raises a bare Exception for a bad checksum
        raise Refusal(
            f"gensim could not download the vectors {name!r} ({error}). Check the name and the "
            "connection, or give a vector file."
        ) from None


def read(path: Path, *, trust_pickle: bool) -> WordVectors:
    try:
        table = _load(path, trust_pickle)
        size = table.vector_size
    except (ValueError, EOFError, AttributeError, TypeError, zlib.error, pickle.UnpicklingError):
        raise Refusal("gensim cannot read this file as word vectors.", str(path)) from None
    # fastText makes up a vector for any string, so only the words that it lists count as known.
    known = table.key_to_index
    return WordVectors(
        lambda word: table[word] if word in known else None, size, lambda: table.index_to_key
    )


def _load(path: Path, trust_pickle: bool) -> Any:
    from gensim import utils
    from gensim.models import KeyedVectors, fasttext

    with utils.open(str(path), "rb") as file:
        head = file.read(HEAD_BYTES)
    if head.startswith(FASTTEXT_MAGIC):
        return fasttext.load_facebook_vectors(str(path))
    if head.startswith(pickle.PROTO):
        if not trust_pickle:
            raise Refusal(
                "This vector file is a pickle, which can run any code when it is loaded. If you "
                "trust its maker, add `--trust-pickle true`.",
                str(path),
            )
        saved = utils.SaveLoad.load(str(path))
        return getattr(saved, "wv", saved)
    first, second, *_ = (line.split() for line in head.split(b"\n"))
    has_header = len(first) == 2 and all(cell.isdigit() for cell in first)
    if not has_header and len(first) < 3:
        raise ValueError("no vector on the first line")
    is_text = not has_header or (len(second) == int(first[1]) + 1 and second[-1].isascii())
    return KeyedVectors.load_word2vec_format(
        str(path),
        binary=not is_text,
        no_header=not has_header,
        limit=MOST_WORDS,
        unicode_errors="replace",
    )
