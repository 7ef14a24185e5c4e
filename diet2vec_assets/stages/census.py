"""Count a diary as it streams past. Only a few bytes for each meal and day are kept."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import polars as pl

from diet2vec_assets.hierarchy.arrays import to_columns
from diet2vec_assets.layout import DAY_KEY, STORED_NUTRIENTS
from diet2vec_assets.sources.source import conform
from diet2vec_assets.sources.text import by_distinct
from diet2vec_assets.stages.eaten import NO_FOOD, FoodLookup, with_occasions
from diet2vec_assets.stages.foods import NUMBER
from diet2vec_assets.stages.meals import is_implausible

HASHES_HELD = 2_000_000  # before the repeats among them are dropped
NO_HASHES = pl.Series(dtype=pl.UInt64)


def _key(*columns: pl.Series) -> pl.Series:
    """A hash of each row. A null adds nothing to it, so an empty column costs nothing."""
    key = pl.zeros(len(columns[0]), pl.UInt64, eager=True)
    for seed, column in enumerate(columns):
        if column.null_count() < len(column):
            hashes = column.hash(seed)
            key ^= hashes * column.is_not_null().cast(pl.UInt64) if column.has_nulls() else hashes
    return key.alias("key")


@dataclass
class Census:
    lookup: FoodLookup | None
    gap_minutes: int
    totals: dict[str, float] = field(default_factory=dict)
    known: Counter[str] = field(default_factory=Counter)
    dates: set[date] = field(default_factory=set)
    meals: list[pl.Series] = field(default_factory=list)
    times: list[pl.DataFrame] = field(default_factory=list)
    days: list[pl.DataFrame] = field(default_factory=list)
    named: list[pl.Series] = field(default_factory=list)
    unnamed: list[pl.DataFrame] = field(default_factory=list)

    def add(self, rows: pl.DataFrame) -> None:
        rows = self._with_listed_nutrients(rows)
        for name in (name for name in STORED_NUTRIENTS if name in rows):
            self.totals[name] = self.totals.get(name, 0) + float(rows[name].sum())
            self.known[name] += rows[name].count()
        rows = conform(rows, "entries")
        day = _key(*rows.select(DAY_KEY))
        self.dates.update(rows["date"].filter(day.ne_missing(day.shift())).drop_nulls().unique())
        energy = pl.DataFrame([day, rows["calories"], rows["calories"].is_null().alias("gaps")])
        self.days.append(energy.group_by("key").sum())
        by_time = rows["meal"].is_null() & rows["occasion"].is_null() & rows["time"].is_not_null()
        labels = by_distinct(rows["meal"], lambda meals: meals.str.to_lowercase())
        meals = _key(day, labels, rows["occasion"]).filter(~by_time)
        self.meals.append(meals.filter(meals.ne_missing(meals.shift())).unique())
        self.times.append(pl.DataFrame([day, rows["time"]]).filter(by_time).unique())

    def _with_listed_nutrients(self, rows: pl.DataFrame) -> pl.DataFrame:
        entry = conform(rows, "entries")
        unlisted = entry.select("food_id", "food_name")
        if self.lookup:
            entry, amounts = self.lookup.as_eaten(entry)
            unlisted = unlisted.filter(entry[NUMBER] == NO_FOOD)
            rows = rows.with_columns(to_columns(amounts[:, :-1], STORED_NUTRIENTS))
        ids = unlisted["food_id"]
        if unlisted["food_name"].has_nulls():
            has_name = unlisted["food_name"].is_not_null()
            self.unnamed.append(ids.filter(~has_name).drop_nulls().hash().value_counts())
            ids = ids.filter(has_name)
        self.named.append(ids.drop_nulls().hash())
        if sum(map(len, self.named[1:])) > max(len(self.named[0]), HASHES_HELD):
            self.named = [pl.concat(self.named).unique()]
        return rows

    def result(self, entries: int, users: int) -> dict[str, Any]:
        return {
            "entries": entries,
            "users": users,
            "meals": pl.concat([NO_HASHES, *self.meals]).sort().n_unique() + self._timed_meals(),
            **self._days(),
            "first_date": min(self.dates).isoformat() if self.dates else None,
            "last_date": max(self.dates).isoformat() if self.dates else None,
            "totals": {
                name: round(self.totals[name], 3) if self.known[name] else None
                for name in STORED_NUTRIENTS
            },
            "coverage": {
                name: round(self.known[name] / max(entries, 1), 4) for name in STORED_NUTRIENTS
            },
            "named_foods": pl.concat([NO_HASHES, *self.named]).n_unique(),
            "unknown_foods": self._unknown_foods(),
        }

    def _timed_meals(self) -> int:
        if not self.times:
            return 0
        absent = dict.fromkeys(("date", "day", "meal", "occasion"), pl.lit(None, pl.String))
        times = pl.concat(self.times).select("time", user_id="key", **absent)
        return with_occasions(times, self.gap_minutes).n_unique(["user_id", "occasion"])

    def _days(self) -> dict[str, int]:
        if not self.days:
            return {"days": 0, "implausible_days": 0}
        days = pl.concat(self.days).group_by("key").sum()
        implausible = days.select(is_implausible(pl.col("gaps") == 0)).to_series()
        return {"days": len(days), "implausible_days": int(implausible.sum())}

    def _unknown_foods(self) -> int:
        """The entries whose food neither a table lists nor any entry names."""
        if not self.unnamed:
            return 0
        named = pl.col("food_id").is_in(pl.concat(self.named).implode())
        return int(pl.concat(self.unnamed).filter(~named)["count"].sum())
