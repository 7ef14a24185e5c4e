"""Open Food Facts' export: label values per 100 g, with every nutrient but energy in grams."""

from dataclasses import replace

import polars as pl

from diet2vec_assets.sources.audit import REPAIRED, Notes
from diet2vec_assets.sources.columns import KJ_PER_KCAL, SODIUM_MG_PER_SALT_G, Column
from diet2vec_assets.sources.delimited import unquoted
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source

PER_100G = {
    "calories": "energykcal100g",
    "kj": "energy100g energykj100g",
    "fat_g": "fat100g",
    "carbs_g": "carbohydrates100g",
    "total_carbs": "carbohydratestotal100g",
    "protein_g": "proteins100g",
    "saturated_fat_g": "saturatedfat100g",
    "cholesterol_mg": "cholesterol100g",
    "sodium_mg": "sodium100g",
    "salt": "salt100g",
    "fiber_g": "fiber100g",
    "sugar_g": "sugars100g",
}
FACTORS = {"cholesterol_mg": 1000, "sodium_mg": 1000, "salt": SODIUM_MG_PER_SALT_G}
SERVING_G = (1, 2000)
CODE, NAME, CATEGORY, SERVING, BLANK = "\0code", "\0name", "\0category", "\0serving", "\0blank"


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    stated = sheet.columns(PER_100G, per_100g=True)
    if not sheet.has("productname") or not stated:
        return None
    if sheet.separator == "\t" and sheet.has("createddatetime"):
        sheet = unquoted(sheet)  # in the site's own export, a quotation mark is only a character
    found = {name: Column(BLANK, per_100g=True) for name in PER_100G} | stated
    found |= {name: replace(found[name], factor=factor) for name, factor in FACTORS.items()}
    found["food_id"] = Column(CODE)
    found |= {"food_name": Column(NAME), "category": Column(CATEGORY), "serving_g": Column(SERVING)}
    group = sheet.text("pnnsgroups2").replace("unknown", None)
    main = sheet.text("maincategoryen", "maincategory").str.replace(r"^\w\w:", "")
    grams = sheet.number("servingquantity")
    # A spreadsheet rounds a barcode to 8.41E+12, but the product's address still has it.
    rounded = sheet.label("code").str.contains(r"e\+\d")
    address = sheet.text("url").str.extract(r"/product/(\d+)")
    rows = sheet.adding(
        pl.when(rounded).then(address).otherwise(sheet.text("code")).alias(CODE),
        pl.coalesce(sheet.text("productname"), sheet.text("genericname")).alias(NAME),
        pl.coalesce(group, main).alias(CATEGORY),
        pl.when(grams.is_between(*SERVING_G)).then(grams).alias(SERVING),
        pl.lit(None, pl.Float64).alias(BLANK),
    )
    rows = rows.setting_aside("no food_name", pl.col(NAME).is_null())
    marks = [
        (REPAIRED, "barcode rounded by a spreadsheet, so the id is from the url or name", rounded)
    ]
    return [
        Source(
            "open_food_facts", "foods", rows, found, decimal="point", marks=marks, adjust=_adjust
        )
    ]


def _adjust(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    # Some releases copied the kJ into the kcal column.
    copied = ((values["calories"] == values["kj"]) & (values["kj"] > 0)).fill_null(False)
    notes.add(REPAIRED, "the kcal column repeats the kJ, so the kJ were converted", copied)
    return values.with_columns(
        calories=pl.coalesce(pl.when(~copied).then("calories"), pl.col("kj") / KJ_PER_KCAL),
        carbs_g=pl.coalesce("total_carbs", "carbs_g"),
        sodium_mg=pl.coalesce("sodium_mg", "salt"),
    )
