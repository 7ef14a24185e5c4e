"""A small sentence encoder in ONNX, which reads a name as a whole."""

from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from diet2vec_assets.errors import Refusal, needs_extra
from diet2vec_assets.foods.terms import compound_parts, corrections
from diet2vec_assets.healthiness.vectors.words import FILLERS, is_ordinary, words_of
from diet2vec_assets.hierarchy.arrays import Floats, unit
from diet2vec_assets.settings.features import ENCODER, ENCODER_COMMIT

TOKENIZER, NETWORK = "tokenizer.json", "onnx/model.onnx"
TOKENS_PER_BATCH = 1024
WORD_MARKS = "▁Ġ"  # how some tokenizers show that a token starts a word

SHORTEST_WORD = 3
SHORTEST_PART = 4
LETTERS_PER_TYPO = 5  # a shorter word is one typo from too many others: hake, cake
MOST_TYPOS = 2
KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"  # dictionaries list "qwerty", but it is typed at random


class SentenceEncoder:
    def __init__(self, tokenizer: Path, network: Path) -> None:
        with needs_extra("healthiness"):
            import onnxruntime  # type: ignore[import-untyped]
            import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        except Exception:  # neither library's errors share a narrower base
            raise Refusal(
                f"This encoder's {TOKENIZER} or {NETWORK} is missing or damaged.",
                str(tokenizer.parent),
            ) from None

    @classmethod
    def download(cls, name: str) -> "SentenceEncoder":
        """`name` may end in @ and a revision."""
        model, _, revision = name.partition("@")
        revision = revision or (ENCODER_COMMIT if model == ENCODER else "main")
        return cls(_fetch(model, revision, TOKENIZER), _fetch(model, revision, NETWORK))

    def embed(self, names: Sequence[str], food_words: Collection[str]) -> Floats:
        spellings = sorted(food_words)

        @cache
        def recognised(word: str) -> str | None:
            if word in food_words or self._is_token(word) or is_english(word):
                return word
            return corrected(word, spellings) or (word if is_compound(word) else None)

        texts = {}
        for row, name in enumerate(names):
            words = words_of(name)
            if any(recognised(word) for word in words if word not in FILLERS):
                texts[row] = " ".join(recognised(word) or word for word in words)
        encoded = self._encode([*texts.values(), "food"])  # never empty, so the width is known
        rows = np.zeros((len(names), encoded.shape[1]), np.float32)
        rows[list(texts)] = encoded[:-1]
        return rows

    def common_words(self, count: int) -> list[str]:
        """A tokenizer numbers its words from the commonest on."""
        numbers = self._tokenizer.get_vocab()
        words = (token.lstrip(WORD_MARKS) for token in sorted(numbers, key=numbers.__getitem__))
        return list(islice(dict.fromkeys(filter(is_ordinary, words)), count))

    def _is_token(self, word: str) -> bool:
        """This takes in brands, and the other languages of a multilingual encoder."""
        pieces = self._tokenizer.tokenize(word, add_special_tokens=False, padding=None)
        return len(word) >= SHORTEST_WORD and [p.lstrip(WORD_MARKS) for p in pieces] == [word]

    def _encode(self, texts: list[str]) -> Floats:
        """Texts of one length go together, so none is padded."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(texts, padding=None)]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        wanted = [given.name for given in self._session.get_inputs()]
        means: dict[int, Floats] = {}
        for length, rows in by_length.items():
            for batch in np.array_split(rows, 1 + len(rows) * length // TOKENS_PER_BATCH):
                block = np.array([tokens[row] for row in batch], np.int64)
                feed = {
                    "input_ids": block,
                    "attention_mask": np.ones_like(block),
                    "token_type_ids": np.zeros_like(block),
                }
                states = self._session.run(None, {name: feed[name] for name in wanted})[0]
                means.update(zip(batch, states.mean(axis=1), strict=True))
        return unit(np.array([means[row] for row in range(len(texts))]))


def _fetch(model: str, revision: str, file: str) -> Path:
    with needs_extra("healthiness"):
        import huggingface_hub

    try:
        # The cache comes first, so that a branch's new commit does not change the vectors.
        cached = huggingface_hub.try_to_load_from_cache(model, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(huggingface_hub.hf_hub_download(model, file, revision=revision))
    except Exception as error:  # the errors of its HTTP client pass through it
        raise Refusal(
            f"{file} of {model!r} could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and the connection, or give a model folder "
            "or vector file with `diet2vec healthiness --vectors PATH`."
        ) from None


@cache
def _dictionary() -> Container[str]:
    with needs_extra("healthiness"):
        from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary


def is_english(word: str) -> bool:
    """Tells words from gibberish, to which a subword encoder would give a vector too."""
    return len(word) >= SHORTEST_WORD and word not in KEYBOARD and word in _dictionary()


def is_compound(word: str) -> bool:
    """Such as "fishcakes"."""
    return bool(compound_parts(word, is_english, SHORTEST_PART))


def corrected(word: str, spellings: Sequence[str]) -> str | None:
    """The spelling that this word is a typo of. Typos rarely touch the first letter."""
    near = corrections(word, spellings, min(len(word) // LETTERS_PER_TYPO, MOST_TYPOS))
    return next((found for found in near if found[0] == word[0]), None)
