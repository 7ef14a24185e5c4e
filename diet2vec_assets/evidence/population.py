"""How common each diet word is, and who has it."""

import polars as pl

from diet2vec_assets.diary.people import diet_words
from diet2vec_assets.diary.words import described, renaming
from diet2vec_assets.evidence import users
from diet2vec_assets.evidence.survey import ESTIMATE, Survey
from diet2vec_assets.evidence.users import LEAST_GROUP, Trait
from diet2vec_assets.layout import RATIOS, STORED_NUTRIENTS
from diet2vec_assets.stages.asset import Facts, Report, Step, asset

FIGURES = tuple(ESTIMATE.values())
INTAKE = (*RATIOS, *STORED_NUTRIENTS)
EVERYONE = 0  # stands for all words together; their ids start at 1
LABELS = ("source", "variable", "level", "statistic")
CHARACTERISTICS = pl.Schema(
    {"group": pl.Int64}
    | dict.fromkeys(LABELS, pl.String)
    | {"people": pl.Int64}
    | dict.fromkeys(FIGURES, pl.Float64)
)


class PrevalenceFacts(Facts):
    design: list[str]  # whichever of weight, stratum and psu the estimates use
    method: str = ""  # its part of the methods paragraph


@asset(
    "evidence",
    inputs=("diet_words", "diets"),
    optional=("users",),
    settings=users.DESIGN_SETTINGS,
    revision=3,
    shows_names=True,
    relabel=renaming(diet_prevalence="diet", diet_characteristics="diet"),
)
def diet_prevalence(step: Step) -> Report:
    """One row a diet word in a subgroup, with its share of people.

    `diet_characteristics` has each word's means and shares. Errors follow the survey's design.
    """
    words, design = diet_words(step.inputs), users.design(step).drop_nulls()
    # People of the survey who kept no diary are still part of its design.
    rows = design.join(words, on="user_id", how="left") if design.width > 1 else words.drop_nulls()
    diets = step["diets"].scan("diets").select("user_id", *INTAKE).collect()
    rows = rows.join(diets, on="user_id", how="left").sort("user_id")
    word = rows["word"].cast(pl.Int64)
    if not word.count():
        return Report(skipped="Nobody with a diet word has a usable place in the survey's design.")
    survey, counted = Survey(rows), word.is_not_null()
    traits = [t for t in users.traits(step, rows["user_id"]) if t.groups.filter(counted).count()]
    intake = [c.cast(pl.Float64) for c in rows.select(INTAKE) if c.filter(counted).count()]
    prevalence = _named(step, _prevalence(survey, word, traits))
    characteristics = _named(step, _characteristics(survey, word, traits, intake))
    step.draft.write("diet_prevalence", prevalence)
    step.draft.write("diet_characteristics", characteristics)
    method = survey.method(word.count())
    step.draft.set_facts(PrevalenceFacts(design=design.columns[1:], method=method))
    overall = prevalence.filter(pl.col("variable").is_null()).drop("variable", "level", "name")
    return Report({"people": word.count(), "variables": len(traits)}, overall.head(20).to_dicts())


def _named(step: Step, table: pl.DataFrame) -> pl.DataFrame:
    table = table.with_columns(pl.col("word").replace(EVERYONE, None).cast(pl.Int32))
    name = described(step.inputs, "diet").alias("name")
    return table.select("word", name, pl.exclude("word"))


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


def _prevalence(survey: Survey, word: pl.Series, traits: list[Trait]) -> pl.DataFrame:
    parts = [_shares(survey, word, _everyone(word))]
    for trait in traits:
        shares = _shares(survey, word, _codes(trait)).filter(pl.col("of") >= LEAST_GROUP)
        parts.append(shares.with_columns(_level(trait, "group"), variable=pl.lit(trait.name)))
    table = pl.concat([CHARACTERISTICS.to_frame(), *parts], how="diagonal")
    table = table.select("value", "variable", "level", "people", *FIGURES)
    return table.rename({"value": "word", "estimate": "prevalence"})


def _characteristics(
    survey: Survey, word: pl.Series, traits: list[Trait], intake: list[pl.Series]
) -> pl.DataFrame:
    def means(values: pl.Series, groups: pl.Series) -> pl.DataFrame:
        # A figure about a handful of people is a figure about each of them.
        shown = pl.when(pl.col("people") >= LEAST_GROUP).then(pl.col(FIGURES)).name.keep()
        return survey.means(values, groups).with_columns(shown, statistic=pl.lit("mean"))

    def shares(trait: Trait, groups: pl.Series) -> pl.DataFrame:
        table = _shares(survey, _codes(trait), groups).filter(pl.col("of") >= LEAST_GROUP)
        return table.with_columns(_level(trait, "value"), statistic=pl.lit("share"))

    parts = [CHARACTERISTICS.to_frame()]
    for groups in (_everyone(word), word):
        for trait in traits:
            table = shares(trait, groups) if trait.numbers is None else means(trait.numbers, groups)
            parts.append(table.with_columns(source=pl.lit("users"), variable=pl.lit(trait.name)))
        for values in intake:
            table = means(values, groups)
            parts.append(table.with_columns(source=pl.lit("diary"), variable=pl.lit(values.name)))
    table = pl.concat(parts, how="diagonal").select(CHARACTERISTICS.names())
    return table.sort("group", maintain_order=True).rename({"group": "word"})
