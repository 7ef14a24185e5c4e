"""Find the rows that several files hold, as when a new export lies beside the old one.

A row counts as often as the file that has it most often: two bananas in one file are two, and
one in each of two files is one.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from diet2vec_assets.hierarchy.arrays import run_starts
from diet2vec_assets.layout import DAY_KEY, STORED_NUTRIENTS
from diet2vec_assets.sources.audit import Tally
from diet2vec_assets.sources.reader import read
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import Source
from diet2vec_assets.stages.stage import Step
from diet2vec_assets.store.database import connect, query, read_parquet
from diet2vec_assets.store.parquet import write_parquet

ITEM = ("meal", "occasion", "time")
AMOUNTS = ("servings", "grams", *STORED_NUTRIENTS, "weight_kg")

# `item` is a hash of a row's person, day, meal and food, and `exact` adds its amounts.
REPEATS = """
WITH ranked AS NOT MATERIALIZED (FROM rows JOIN files USING (file)),
days AS (
    SELECT file, count(*) AS own,
        sum(count(*)) OVER (PARTITION BY day_hash ORDER BY age) - count(*) AS newer
    FROM ranked GROUP BY day_hash, file, age
), compared AS (
    SELECT file, sum(least(own, newer)) AS compared FROM days GROUP BY file
), shared AS (
    FROM ranked
    WHERE item IN (SELECT item FROM rows GROUP BY item HAVING min(file) < max(file))
), exact AS (
    SELECT *, age > min(age) OVER (PARTITION BY exact, nth) AS same
    FROM (SELECT *, row_number() OVER (PARTITION BY exact, file ORDER BY line) AS nth FROM shared)
), items AS (
    SELECT file, line, same, age > min(age) OVER (PARTITION BY item, place) AS alike
    FROM (
        SELECT *, row_number() OVER (PARTITION BY item, file ORDER BY same DESC, line) AS place
        FROM exact
    )
), verdicts AS (
    SELECT file,
        -- A file that was cut up row by row shares its days, but hardly any rows.
        compared >= 50 AND count_if(same) < 0.1 * compared AS a_part,
        -- Where nearly every food is there again, other amounts are corrections.
        count_if(alike) >= greatest(0.8 * compared, 3)
            AND (count_if(same) >= 0.5 * compared OR count_if(alike) >= 10) AS exported_again
    FROM items JOIN compared USING (file) GROUP BY file, compared
)
SELECT DISTINCT file, line FROM items JOIN verdicts USING (file)
WHERE (same AND NOT a_part) OR (alike AND exported_again)
"""


def _day(rows: pl.DataFrame) -> pl.Expr:
    """A row's date as a number, or else its day number."""
    return pl.coalesce(pl.col(name).cast(pl.Int32) for name in ("date", "day") if name in rows)


def _day_hashes(rows: pl.DataFrame) -> pl.Series:
    return rows.select("user_id", day=_day(rows)).hash_rows()


def note_days(rows: pl.DataFrame, tally: Tally) -> None:
    """Rows of one person's day usually stand together, so only the first of them is looked at."""
    keys = rows.select(name for name in DAY_KEY if name in rows)
    firsts = keys[run_starts(keys)]
    tally.people.append(firsts["user_id"].unique())
    tally.days.append(_day_hashes(firsts).unique())


def with_repeats(
    step: Step, sources: Sequence[Source], tallies: Sequence[Tally]
) -> dict[int, Source]:
    """Those sources, by number, that hold rows of a newer file. Each now says which they are."""
    days = {number: pl.concat(t.days).unique() for number, t in enumerate(tallies) if t.days}
    if len(days) < 2:
        return {}
    every = pl.concat(days.values()).sort()
    shared = every.filter(every == every.shift()).unique()
    if shared.is_empty():
        return {}
    listed = pl.concat(d.to_frame("day").with_columns(file=pl.lit(n)) for n, d in days.items())
    tasks = listed.filter(pl.col("day").is_in(shared.implode())).partition_by("file")
    numbers = [int(task["file"][0]) for task in tasks]
    columns = set.intersection(*({*sources[n].columns} for n in numbers))
    work = [(n, sources[n], task["day"]) for n, task in zip(numbers, tasks, strict=True)]
    hashed = step.each(partial(_hash_rows, columns), work)
    recency = {
        n: _recency(sources[n], tallies[n], last)
        for n, (_, last) in zip(numbers, hashed, strict=True)
    }
    newest_first = sorted(numbers, key=recency.__getitem__, reverse=True)
    with connect(step.scratch) as connection:
        connection.register("files", pl.DataFrame({"file": newest_first}).with_row_index("age"))
        paths = [path for paths, _ in hashed for path in paths]
        connection.execute(f"CREATE VIEW rows AS FROM {read_parquet(paths)}")
        repeats = query(connection, REPEATS)
    return {
        number: replace(sources[number], repeated=rows["line"].sort())
        for (number,), rows in repeats.group_by("file")
    }


def _recency(source: Source, tally: Tally, last_day: int) -> tuple[Any, ...]:
    file = source.sheet.file
    return last_day, tally.kept, len(source.columns), file.path.stat().st_mtime_ns, file.name


def _hash_rows(
    columns: set[str], step: Step, task: tuple[int, Source, pl.Series]
) -> tuple[list[Path], int]:
    """Write the hashes of a source's rows on these days. Also returns the last of all its days."""
    number, source, days = task
    food = ["food_name"] if "food_name" in columns else [*columns & {"food_id"}]
    paths, last_day = [], 0
    for batch, (rows, _) in enumerate(read(source, step.settings)):
        if rows.is_empty():
            continue
        last_day = max(last_day, rows.select(_day(rows).max()).item())
        rows = rows.with_columns(shared=_day_hashes(rows)).filter(
            pl.col("shared").is_in(days.implode())
        )
        labels = [
            pl.col(name).cast(pl.String).str.to_lowercase()
            for name in (*ITEM, *food)
            if name in columns
        ]
        item = pl.struct("shared", *labels).hash()
        # The same number may be a few digits longer in a workbook than in a text file.
        amounts = [pl.col(name).round_sig_figs(6) for name in AMOUNTS if name in columns]
        hashes = rows.select(
            file=pl.lit(number),
            line=pl.col(LINE).cast(pl.Int64),
            day_hash="shared",
            item=item,
            exact=pl.struct(item.alias("item"), *amounts).hash(),
        )
        paths.append(step.scratch / f"{number}-{batch}.hashes")
        write_parquet(hashes, paths[-1])
    return paths, last_day
