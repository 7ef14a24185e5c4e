"""Pretrained vectors for food names, from any of the places that users keep them."""

from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness.vectors import gensim_files, spacy_folder
from diet2vec_assets.healthiness.vectors.encoder import NETWORK, TOKENIZER, SentenceEncoder
from diet2vec_assets.healthiness.vectors.words import Vectors
from diet2vec_assets.settings import Settings

__all__ = ["Vectors", "load_vectors"]


def load_vectors(settings: Settings, home: Path = Path()) -> Vectors:
    if not settings.vectors_path:
        if "/" in settings.vectors_name:
            return SentenceEncoder.download(settings.vectors_name)
        return gensim_files.read(gensim_files.download(settings.vectors_name), trust_pickle=False)
    path = home / settings.vectors_path
    if path.is_file():
        return gensim_files.read(path, trust_pickle=settings.trust_pickle)
    if not path.is_dir():
        raise Refusal("There is no such file or folder of vectors.", str(path))
    if (path / TOKENIZER).exists():
        return SentenceEncoder(path / TOKENIZER, path / NETWORK)
    return spacy_folder.read(path)
