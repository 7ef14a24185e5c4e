"""The bag embedder of meals (bags of food words) and diets (bags of meal words).

gensim's DBOW learns a table of words from a sample. A bag's vector is then a weighted sum of
its words' rows, so it needs no inference step and equal bags get equal vectors.
"""

import numpy as np
import polars as pl
from scipy import sparse

from diet2vec_assets.hierarchy.arrays import NO_WORD, Floats, Ints, Sparse, unit
from diet2vec_assets.hierarchy.clustering import nearest
from diet2vec_assets.hierarchy.corpus import training_options

EPOCHS = 6
START_LENGTH = 3
UPDATES_PER_WORD = 500
LEAST_UPDATES = 1_200_000


def sample_tokens(words: int) -> int:
    """How many tokens to train on. It depends on the vocabulary, not on the diary."""
    return max(UPDATES_PER_WORD * words, LEAST_UPDATES) // EPOCHS


def word_sets(offsets: Ints, words: Ints, vocabulary: int) -> Sparse:
    """Which words each bag holds. Order, repeats and items without a word leave no trace."""
    known = words != NO_WORD
    starts = np.concatenate([[0], known.cumsum()])[offsets]
    shape = (len(offsets) - 1, vocabulary)
    bags = sparse.csr_array((np.ones(known.sum(), np.float32), words[known], starts), shape)
    bags.sum_duplicates()
    bags.data[:] = 1
    return bags


def train_table(
    bags: Sparse, pairs: Sparse, centroids: Floats, size: int, rate: float, seed: int
) -> Floats:
    """A centred row of length one for each word, from shuffled bags of word counts.

    `pairs` says how often two words share a bag, which can be counted on a far larger sample.
    A word too rare to be in the sample borrows the row of the word with the nearest centroid.
    """
    from gensim.models import Doc2Vec

    budget = sample_tokens(len(centroids))
    counts = bags[: np.searchsorted(bags.sum(axis=1).cumsum(), budget) + 1].tocoo()
    repeats = counts.data.astype(np.int64)
    tokens = pl.DataFrame({"bag": counts.row.repeat(repeats), "word": counts.col.repeat(repeats)})
    shuffled = tokens[np.random.default_rng(seed).permutation(len(tokens))]
    documents = shuffled.group_by("bag").agg("word").sort("bag")["word"]
    table = _starting_table(pairs, size, seed)
    with training_options(documents, EPOCHS * budget, seed) as options:
        corpus = {"corpus_file": options.pop("corpus_file")}
        model = Doc2Vec(dm=0, vector_size=size, alpha=rate, **options)
        model.build_vocab(**corpus)
        words = [int(word) for word in model.wv.index_to_key]
        model.syn1neg[:] = table[words]
        totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
        model.train(**corpus, **totals, epochs=model.epochs)
    table[words] = model.syn1neg
    uses = pairs.diagonal()
    seen = np.flatnonzero(uses)
    # With one word in use, centring would leave nothing.
    table = unit(table - (len(seen) > 1) * np.average(table, axis=0, weights=uses))
    if len(seen) < len(table):
        table[uses == 0] = table[seen[nearest(centroids[uses == 0], centroids[seen])[0]]]
    return table


def _starting_table(pairs: Sparse, size: int, seed: int) -> Floats:
    """The factors of the words' mutual information. From random rows, DBOW ends up unsteadier."""
    from sklearn.utils.extmath import randomized_svd

    pairs = pairs.tocoo(copy=True)
    uses = pairs.sum(axis=1)
    pairs.data = np.log1p(pairs.data * uses.sum() / uses[pairs.row] / uses[pairs.col])
    axes, lengths, _ = randomized_svd(pairs.tocsr(), size, n_oversamples=size, random_state=seed)
    table = np.zeros((len(uses), size), np.float32)
    table[:, : len(lengths)] = axes * np.sqrt(lengths)
    return unit(table) * START_LENGTH


def embed(bags: Sparse, table: Floats) -> Floats:
    """Each bag's weighted sum of rows. An empty bag gets NaN."""
    vectors: Floats = (bags @ table).astype(np.float32, copy=False)
    vectors[np.diff(bags.indptr) == 0] = np.nan
    return vectors
