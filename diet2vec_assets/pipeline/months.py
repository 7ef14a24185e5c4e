"""The partitions of `entries`: the months that a home has stored."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import dagster as dg

from diet2vec_assets.stages.shards import MONTH, UNDATED, month_of
from diet2vec_assets.store.builds import Build, digest

ENTRIES = "entries"
EVERYTHING = "all"  # the one partition of a home with no months yet, so that the UI can launch


class Month(NamedTuple):
    rows: int
    version: str


class _Months(dg.DynamicPartitionsDefinition):
    """The UI lists the stored months, but `dg launch` may name any, to load it the first time."""

    def has_partition_key(self, partition_key: str, *args: Any, **kwargs: Any) -> bool:
        return bool(re.fullmatch(f"{MONTH}|{EVERYTHING}", partition_key))

    def get_partition_keys_in_range(self, partition_key_range: dg.PartitionKeyRange) -> list[str]:
        first, last = map(month_of, partition_key_range)
        inside = [key for key in self.get_partition_keys() if first < month_of(key) < last]
        return [*dict.fromkeys([partition_key_range.start, *inside, partition_key_range.end])]


MONTHS_NAME = "diet2vec_months"
MONTHS = _Months(name=MONTHS_NAME)


def stored_months(entries: Build | None) -> dict[str, Month]:
    """By partition key, in order."""
    shards = defaultdict(list)
    for shard, record in entries.shards.get(ENTRIES, {}).items() if entries else ():
        shards[month_of(shard)].append(record)
    return {
        month or UNDATED: Month(sum(record["rows"] for record in records), digest(records))
        for month, records in sorted(shards.items())
    }


def launched_months(run: dg.DagsterRun, stored: Sequence[str]) -> tuple[str, str] | None:
    """The range that a run is limited to. One that covers every stored month takes new ones too."""
    first, last = (
        run.tags.get(f"dagster/asset_partition_range_{end}") or run.tags.get("dagster/partition")
        for end in ("start", "end")
    )
    if first is None or last is None or EVERYTHING in (first, last):
        return None
    first, last = month_of(first), month_of(last)
    return None if all(first <= month_of(key) <= last for key in stored) else (first, last)
