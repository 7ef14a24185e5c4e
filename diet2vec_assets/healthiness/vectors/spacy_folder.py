"""The vectors in a spaCy model's folder, read without spaCy."""

import json
from pathlib import Path

import numpy as np

from diet2vec_assets.errors import Refusal, needs_extra
from diet2vec_assets.healthiness.vectors.words import WordVectors, is_ordinary
from diet2vec_assets.hierarchy.arrays import Floats

MULTIPLIER, SHIFT, MASK = 0xC6A4A7935BD1E995, 47, 2**64 - 1


def spacy_key(word: str) -> int:
    """MurmurHash64A with seed 1, by which spaCy files a word."""
    data = word.encode()
    key = 1 ^ (len(data) * MULTIPLIER & MASK)
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * MULTIPLIER & MASK
            block = (block ^ block >> SHIFT) * MULTIPLIER & MASK
        key = (key ^ block) * MULTIPLIER & MASK
    key = (key ^ key >> SHIFT) * MULTIPLIER & MASK
    return key ^ key >> SHIFT


def read(folder: Path) -> WordVectors:
    with needs_extra("healthiness"):
        import msgpack  # type: ignore[import-untyped]

    # An installed model keeps its data one folder down.
    found = [*folder.glob("vocab/key2row"), *sorted(folder.glob("*/vocab/key2row"))]
    if not found:
        raise Refusal("This folder holds neither a spaCy model nor an ONNX encoder.", str(folder))
    vocab = found[0].parent
    try:
        rows = msgpack.unpackb(found[0].read_bytes(), strict_map_key=False)
        table = np.load(vocab / "vectors", mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError):
        raise Refusal("This spaCy model is damaged.", str(folder)) from None
    if not rows:
        raise Refusal("This spaCy model has no word vectors. Try en_core_web_lg.", str(folder))

    def find(word: str) -> Floats | None:
        row = rows.get(spacy_key(word))
        return None if row is None else np.asarray(table[row])

    def by_frequency() -> list[str]:
        words = filter(is_ordinary, json.loads((vocab / "strings.json").read_text("utf-8")))
        ranked = ((rows.get(spacy_key(word)), word) for word in words)
        return [word for _, word in sorted(pair for pair in ranked if pair[0] is not None)]

    return WordVectors(find, table.shape[1], by_frequency)
