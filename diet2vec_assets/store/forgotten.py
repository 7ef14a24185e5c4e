"""People who asked to be removed, known only by a salted hash of their id."""

import hashlib
from dataclasses import dataclass

import polars as pl

TELLING_COLUMNS = ("user_id", "_user_id", "reason", "text")  # all that `remove_from` reads


@dataclass(frozen=True)
class Forgotten:
    salt: str = ""
    hashes: tuple[str, ...] = ()

    def hash(self, user_id: str) -> str:
        return hashlib.blake2b(user_id.encode(), key=self.salt.encode(), digest_size=16).hexdigest()

    def remove_from(self, rows: pl.DataFrame) -> pl.DataFrame:
        if not self.hashes:
            return rows
        if "user_id" in rows:
            return rows.filter(~self._are_theirs(rows["user_id"]))
        if "_user_id" not in rows:
            return rows
        # In an audit row with shifted cells, the id may be any of them.
        shifted = pl.when(pl.col("reason").str.contains("cells than the header")).then("text")
        cells = rows.select(shifted.str.extract_all(r'[^,;|\t"]+')).with_row_index()
        cells = cells.explode("text", empty_as_null=False)
        hidden = cells["index"].filter(self._are_theirs(cells["text"].str.strip_chars()))
        is_hidden = pl.row_index().is_in(hidden.implode())
        return rows.filter(~self._are_theirs(rows["_user_id"]), ~is_hidden)

    def _are_theirs(self, ids: pl.Series) -> pl.Series:
        hashes = set(self.hashes)
        gone = [user for user in ids.drop_nulls().unique() if self.hash(user) in hashes]
        return ids.is_in(pl.Series(gone, dtype=pl.String).implode()).fill_null(False)
