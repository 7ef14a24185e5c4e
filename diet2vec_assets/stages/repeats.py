"""Find the rows that several files hold, as when a new export lies beside the old one.

A row counts as often as the file that has it most often: two bananas in one file are two, and
one in each of two files is one.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import run_starts
from diet2vec_assets.layout import DAY_KEY
from diet2vec_assets.sources.audit import Tally
from diet2vec_assets.sources.reader import read
from diet2vec_assets.sources.sheet import LINE
from diet2vec_assets.sources.source import SCHEMAS, Source
from diet2vec_assets.stages.asset import Step
from diet2vec_assets.store.database import connect, query, read_parquet
from diet2vec_assets.store.parquet import write_parquet

MEAL = ("meal", "occasion", "time")
# Two exports may round differently, so amounts are compared to this many decimals.
AMOUNTS = {"servings": 2, "grams": 0, "calories": 0, "weight_kg": 1}
BLANK = pl.DataFrame(schema=SCHEMAS["entries"] | SCHEMAS["weights"])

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
    tally.people.update(firsts["user_id"].unique())
    tally.days.append(_day_hashes(firsts).unique())
    tally.filled |= {column.name for column in rows if column.count()}


def with_repeats(
    step: Step, sources: Sequence[Source], tallies: Sequence[Tally]
) -> dict[int, Source]:
    """Those sources, by number, that hold rows of a newer file. Each now says which they are."""
    shared = _shared_days(tallies)
    if not shared:
        return {}
    common = _common_columns(shared, tallies)
    tasks = [(number, sources[number], days, common[number]) for number, days in shared.items()]
    paths, last_days = zip(*step.each(_hash_rows, tasks), strict=True)
    recency = {
        number: (last_day, *_recency(sources[number], tallies[number]))
        for number, last_day in zip(shared, last_days, strict=True)
    }
    newest_first = sorted(shared, key=recency.__getitem__, reverse=True)
    with connect(step.scratch) as connection:
        connection.register("files", pl.DataFrame({"file": newest_first}).with_row_index("age"))
        connection.execute(f"CREATE VIEW rows AS FROM {read_parquet(chain(*paths))}")
        repeats = query(connection, REPEATS)
    return {
        number: replace(sources[number], repeated=rows["line"].sort())
        for (number,), rows in repeats.group_by("file")
    }


def _shared_days(tallies: Sequence[Tally]) -> dict[int, pl.Series]:
    """For each source that has any, the people's days that another has too."""
    days = [
        pl.concat(tally.days).unique().to_frame("day").with_columns(file=number)
        for number, tally in enumerate(tallies)
        if tally.days
    ]
    if len(days) < 2:
        return {}
    shared = pl.concat(days).filter(pl.col("day").is_duplicated())
    return {number: rows["day"] for (number,), rows in shared.group_by("file")}


def _common_columns(shared: dict[int, pl.Series], tallies: Sequence[Tally]) -> dict[int, set[str]]:
    """For each source, the columns of all those that it is linked to by shared days."""
    from scipy.sparse import coo_array  # slow to import, and seldom needed here
    from scipy.sparse.csgraph import connected_components

    days = pl.concat(d.to_frame().with_columns(file=number) for number, d in shared.items())
    links = days.select("file", first=pl.col("file").min().over("day")).unique().to_numpy().T
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), (len(tallies), len(tallies)))
    _, groups = connected_components(graph, directed=False)
    common: dict[int, set[str]] = {}
    for number in shared:
        filled = tallies[number].filled
        common[groups[number]] = common.get(groups[number], filled) & filled
    return {number: common[groups[number]] for number in shared}


def _recency(source: Source, tally: Tally) -> tuple[Any, ...]:
    file = source.sheet.file
    return tally.kept, len(tally.filled), file.path.stat().st_mtime_ns, file.name


def _hash_rows(step: Step, task: tuple[int, Source, pl.Series, set[str]]) -> tuple[list[Path], int]:
    """Write the hashes of a source's rows on these days. Also returns the last of all its days."""
    number, source, days, common = task
    # A column that some file lacks is left out, unless nothing else would tell meals or foods.
    meal = [name for name in MEAL if name in common] or MEAL
    food = pl.coalesce("food_name", "food_id") if "food_name" in common else pl.col("food_id")
    labels = (label.cast(pl.String).str.to_lowercase() for label in (food, *map(pl.col, meal)))
    amounts = [pl.col(name).round(places) for name, places in AMOUNTS.items() if name in common]
    item = pl.struct("day_hash", *labels).hash().alias("item")
    paths, last_day = [], 0
    for batch, (rows, _) in enumerate(read(source, step.settings)):
        if rows.is_empty():
            continue
        last_day = max(last_day, rows.select(_day(rows).max()).item())
        rows = pl.concat([BLANK, rows.with_columns(day_hash=_day_hashes(rows))], how="diagonal")
        hashes = rows.filter(pl.col("day_hash").is_in(days.implode())).select(
            "day_hash",
            item,
            exact=pl.struct(item, *amounts).hash(),
            file=pl.lit(number),
            line=pl.col(LINE).cast(pl.Int64),
        )
        paths.append(step.scratch / f"{number}-{batch}.hashes")
        write_parquet(hashes, paths[-1])
    return paths, last_day
