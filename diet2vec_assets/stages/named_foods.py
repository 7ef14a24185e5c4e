"""The foods that only the diary names."""

from functools import partial
from pathlib import Path

import polars as pl

from diet2vec_assets.layout import STORED_NUTRIENTS
from diet2vec_assets.stages.asset import Step
from diet2vec_assets.store import older
from diet2vec_assets.store.database import connect, query, read_parquet
from diet2vec_assets.store.parquet import write_parquet

PEOPLE_FOR_A_PUBLIC_NAME = 5
ENTRIES_AT_ONCE = 4_000_000  # DuckDB cannot spill these aggregates, so they come in parts
COLUMNS = ("food_id", "food_name", "user_id", "_coded", "grams", *STORED_NUTRIENTS)

_NUTRIENTS = ", ".join(STORED_NUTRIENTS)
_KNOWN = " + ".join(f"({name} IS NOT NULL)::INT" for name in STORED_NUTRIENTS)
# A food that only the diary names takes its commonest spelling, and as its serving the portion
# that was logged most often and most fully.
NAMED_FOODS = f"""
WITH named AS NOT MATERIALIZED (
    FROM entries ANTI JOIN listed USING (food_id)
    WHERE food_id IS NOT NULL AND food_name IS NOT NULL
), spellings AS (
    SELECT food_id, arg_min(food_name, (-uses, food_name)) AS food_name
    FROM (SELECT food_id, food_name, count(*) AS uses FROM named GROUP BY ALL) GROUP BY food_id
), loggers AS (
    SELECT food_id, lower(food_name) AS spelling,
        bool_or(coalesce(_coded, false)) OR count(DISTINCT user_id) >= $people AS public
    FROM named GROUP BY ALL
), portions AS (
    SELECT food_id, unnest(max((uses * ({_KNOWN}) * (1 + coalesce(calories > 0, false)::INT),
        {{{", ".join(f"'{name}': {name}" for name in STORED_NUTRIENTS)}, 'serving_g': grams}}))[2])
    FROM (SELECT food_id, grams, {_NUTRIENTS}, count(*) AS uses FROM named GROUP BY ALL)
    GROUP BY food_id
)
SELECT spellings.food_id, food_name, NULL::VARCHAR AS category, serving_g, {_NUTRIENTS},
    false AS listed, public
FROM spellings
JOIN portions USING (food_id)
JOIN loggers ON loggers.food_id = spellings.food_id AND spelling = lower(food_name)
"""


def named_foods(step: Step, listed: pl.DataFrame) -> tuple[pl.DataFrame, bool] | None:
    """The foods that are not `listed`, and whether their names must stay out of logs."""
    records = step["entries"].shards["entries"]
    shards = [shard for shard, record in records.items() if "food_name" in record["filled"]]
    if not shards:
        return None
    count = sum(records[shard]["rows"] for shard in shards) // ENTRIES_AT_ONCE + 1
    parts = [[step["entries"].path("entries", shard) for shard in shards]]
    if count > 1:
        parts = [*map(list, zip(*step.each(partial(_split, count), shards), strict=True))]
    found = []
    with connect(step.scratch) as connection:
        connection.register("listed", listed)
        for files in parts:
            entries = older.relation("entries", files)
            connection.execute(f"CREATE OR REPLACE VIEW entries AS FROM {entries}")
            found.append(query(connection, NAMED_FOODS, {"people": PEOPLE_FOR_A_PUBLIC_NAME}))
        everyone = read_parquet(step["entries"].paths("entries"))
        few = f"SELECT DISTINCT user_id FROM {everyone} LIMIT {PEOPLE_FOR_A_PUBLIC_NAME}"
        small = len(query(connection, few)) < PEOPLE_FOR_A_PUBLIC_NAME
    foods = pl.concat(found)
    # So few people can hide nothing from each other, but their words must stay out of logs.
    return (foods.with_columns(public=True), not foods["public"].all()) if small else (foods, False)


def _split(count: int, step: Step, shard: str) -> list[Path]:
    """One file for each part. All the entries of a food fall in the same part."""
    rows = step["entries"].read("entries", shard, COLUMNS)
    part = rows["food_id"].hash() % count
    paths = [step.scratch / f"{shard}-{number}.parquet" for number in range(count)]
    for number, path in enumerate(paths):
        write_parquet(rows.filter(part == number), path)
    return paths
