"""How common each diet word is, and who has it."""

import polars as pl

from diet2vec_assets.diary.words import renaming
from diet2vec_assets.evidence import people
from diet2vec_assets.evidence.survey import ESTIMATE, Survey
from diet2vec_assets.evidence.traits import LEAST_GROUP, Trait
from diet2vec_assets.layout import RATIOS, STORED_NUTRIENTS
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.store.builds import Facts, Report

FIGURES = tuple(ESTIMATE.values())
INTAKE = (*RATIOS, *STORED_NUTRIENTS)
EVERYONE = 0  # stands for all words together; their ids start at 1
NO_TEXT = pl.lit(None, pl.String)


class PrevalenceFacts(Facts):
    design: list[str]  # whichever of weight, stratum and psu the estimates use
    people: int
    strata: int
    units: int
    lonely_strata: int  # those with one sampling unit


@asset(
    "evidence",
    inputs=("diet_words", "diets"),
    optional=("users",),
    settings=people.DESIGN_SETTINGS,
    revision=2,
    shows_names=True,
    relabel=renaming(diet_prevalence="diet", diet_characteristics="diet"),
)
def diet_prevalence(step: Step) -> Report:
    """One row a diet word in a subgroup, with its share of people.

    `diet_characteristics` has each word's means and shares. Errors follow the survey's design.
    """
    words, design = people.diet_words(step), people.design(step).drop_nulls()
    # People of the survey who kept no diary are still part of its design.
    rows = design.join(words, on="user_id", how="left") if design.width > 1 else words.drop_nulls()
    diets = step["diets"].scan("diets").select("user_id", *INTAKE).collect()
    rows = rows.join(diets, on="user_id", how="left").sort("user_id")
    word = rows["word"].cast(pl.Int64)
    if not word.count():
        return Report(skipped="Nobody with a diet word has a usable place in the survey's design.")
    survey, names = Survey(rows), people.word_names(step)
    traits = [
        trait
        for trait in people.traits(step, rows["user_id"])
        if trait.groups.filter(word.is_not_null()).count()
    ]
    prevalence = _named(_prevalence(survey, word, traits), names)
    intake = [rows[name].cast(pl.Float64) for name in INTAKE]
    step.draft.write("diet_prevalence", prevalence)
    step.draft.write(
        "diet_characteristics", _named(_characteristics(survey, word, traits, intake), names)
    )
    step.draft.set_facts(
        PrevalenceFacts(design=design.columns[1:], people=word.count(), **survey.counts())
    )
    overall = prevalence.filter(pl.col("variable").is_null()).drop("variable", "level", "name")
    return Report({"people": word.count(), "variables": len(traits)}, overall.head(20).to_dicts())


def _named(table: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    table = table.with_columns(pl.col("word").replace(EVERYONE, None).cast(pl.Int32))
    table = table.join(names, on="word", how="left", maintain_order="left")
    return table.select("word", "name", pl.exclude("word", "name"))


def _shares(survey: Survey, values: pl.Series, groups: pl.Series) -> pl.DataFrame:
    """Every value in every group, with `people` who have it, out of `of`."""
    pairs = pl.DataFrame({"group": groups, "value": values}).drop_nulls()
    cells = (
        pairs.group_by("group")
        .len("of")
        .join(pairs.select("value").unique(), how="cross")
        .join(pairs.group_by("group", "value").len("people"), on=["group", "value"], how="left")
        .join(survey.shares(values, groups).drop("people"), on=["group", "value"], how="left")
    )
    # A share of nobody or of everybody has no error that linearisation could give.
    inside = pl.col("people").is_between(1, pl.col("of") - 1)
    return cells.sort("group", "value").with_columns(
        pl.col("people", "of").fill_null(0).cast(pl.Int64),
        pl.col("estimate").fill_null(0),
        pl.when(inside).then(pl.col(FIGURES[1:])).name.keep(),
    )


def _codes(trait: Trait) -> pl.Series:
    return trait.groups.to_physical().cast(pl.Int64)


def _level(trait: Trait, code: str) -> pl.Expr:
    levels = dict(zip(_codes(trait), trait.groups, strict=True))
    return pl.col(code).replace_strict(levels, return_dtype=pl.String).alias("level")


def _everyone(word: pl.Series) -> pl.Series:
    return word * 0 + EVERYONE


def _withheld(table: pl.DataFrame, group_size: pl.Expr) -> pl.DataFrame:
    """A figure about a handful of people is a figure about each of them."""
    return table.with_columns(pl.when(group_size >= LEAST_GROUP).then(pl.col(FIGURES)).name.keep())


def _prevalence(survey: Survey, word: pl.Series, traits: list[Trait]) -> pl.DataFrame:
    parts = [_shares(survey, word, _everyone(word)).with_columns(variable=NO_TEXT, level=NO_TEXT)]
    for trait in traits:
        shares = _shares(survey, word, _codes(trait)).filter(pl.col("of") >= LEAST_GROUP)
        parts.append(
            shares.with_columns(pl.lit(trait.name).alias("variable"), _level(trait, "group"))
        )
    table = pl.concat(parts).rename({"value": "word"})
    return table.select("word", "variable", "level", "people", *FIGURES).rename(
        {"estimate": "prevalence"}
    )


def _characteristics(
    survey: Survey, word: pl.Series, traits: list[Trait], intake: list[pl.Series]
) -> pl.DataFrame:
    def means(values: pl.Series, groups: pl.Series) -> pl.DataFrame:
        table = survey.means(values, groups).sort("group")
        return _withheld(table, pl.col("people")).with_columns(
            level=NO_TEXT, statistic=pl.lit("mean")
        )

    def shares(trait: Trait, groups: pl.Series) -> pl.DataFrame:
        table = _shares(survey, _codes(trait), groups).filter(pl.col("of") >= LEAST_GROUP)
        return table.with_columns(_level(trait, "value"), statistic=pl.lit("share"))

    parts = []
    for groups in (_everyone(word), word):
        tables = [
            ("users", t.name, shares(t, groups) if t.numbers is None else means(t.numbers, groups))
            for t in traits
        ]
        known = [values for values in intake if values.filter(word.is_not_null()).count()]
        tables += [("diary", values.name, means(values, groups)) for values in known]
        parts += [
            table.with_columns(source=pl.lit(source), variable=pl.lit(name))
            for source, name, table in tables
        ]
    schema = {"group": pl.Int64} | dict.fromkeys(
        ("source", "variable", "level", "statistic"), pl.String
    )
    empty = pl.DataFrame(
        schema={**schema, "people": pl.Int64, **dict.fromkeys(FIGURES, pl.Float64)}
    )
    table = pl.concat([empty, *(part.select(empty.columns) for part in parts)])
    return table.sort("group", maintain_order=True).rename({"group": "word"})
