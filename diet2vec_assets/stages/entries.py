"""The diary, in shards of one month of one bucket of people."""

import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.hierarchy.arrays import run_starts
from diet2vec_assets.sources.audit import Tally
from diet2vec_assets.sources.dates import FIRST_DATE
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import Source, conform
from diet2vec_assets.sources.text import by_distinct
from diet2vec_assets.stages import loading
from diet2vec_assets.stages.asset import Report, Step
from diet2vec_assets.stages.diary_files import diary_files, every_file_read, refuse_lost_diary
from diet2vec_assets.stages.repeats import with_repeats
from diet2vec_assets.stages.shards import BUCKETS, UNDATED, month_of, shard_name
from diet2vec_assets.store.builds import Draft, content_digest
from diet2vec_assets.store.parquet import write_parquet

Piece = tuple[Path, int, int]  # a spill file, and the start and length of a Parquet table in it
BYTES_TO_SPILL = 64 << 20  # by Polars' estimate, which is about half of what the rows take


@loading.input_asset(
    checks={
        "every_file_read": "Every file of the input is a table that diet2vec knows.",
        "ids_differ_beyond_case": "No two user ids differ in letter case alone.",
    }
)
def entries(step: Step) -> Report:
    """One row a diary entry, in the plain layout."""
    inventory = step.context.inventory()
    sources = inventory.of("entries")
    if not sources:
        refuse_lost_diary(step)
        return Report(skipped="The input has no diary.")
    spilled = step.each(_spill, enumerate(sources))
    repeating = with_repeats(step, sources, [tally for tally, _ in spilled])
    for number, again in zip(repeating, step.each(_spill, repeating.items()), strict=True):
        spilled[number] = again
    pieces: dict[str, list[Piece]] = defaultdict(list)
    for _, found in spilled:
        for shard, piece in found:
            pieces[shard].append(piece)
    tallies = [tally for tally, _ in spilled]
    report, ids = loading.conclude(step, sources, tallies), loading.people(tallies)
    report.files = diary_files(step, sources, tallies)
    report.checks["ids_differ_beyond_case"] = loading.ids_differ_beyond_case(ids)
    report.checks["every_file_read"] = every_file_read(step, ids)
    if not report.checks["most_rows_kept"].passed:
        return report
    earlier = step.draft.previous.shards.get("entries", {}) if step.draft.previous else {}
    behind = step.each(_gather, [(shard, pieces[shard]) for shard in sorted({*pieces, *earlier})])
    if "entries" not in step.draft.shards:
        raise Refusal("The input is empty: the diary has a header but no entries.")
    report.figures["rows"] = step.draft.total("entries")
    report.figures["months"] = len({month_of(shard) for shard in step.draft.shards["entries"]})
    report.incomplete = any(behind)
    return report


def _spill(step: Step, numbered: tuple[int, Source]) -> tuple[Tally, list[tuple[str, Piece]]]:
    """Sort a source's rows into shards on disk, a batch at a time."""
    number, source = numbered
    tally, path = Tally(), step.scratch / f"{number}.pieces"
    pieces: list[tuple[str, Piece]] = []
    with path.open("wb") as file:
        for rows in _in_bulk(loading.kept_rows(step, number, source, tally)):
            for shard, part in _split(rows):
                start, table = file.tell(), io.BytesIO()
                write_parquet(part, table)
                pieces.append((shard, (path, start, file.write(table.getbuffer()))))
    return tally, pieces


def _in_bulk(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """One batch may touch hundreds of shards, and tiny pieces are slow to write and read."""
    held, size = [], 0.0
    for batch in batches:
        held.append(batch.drop(LINE))
        size += held[-1].estimated_size()
        if size >= BYTES_TO_SPILL:
            yield pl.concat(held, how="diagonal", rechunk=True)
            held, size = [], 0
    if held:
        yield pl.concat(held, how="diagonal", rechunk=True)


def _split(rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    # Rows of one person's day usually stand together, so their shard is worked out once.
    keys = rows.select(name for name in ("user_id", "date") if name in rows)
    starts = run_starts(keys)
    codes = by_distinct(keys["user_id"][starts], buckets).to_numpy()
    if "date" in rows:
        codes = codes + BUCKETS * _month_numbers(keys["date"][starts]).fill_null(0).to_numpy()
    codes = codes.astype(np.uint16).repeat(np.diff(starts, append=len(rows)))
    rows, sizes = rows[np.argsort(codes, kind="stable").astype(np.uint32)], np.bincount(codes)
    bounds = [0, *sizes.cumsum().tolist()]
    for code in np.flatnonzero(sizes).tolist():
        yield _name(*divmod(code, BUCKETS)), rows[bounds[code] : bounds[code + 1]]


def buckets(user_ids: pl.Series) -> pl.Series:
    """CRC-32 gives a person the same bucket on every machine and in every version."""
    return pl.Series([zlib.crc32(user.encode()) % BUCKETS for user in user_ids], dtype=pl.Int32)


def _month_numbers(dates: pl.Series) -> pl.Series:
    """From 1, for the first month that the reader accepts. 0 is undated."""
    return (dates.dt.year() - FIRST_DATE.year) * 12 + dates.dt.month().cast(pl.Int32)


def _name(month: int, bucket: int) -> str:
    years, months = divmod(month - 1, 12)
    return shard_name(f"{FIRST_DATE.year + years}-{months + 1:02}" if month else UNDATED, bucket)


def _gather(step: Step, task: tuple[str, list[Piece]]) -> bool:
    """Store one shard. Returns whether a backfill left it behind its files."""
    shard, pieces = task
    rows = _read_pieces(pieces) if pieces else None
    months, earlier = step.context.months, step.draft.earlier("entries", shard)
    if months is None or months[0] <= month_of(shard) <= months[1]:
        if rows is not None:
            write_shard(step.draft, shard, rows)
        return False
    if earlier:
        step.draft.reuse("entries", shard, earlier["digest"])
    return earlier.get("digest") != (None if rows is None else _digest(rows))


def _read_pieces(pieces: list[Piece]) -> pl.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = []
    for path, start, length in pieces:
        with path.open("rb") as file:
            file.seek(start)
            piece = pq.ParquetFile(pa.BufferReader(file.read(length)))
        tables.append(piece.read(use_threads=False))
    return pl.DataFrame(pa.concat_tables(tables, promote_options="default"))


def _digest(rows: pl.DataFrame) -> str:
    filled = sorted(column.name for column in rows if column.null_count() < len(rows))
    return content_digest(rows.select(filled))


def write_shard(draft: Draft, shard: str, rows: pl.DataFrame) -> None:
    made_from = _digest(rows)
    if not draft.reuse("entries", shard, made_from):
        rows = conform(rows, "entries")
        filled = [column.name for column in rows if column.null_count() < len(rows)]
        draft.write("entries", rows, shard, made_from, filled=filled)
