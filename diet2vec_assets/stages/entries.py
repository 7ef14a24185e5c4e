"""The diary, in shards of one month of one bucket of people."""

import zlib
from collections import defaultdict
from pathlib import Path

import polars as pl
import pyarrow as pa

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.audit import Tally
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import Source, conform
from diet2vec_assets.sources.text import by_distinct
from diet2vec_assets.stages.loading import conclude, kept_rows
from diet2vec_assets.stages.shards import BUCKETS, UNDATED, month_of, shard_name
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.builds import Draft, Report, content_digest

Piece = tuple[Path, int]  # a spill file, and a record batch in it


def load(step: Step) -> Report:
    sources = step.context.inventory().of("entries")
    if not sources:
        return Report(skipped="The input has no diary.")
    spilled = step.each(_spill, enumerate(sources))
    pieces: dict[str, list[Piece]] = defaultdict(list)
    for _, found in spilled:
        for shard, piece in found:
            pieces[shard].append(piece)
    report = conclude(step, sources, [tally for tally, _ in spilled])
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
    tally, path = Tally(), step.scratch / f"{number}.arrow"
    pieces: list[tuple[str, Piece]] = []
    with path.open("wb") as file:
        for rows in kept_rows(step, number, source, tally):
            for shard, part in _split(rows.drop(LINE)).items():
                pieces.append((shard, (path, file.tell())))
                part.write_ipc_stream(file)
    return tally, pieces


def _split(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    bucket = by_distinct(rows["user_id"], buckets).cast(pl.Int32)
    month = pl.Series([0], dtype=pl.Int32)
    if "date" in rows:
        month = by_distinct(rows["date"], _month_numbers).fill_null(0)
    parts = rows.with_columns(_shard=month * BUCKETS + bucket).partition_by(
        "_shard", as_dict=True, include_key=False
    )
    return {_name(*divmod(code, BUCKETS)): part for (code,), part in parts.items()}


def buckets(user_ids: pl.Series) -> pl.Series:
    """CRC-32 gives a person the same bucket on every machine and in every version."""
    return pl.Series([zlib.crc32(user.encode()) % BUCKETS for user in user_ids], dtype=pl.Int32)


def _month_numbers(dates: pl.Series) -> pl.Series:
    return dates.dt.year() * 100 + dates.dt.month().cast(pl.Int32)


def _name(month: int, bucket: int) -> str:
    return shard_name(f"{month // 100}-{month % 100:02}" if month else UNDATED, bucket)


def _gather(step: Step, task: tuple[str, list[Piece]]) -> bool:
    """Store one shard. Returns whether a backfill left it behind its files."""
    shard, pieces = task
    rows = pl.concat(map(_read_piece, pieces), how="diagonal") if pieces else None
    months, earlier = step.context.months, step.draft.earlier("entries", shard)
    if months is None or months[0] <= month_of(shard) <= months[1]:
        if rows is not None:
            write_shard(step.draft, shard, rows)
        return False
    if earlier:
        step.draft.reuse("entries", shard, earlier["digest"])
    return earlier.get("digest") != (None if rows is None else _digest(rows))


def _read_piece(piece: Piece) -> pl.DataFrame:
    path, offset = piece
    with pa.OSFile(str(path)) as file:
        file.seek(offset)
        return pl.DataFrame(pa.ipc.open_stream(file).read_all())


def _digest(rows: pl.DataFrame) -> str:
    filled = sorted(column.name for column in rows if column.null_count() < len(rows))
    return content_digest(rows.select(filled))


def write_shard(draft: Draft, shard: str, rows: pl.DataFrame) -> None:
    made_from = _digest(rows)
    if not draft.reuse("entries", shard, made_from):
        rows = conform(rows, "entries")
        filled = [column.name for column in rows if column.null_count() < len(rows)]
        draft.write("entries", rows, shard, made_from, filled=filled)
