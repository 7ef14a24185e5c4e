"""What the users table says of people: their place in a survey's design, and their traits."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.asset import Step

# Each part of a survey's design, and the setting that names its column.
DESIGN = {"weight": "survey_weight_column", "stratum": "stratum_column", "psu": "psu_column"}
DESIGN_SETTINGS = tuple(DESIGN.values())
PART_NAMES = {"weight": "survey weight", "stratum": "stratum", "psu": "sampling unit"}

LEAST_GROUP = 5  # a rarer value might name a person
MOST_LEVELS = 30
MOST_CODES = 6  # whole numbers with so few values, such as sex as 1 and 2, are codes
RARE = "(other)"


@dataclass(frozen=True)
class Trait:
    name: str
    groups: pl.Series  # an Enum: a category's levels, or a measurement's quartiles
    numbers: pl.Series | None = None  # only of a measurement


def _users(step: Step) -> pl.DataFrame:
    if "users" not in step.inputs:
        return pl.DataFrame(schema={"user_id": pl.String})
    return step["users"].read("users").with_columns(pl.selectors.float().fill_nan(None))


def _design_columns(table: pl.DataFrame, settings: Settings) -> dict[str, str]:
    """The column that holds each part of the design, for the parts that there are."""
    spelled = {name.casefold(): name for name in table.columns}
    found = {}
    for part, setting in DESIGN.items():
        name = getattr(settings, setting)
        column = name if name in table.columns else spelled.get(name.casefold())
        if column and table[column].null_count() < len(table):
            found[part] = column
        elif name and name != Settings.model_fields[setting].default:
            raise Refusal(
                f"The users table has no column {name!r} with a {PART_NAMES[part]} in it. "
                f"Its columns are: {', '.join(table.columns)}."
            )
    if "weight" in found and not table[found["weight"]].dtype.is_numeric():
        raise Refusal(
            f"The survey weights in {found['weight']!r} are not all numbers. Mend them, or "
            "ignore them with --survey-weight-column ''."
        )
    return found


def design(step: Step) -> pl.DataFrame:
    """`user_id`, and whichever of `weight`, `stratum` and `psu` exist. Null is unusable."""
    table = _users(step)
    columns = _design_columns(table, step.settings)
    table = table.select("user_id", **{part: table[name] for part, name in columns.items()})
    if "weight" not in table:
        return table
    weight = pl.col("weight").cast(pl.Float64)
    return table.with_columns(pl.when((weight > 0) & weight.is_finite()).then(weight))


def traits(step: Step, user_ids: pl.Series) -> list[Trait]:
    """What the users table says of these people, in their order, apart from the design."""
    table = _users(step)
    # A weight that the settings ignore is still not a trait of the person.
    usual = [Settings.model_fields[setting].default for setting in DESIGN.values()]
    of_design = {*_design_columns(table, step.settings).values(), *usual}
    rows = user_ids.to_frame().join(table, on="user_id", how="left", maintain_order="left")
    return traits_of([column for column in rows if column.name not in {"user_id", *of_design}])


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
