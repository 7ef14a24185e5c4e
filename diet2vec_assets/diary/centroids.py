"""Where the words lie among the vectors."""

from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.stages.centroids import load_vocabulary
from diet2vec_assets.store.builds import Builds


def centroids(builds: Builds, level: str) -> tuple[Ints, Floats]:
    """A level's word ids, and each one's centroid in the space where words are assigned."""
    vocabulary = load_vocabulary(builds[f"{level}_centroids"])
    return vocabulary.ids, vocabulary.centroids
