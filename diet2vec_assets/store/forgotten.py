"""People who asked to be removed, known only by a salted hash of their id."""

import hashlib
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Forgotten:
    salt: str = ""
    hashes: tuple[str, ...] = ()

    def hash(self, user_id: str) -> str:
        return hashlib.blake2b(user_id.encode(), key=self.salt.encode(), digest_size=16).hexdigest()

    def remove_from(self, rows: pl.DataFrame) -> pl.DataFrame:
        column = next((name for name in ("user_id", "_user_id") if name in rows), None)
        if not self.hashes or column is None:
            return rows
        hashes = set(self.hashes)
        gone = [user for user in rows[column].drop_nulls().unique() if self.hash(user) in hashes]
        return rows.filter(~pl.col(column).is_in(gone).fill_null(False)) if gone else rows
