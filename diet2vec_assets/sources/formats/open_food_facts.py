"""Open Food Facts: the database's export, and the export of a search.

The first has label values per 100 g, with every nutrient but energy and alcohol in grams. The
second has them as they were typed in, each with its unit, per 100 g or per serving.
"""

import re
from dataclasses import replace

import polars as pl

from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.sources.amounts import measured
from diet2vec_assets.sources.audit import REPAIRED, SET_ASIDE, Notes
from diet2vec_assets.sources.columns import Column, simplified
from diet2vec_assets.sources.delimited import unquoted
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source
from diet2vec_assets.sources.spellings import ENERGY, GRAMS, KJ_PER_KCAL, MILLIGRAMS, SALT, Units

GRAMS_IN_A_ML_OF_ALCOHOL = 0.789
# Each column's headers less their ending, its units, and the unit of the database's export.
HEADERS: dict[str, tuple[str, Units, str]] = {
    "calories": ("energykcal", ENERGY, "kcal"),
    "from_kj": ("energy energykj", ENERGY, "kj"),
    "fat_g": ("fat", GRAMS, "g"),
    "carbs_g": ("carbohydratestotal carbohydrates", GRAMS, "g"),
    "labelled_carbs": ("carbohydrates", GRAMS, "g"),
    "protein_g": ("proteins", GRAMS, "g"),
    "saturated_fat_g": ("saturatedfat", GRAMS, "g"),
    "cholesterol_mg": ("cholesterol", MILLIGRAMS, "g"),
    "sodium_mg": ("sodium", MILLIGRAMS, "g"),
    "salt": ("salt", SALT, "g"),
    "fiber_g": ("fiber", GRAMS, "g"),
    "sugar_g": ("sugars", GRAMS, "g"),
    "alcohol_g": ("alcohol", {"vol": GRAMS_IN_A_ML_OF_ALCOHOL}, "vol"),  # always % by volume
}
STANDS_IN_FOR = {"from_kj": "calories", "labelled_carbs": "carbs_g", "salt": "sodium_mg"}
SERVING_G = (1, 2000)
CODE, NAME, CATEGORY, BLANK = "\0code", "\0name", "\0category", "\0blank"
PER_SERVING = "\0per serving"


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    names = _name_headers(sheet)
    per_100g = _nutrients(sheet, "100g")
    stated, as_typed = per_100g or _nutrients(sheet, "value"), not per_100g
    if not stated or not any(name.startswith("productname") for name in names):
        return None
    if sheet.separator == "\t" and sheet.has("createddatetime"):
        sheet = unquoted(sheet)  # in the site's own export, a quotation mark is only a character
    found = dict(stated)
    for helper, name in STANDS_IN_FOR.items():
        if helper in found and name not in found:
            found[name] = found.pop(helper)
    found |= {"food_id": Column(CODE), "food_name": Column(NAME), "category": Column(CATEGORY)}
    found["per_serving"] = Column(PER_SERVING)
    if header := sheet.find("servingquantity"):
        found["serving_g"] = Column(header, loose=True)
    else:
        found["serving_g"] = measured(sheet.find("servingsize") or BLANK)
    group = sheet.text("pnnsgroups2").replace("unknown", None)
    main = sheet.text("maincategoryen", "maincategory").str.replace(r"^\w\w:", "")
    # A spreadsheet rounds a barcode to 8.41E+12, but the product's address still has it.
    rounded = sheet.label("code").str.contains(r"e\+\d")
    address = sheet.text("url").str.extract(r"/product/(\d+)")
    per_serving = (sheet.label("nutritiondataper") == "serving") & as_typed
    rows = sheet.adding(
        pl.when(rounded).then(address).otherwise(sheet.text("code")).alias(CODE),
        pl.coalesce(sheet.text(name).replace("", None) for name in names).alias(NAME),
        pl.coalesce(group, main).alias(CATEGORY),
        per_serving.cast(pl.Int8).alias(PER_SERVING),
        pl.lit(None, pl.Float64).alias(BLANK),
    )
    derived = {
        "food_id": "code",
        "food_name": " ".join(names),
        "category": "pnnsgroups2 maincategoryen maincategory",
        "unit": "nutritiondataper" * as_typed,
    }
    for name, column in stated.items():
        plain = STANDS_IN_FOR.get(name, name)
        derived[plain] = f"{derived.get(plain, '')} {simplified(column.header)}"
    reason = "barcode rounded by a spreadsheet, so the id is from the url or name"
    source = Source("open_food_facts", "foods", rows, found, decimal="point", adjust=_adjust)
    return [replace(source, marks=[(REPAIRED, reason, rounded)], derived=derived, scaled=True)]


def _name_headers(sheet: Sheet) -> list[str]:
    """A product has a name in some languages only. English comes first."""
    names = {simplified(header) for header in sheet.header}
    return sorted(
        (name for name in names if re.fullmatch(r"(product|generic)name([a-z]{2})?", name)),
        key=lambda name: (name[0] == "g", len(name), not name.endswith("en"), name),
    )


def _nutrients(sheet: Sheet, ending: str) -> dict[str, Column]:
    found = {}
    for name, (stems, units, usual) in HEADERS.items():
        if stem := next((stem for stem in stems.split() if sheet.has(stem + ending)), None):
            unit_header = sheet.find(f"{stem}unit") if ending == "value" else ""
            column = Column(sheet.find(stem + ending), units[usual], units=units)
            found[name] = replace(column, unit_header=unit_header)
    return found


def _adjust(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """To the nutrients of one serving, which is 100 g where the product gives none."""
    absent = (pl.lit(None, pl.Float64).alias(name) for name in HEADERS if name not in values)
    values = values.with_columns(absent)
    # Some releases copied the kJ into the kcal column.
    kj = (values["from_kj"] * KJ_PER_KCAL).round(3)
    copied = ((values["calories"].round(3) == kj) & (kj > 0)).fill_null(False)
    notes.add(REPAIRED, "the kcal column repeats the kJ, so the kJ were converted", copied)
    notes.add(SET_ASIDE, "no food_name", values["food_name"].is_null())
    per_100g = pl.col("per_serving") == 0
    grams = pl.when(pl.col("serving_g").is_between(*SERVING_G)).then("serving_g")
    hundreds = pl.col("serving_g") / 100
    return values.with_columns(
        calories=pl.coalesce(pl.when(~copied).then("calories"), "from_kj"),
        carbs_g=pl.coalesce("carbs_g", "labelled_carbs"),
        sodium_mg=pl.coalesce("sodium_mg", "salt"),
        serving_g=pl.coalesce(grams, pl.when(per_100g).then(100)),
    ).with_columns(
        pl.col(NUTRIENTS) * pl.when(per_100g).then(hundreds).otherwise(1),
        pl.col("alcohol_g") * hundreds,
    )
