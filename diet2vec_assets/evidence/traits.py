"""Which columns of a users table can describe a group of people, and how."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

LEAST_GROUP = 5  # a rarer value might name a person
MOST_LEVELS = 30
MOST_CODES = 6  # whole numbers with so few values, such as sex as 1 and 2, are codes
RARE = "(other)"


@dataclass(frozen=True)
class Trait:
    name: str
    groups: pl.Series  # an Enum: a category's levels, or a measurement's quartiles
    numbers: pl.Series | None = None  # only of a measurement


def traits_of(columns: Iterable[pl.Series]) -> list[Trait]:
    """Leaves out what cannot be summarised: dates, free text, and columns with one value."""
    found = []
    for column in columns:
        known = column.drop_nulls()
        if column.dtype.is_numeric():
            numbers = column.cast(pl.Float64).replace([np.inf, -np.inf], None)
            values = numbers.drop_nulls()
            if values.n_unique() > MOST_CODES or (values % 1 != 0).any():
                if values.n_unique() > 1:
                    found.append(Trait(column.name, _quartiles(numbers), numbers))
                continue
            column = numbers.cast(pl.Int64, strict=False).alias(column.name)
        elif column.dtype not in (pl.String, pl.Boolean, pl.Categorical, pl.Enum):
            continue
        counts = column.drop_nulls().alias("level").value_counts().sort("level")
        common = counts.filter(pl.col("count") >= LEAST_GROUP)
        common = common.top_k(MOST_LEVELS, by=["count", "level"]).sort("level")
        if len(common) and len(counts) > 1 and common["count"].sum() >= len(known) / 2:
            found.append(Trait(column.name, _levels(column, common["level"])))
    return found


def _levels(column: pl.Series, common: pl.Series) -> pl.Series:
    text, levels = column.cast(pl.String), common.cast(pl.String).to_list()
    pooled = text.clone().scatter((~text.is_in(levels)).fill_null(False).arg_true(), RARE)
    return pooled.cast(pl.Enum(list(dict.fromkeys([*levels, RARE]))))


def _quartiles(numbers: pl.Series) -> pl.Series:
    values = numbers.drop_nulls().to_numpy()
    cuts = sorted({float(f"{cut:.4g}") for cut in np.quantile(values, [0.25, 0.5, 0.75])})
    labels = [
        f"up to {cuts[0]:g}",
        *(f"over {low:g} to {high:g}" for low, high in pairwise(cuts)),
        f"over {cuts[-1]:g}",
    ]
    band = pl.Series(np.searchsorted(cuts, numbers.fill_null(0).to_numpy()))
    band = band.scatter(numbers.is_null().arg_true(), None)
    return pl.Series(labels, dtype=pl.Enum(labels)).gather(band)
