"""What the users table says of people: their place in a survey's design, and their traits."""

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.evidence.traits import Trait, traits_of
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.asset import Step

# Each part of a survey's design, and the setting that names its column.
DESIGN = {"weight": "survey_weight_column", "stratum": "stratum_column", "psu": "psu_column"}
DESIGN_SETTINGS = tuple(DESIGN.values())
PART_NAMES = {"weight": "survey weight", "stratum": "stratum", "psu": "sampling unit"}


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
