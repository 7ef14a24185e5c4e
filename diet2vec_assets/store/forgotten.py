"""People who asked to be removed, known only by a salted hash of their id."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

WITHHELD = "(withheld, since it may be of a forgotten person)"
WHOLE_NUMBER = re.compile(r"(0|-?[1-9]\d*)(\.0)?")
SEPARATORS = r",;|\t"
CELL = rf'[^{SEPARATORS}"]+'
TERM = re.compile(rf"""[^\s{SEPARATORS}"':=()\[\]{{}}\\\x00-\x1f\ufffd]+""")
PATH_TERM = re.compile(r"[^\W_]+")
MOST_TERMS = 8  # of one id
# An id cell that holds anything else may hold a neighbour's value, or several cells.
PLAIN_ID = r"^(\d+(\.0)?|[^\W\d][\w.@/-]*)$"


@dataclass(frozen=True)
class Forgotten:
    salt: str = ""
    hashes: tuple[str, ...] = ()

    def hash(self, user_id: str) -> str:
        return hashlib.blake2b(user_id.encode(), key=self.salt.encode(), digest_size=16).hexdigest()

    @cached_property
    def _hash_set(self) -> frozenset[str]:
        return frozenset(self.hashes)

    def __contains__(self, user_id: str) -> bool:
        return any(self.hash(spelling) in self._hash_set for spelling in _spellings(user_id))

    def named_in(self, path: str, *, numbers: bool = True) -> bool:
        """Whether a path holds one of the ids. A number there may as well be a month or a part."""
        return any(run in self for run in path_terms(path) if numbers or not run.isdecimal())

    def remove_from(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows of an input table or of the audit, with nothing of these people."""
        if not self.hashes or rows.is_empty():
            return rows
        if "_user_id" in rows and "user_id" not in rows:
            return self._from_audit(rows)
        if "user_id" not in rows:
            return rows
        ids = rows["user_id"]
        theirs = _where(ids, self.__contains__)
        if "date" not in rows and "day" not in rows:
            # A users table keeps a line with other separators, as an id of which nothing is known.
            facts = [name for name in rows.columns if name != "user_id" and name.isprintable()]
            if facts:
                bare = rows.select(pl.all_horizontal(rows[name].is_null() for name in facts))
                theirs |= _where(ids, self._quoted_in, bare.to_series())
        return rows.filter(~theirs)

    def _from_audit(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A malformed row is theirs if the id is anywhere in it. One with no id loses its text."""
        ids, text = rows["_user_id"], rows["text"]
        personal = rows["table"] != "foods"
        shifted = rows["reason"].str.contains("cells")
        malformed = personal & (shifted | ~ids.str.contains(PLAIN_ID).fill_null(False))
        theirs = _where(ids, self.__contains__) | _where(text, self._quoted_in, malformed)
        theirs |= personal & self._fills_a_cell(text)
        named = _where(rows["file"], self.named_in, personal & ids.is_null())
        named |= _where(rows["file"], lambda path: self.named_in(path, numbers=False))
        withheld = pl.lit(WITHHELD)
        return rows.with_columns(
            file=pl.when(named).then(withheld).otherwise("file"),
            text=pl.when(personal & ids.is_null()).then(withheld).otherwise("text"),
        ).filter(~theirs)

    def _quoted_in(self, text: str) -> bool:
        return any(run in self for run in _runs(text, TERM))

    def _fills_a_cell(self, text: pl.Series) -> pl.Series:
        """Not as a number, which in a sound row of someone else's is an amount."""
        cells = text.str.extract_all(CELL).to_frame().with_row_index()
        cells = cells.explode("text", empty_as_null=False)
        worded = cells["text"].str.contains(r"\p{L}")
        found = cells["index"].filter(_where(cells["text"], self.__contains__, worded))
        return pl.int_range(len(text), dtype=pl.UInt32, eager=True).is_in(found.implode())


def path_terms(path: str) -> Iterator[str]:
    """The stretches of a path that could be an id."""
    return _runs(path, PATH_TERM)


def _spellings(text: str) -> set[str]:
    """Version 0.1 stored and forgot `4.0` now as itself, and now as `4`."""
    if not text.isascii():
        text = re.sub("[\u200b\u2060\ufeff]", "", unicodedata.normalize("NFC", text))
    tidy = " ".join(text.split())
    bare = tidy.strip("\"'")
    number = WHOLE_NUMBER.fullmatch(bare)
    return {tidy, number[1], f"{number[1]}.0"} if number else {tidy, bare}


def _runs(text: str, term: re.Pattern[str]) -> Iterator[str]:
    """Every stretch of a few terms, since an id such as "Lee, Ann" has several."""
    spans = [found.span() for found in term.finditer(text)]
    for place, (start, _) in enumerate(spans):
        for _, end in spans[place : place + MOST_TERMS]:
            yield text[start:end]


def _where(
    values: pl.Series, test: Callable[[str], bool], among: pl.Series | None = None
) -> pl.Series:
    """Tests each distinct value once."""
    tested = values if among is None else values.filter(among)
    passed = pl.Series([v for v in tested.drop_nulls().unique() if test(v)], dtype=pl.String)
    found = values.is_in(passed.implode()).fill_null(False)
    return found if among is None else found & among.fill_null(False)
