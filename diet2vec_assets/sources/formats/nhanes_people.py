"""NHANES's people: demographics, body measures and the survey's design."""

from dataclasses import replace

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.columns import Column, mapped
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source
from diet2vec_assets.sources.transport import narrowed

FORMAT = "nhanes"
CYCLE_YEARS, PRE_PANDEMIC_YEARS = 2, 3.2
PEOPLE_OF_2017_2018 = range(93_703, 102_957)
CODES = {"age": "ridageyr", "stratum": "sdmvstra", "psu": "sdmvpsu"}
MEASURES = {
    "income_to_poverty": "indfmpir",
    "height_cm": "bmxht",
    "weight_kg": "bmxwt",
    "bmi": "bmxbmi",
    "waist_cm": "bmxwaist",
}
LABELLED = {
    "sex": ("riagendr", ["male", "female"]),
    "ethnicity": (
        "ridreth1",
        ["Mexican American", "other Hispanic", "non-Hispanic white", "non-Hispanic black", "other"],
    ),
}


def recall_day(sheet: Sheet) -> int | None:
    """Which day's foods a sheet holds, if any."""
    if not sheet.has("seqn"):
        return None
    return 1 if sheet.find("dr1ifdcd", "drdifdcd") else 2 if sheet.find("dr2ifdcd") else None


def _users(sheet: Sheet, facts: dict[str, pl.Expr], derived: dict[str, str]) -> Source:
    rows = sheet.adding(
        sheet.code("seqn").alias("user_id"), *(fact.alias(name) for name, fact in facts.items())
    )
    found, derived = {"user_id": Column("user_id")}, {"user_id": "seqn"} | derived
    return Source(FORMAT, "users", rows, found, extras=tuple(facts), derived=derived)


def demographics_and_measures(sheet: Sheet) -> list[Source]:
    facts = {name: sheet.code(code) for name, code in CODES.items() if sheet.has(code)}
    for name, (code, labels) in LABELLED.items():
        if sheet.has(code):
            label = sheet.code(code).replace_strict(dict(enumerate(labels, 1)), default=None)
            written = sheet.worded(code)
            usual = {text.lower(): text for text in labels}
            facts[name] = label.fill_null(
                written.str.to_lowercase().replace_strict(usual, default=written)
            )
    facts |= {name: sheet.number(code) for name, code in MEASURES.items() if sheet.has(code)}
    derived = CODES | MEASURES | {name: code for name, (code, _) in LABELLED.items()}
    return [_users(sheet, facts, derived)] if facts else []


def _years(sheet: Sheet) -> float:
    return PRE_PANDEMIC_YEARS if sheet.has("wtdrd1pp") else CYCLE_YEARS


def first_person(sheet: Sheet) -> int:
    people = narrowed(sheet, [sheet.find("seqn")]).sample.select(sheet.code("seqn").min())
    return int(people.item() or 0)


def survey_weights(sheet: Sheet, given: Given) -> list[Source]:
    """Each cycle's weights sum to the population, so pooled cycles share it by their length."""
    if recall_day(sheet) != 1 or not sheet.find("wtdrd1", "wtdrd1pp"):
        return []
    cycles = {first_person(s): _years(s) for s in given.sheets if recall_day(s) == 1}
    if PRE_PANDEMIC_YEARS in cycles.values() and any(p in PEOPLE_OF_2017_2018 for p in cycles):
        raise Refusal(
            "The P_ files of 2017-2020 hold the people of 2017-2018 again, under other numbers. "
            "Use one or the other."
        )
    second_days = {first_person(s) for s in given.sheets if recall_day(s) == 2}
    both_days = len(second_days) >= len(cycles) and sheet.find("wtdr2d", "wtdr2dpp")
    day_one = ("wtdrd1", "wtdrd1pp")
    chosen = {
        "survey_weight": ("wtdr2d", "wtdr2dpp") if both_days else day_one,
        "survey_weight_day1": day_one,
    }
    share = _years(sheet) / sum(cycles.values())
    facts = {name: sheet.number(*names).replace(0, None) * share for name, names in chosen.items()}
    used = [sheet.find(*names) for names in [("seqn",), *chosen.values()]]
    used += [column.header for column in mapped(sheet.header, given.settings.columns).values()]
    derived = {name: " ".join(names) for name, names in reversed(chosen.items())}
    source = _users(narrowed(sheet, used), facts, derived)
    each_once = pl.col("user_id").is_first_distinct()
    return [replace(source, sheet=source.sheet.transformed(lambda rows: rows.filter(each_once)))]
