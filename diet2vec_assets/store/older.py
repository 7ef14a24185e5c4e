"""Read the tables of older builds with today's columns. The files stay as they were written.

A table from before alcohol was stored lacks `alcohol_g`, and its ratios are shares of the three
macronutrients alone. It is read with alcohol unknown, and with ratios of the row's own calories.
"""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from diet2vec_assets.layout import KCAL_PER_GRAM, MACRO_RATIOS
from diet2vec_assets.store.database import identifier, read_parquet

# Each column is SQL that both Polars and DuckDB take.
_PARTS = [f"{kcal} * {name}" for name, kcal in KCAL_PER_GRAM.items()]
_MACROS = " + ".join(_PARTS)
_ENERGY = f"NULLIF(CASE WHEN calories > {_MACROS} THEN calories ELSE {_MACROS} END, 0)"
_AS_READ = {"alcohol_g": "CAST(NULL AS DOUBLE)"}
_SUMMED = {"alcohol_g": "CAST(NULL AS REAL)"}
_SHARED = {
    **_SUMMED,
    **{
        ratio: f"CAST({part} / {_ENERGY} AS REAL)"
        for ratio, part in zip(MACRO_RATIOS, _PARTS, strict=True)
    },
    "alcohol_ratio": "CAST(NULL AS REAL)",
}
COLUMNS = {
    **dict.fromkeys(("entries", "_listed", "foods"), _AS_READ),
    **dict.fromkeys(("meals", "food_word_profiles", "meal_word_profiles"), _SUMMED),
    **dict.fromkeys(("days", "diets"), _SHARED | {"_energy": f"CAST({_ENERGY} AS REAL)"}),
    "diet_word_profiles": _SHARED,
}


def _replacements(table: str, paths: Sequence[Path]) -> dict[str, str]:
    if table not in COLUMNS:
        return {}
    stored = pl.scan_parquet(paths[0], glob=False).collect_schema()
    return {} if "alcohol_g" in stored else COLUMNS[table]


def scan(table: str, paths: Sequence[Path]) -> pl.LazyFrame:
    rows = pl.scan_parquet(list(paths), glob=False)
    replaced = _replacements(table, paths)
    return rows.with_columns(pl.sql_expr(sql).alias(name) for name, sql in replaced.items())


def relation(table: str, paths: Sequence[Path]) -> str:
    """`scan`, as what follows FROM in DuckDB."""
    if not (replaced := _replacements(table, paths)):
        return read_parquet(paths)
    columns = (
        f"{replaced.get(name, identifier(name))} AS {identifier(name)}"
        for name in scan(table, paths).collect_schema()
    )
    return f"(SELECT {', '.join(columns)} FROM {read_parquet(paths)})"
