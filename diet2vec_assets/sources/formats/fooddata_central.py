"""FoodData Central's CSV download: `food.csv`, with its nutrients and portions in other files."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.sources.audit import LAB_SAMPLE, OLD_RECORD, REPAIRED, Notes
from diet2vec_assets.sources.columns import Column
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given, Source, Unusable
from diet2vec_assets.sources.spellings import KJ_PER_KCAL

# Nutrient ids, the best first. Their names change between releases, and some releases of the
# survey foods give USDA's older three-digit numbers in their place.
NUTRIENT_IDS = {
    "calories": (1008, 208, 2048, 2047),
    "kj": (1062, 268),
    "fat_g": (1004, 204, 1085),
    "carbs_g": (1005, 205, 1050),
    "protein_g": (1003, 203),
    "saturated_fat_g": (1258, 606),
    "cholesterol_mg": (1253, 601),
    "sodium_mg": (1093, 307),
    "fiber_g": (1079, 291, 2033),
    "sugar_g": (2000, 269, 1063),
    "alcohol_g": (1018, 221),
}
# The nutrients of a liquid are per 100 ml, so its serving in ml scales them as grams would.
LABEL_UNITS = ["g", "grm", "gm", "ml", "mlt"]
ROUNDING_G = 2  # how far under zero carbohydrate by difference can honestly be
DERIVED = {"food_name": "description", "category": "foodcategoryid", "filter": "datatype"}
ID, NAME, OUTDATED = "\0id", "\0name", "\0outdated"


def _lists_foods(sheet: Sheet) -> bool:
    return sheet.has("fdcid", "datatype", "description")


def recognise(sheet: Sheet, given: Given) -> list[Source] | None:
    if not _lists_foods(sheet):
        if sheet.looks_plain() and not sheet.has("fdcid"):
            return None
        keyed = sheet.find("id", "fdcid", "nutrientid", "foodnutrientid", "fdcidofsamplefood")
        is_named_so = sheet.file.location.name.startswith(("Download", "food_", "lab_", "all_"))
        spare = keyed or sheet.file.member or is_named_so
        if spare and any(map(_lists_foods, given.beside(sheet))):
            return []
        if sheet.has("fdcid", "nutrientid"):
            raise Unusable("This is one part of FoodData Central. Give the whole zip or folder.")
        return None
    tables = {table.file.location.stem.lower(): table for table in given.beside(sheet)}
    amounts = [s for s in given.beside(sheet) if s.has("fdcid", "nutrientid", "amount")]
    if not amounts:
        raise Refusal("FoodData Central's food_nutrient.csv is missing. Give the whole download.")
    details = cache(partial(_details, sheet, amounts[0], tables))
    rows = sheet.setting_aside(LAB_SAMPLE, sheet.label("datatype").str.contains("sample|acquisi"))
    name = sheet.text("description").alias(NAME)
    rows = rows.adding(sheet.code("fdcid").alias(ID), name, _category(sheet, tables))
    rows = rows.transformed(partial(_joined, details)).setting_aside(OLD_RECORD, pl.col(OUTDATED))
    found = sheet.columns({"food_id": "fdcid"}) | {"food_name": Column(NAME)}
    found |= {name: Column(name, per_100g=True) for name in NUTRIENT_IDS}
    found |= {name: Column(name) for name in ("category", "serving_g")}
    source = Source("fooddata_central", "foods", rows, found, decimal="point", derived=DERIVED)
    return [replace(source, adjust=_adjust)]


def _category(foods: Sheet, tables: dict[str, Sheet]) -> pl.Expr:
    """Survey foods have their own list, and some releases write the name in place of its id."""
    names: dict[str, str] = {}
    for table in filter(None, map(tables.get, ("wweia_food_category", "food_category"))):
        code = table.text("id", "wweiafoodcategory", "wweiafoodcategorycode").alias("code")
        name = table.text("description", "wweiafoodcategorydescription").alias("name")
        names.update(table.whole().select(code, name).drop_nulls().rows())
    stated = foods.text("foodcategoryid")
    written = pl.when(stated.str.contains(r"\p{L}")).then(stated)
    return stated.replace_strict(names, default=written, return_dtype=pl.String).alias("category")


def _picked(sheet: Sheet, keep: pl.Expr, **columns: pl.Expr) -> pl.DataFrame:
    key = sheet.code("fdcid").alias(ID)
    return pl.concat(batch.filter(keep).select(key, **columns) for batch in sheet.batches())


def _details(foods: Sheet, amounts: Sheet, tables: dict[str, Sheet]) -> pl.DataFrame:
    """One row a food. Numbers stay text here, for the one reader to parse and audit."""
    nutrient, amount = amounts.code("nutrientid"), amounts.text("amount")
    wanted = [code for codes in NUTRIENT_IDS.values() for code in codes]
    keep = nutrient.is_in(wanted) & (amount != "")
    long = _picked(amounts, keep, code=nutrient.cast(pl.Int16), amount=amount)
    details = long.select(pl.col(ID).unique())
    for name, codes in NUTRIENT_IDS.items():
        rank = pl.col("code").replace_strict({code: rank for rank, code in enumerate(codes)})
        best = long.filter(pl.col("code").is_in(codes)).sort(rank, "amount")
        best = best.unique(ID, keep="first").select(ID, pl.col("amount").alias(name))
        details = details.join(best, ID, "left")
    details = details.join(_servings(tables), ID, "full", coalesce=True)
    outdated = _outdated(foods, tables).to_frame().with_columns(pl.lit(True).alias(OUTDATED))
    return details.join(outdated, ID, "full", coalesce=True)


def _outdated(foods: Sheet, tables: dict[str, Sheet]) -> pl.Series:
    """`food.csv` keeps a food's earlier records, each under an id of its own."""
    found, everything = [pl.Series(ID, dtype=pl.Int64)], pl.lit(True)
    if current := tables.get("foundation_food"):
        records = _picked(foods, foods.label("datatype") == "foundation_food")
        found.append(records.join(_picked(current, everything), ID, "anti")[ID])
    if labels := tables.get("branded_food"):
        barcode = labels.label("gtinupc").str.strip_chars_start("0")
        published = foods.text("publicationdate").str.to_date("%Y-%m-%d", strict=False)
        records = _picked(labels, barcode != "", barcode=barcode)
        records = records.join(_picked(foods, everything, published=published), ID)
        superseded = ~pl.col("barcode").is_last_distinct()
        found.append(records.sort("published", ID).filter(superseded)[ID])
    return pl.concat(found).unique()


def _servings(tables: dict[str, Sheet]) -> pl.DataFrame:
    """A label's serving, aisle and brand, or else the first household portion."""
    text = pl.String
    found = [pl.DataFrame(schema={ID: pl.Int64, "serving_g": text, "aisle": text, "brand": text})]
    if labels := tables.get("branded_food"):
        in_grams = labels.label("servingsizeunit").is_in(LABEL_UNITS)
        size = pl.when(in_grams).then(labels.text("servingsize"))
        aisle = labels.text("brandedfoodcategory")
        brand = pl.coalesce(labels.text(n).replace("", None) for n in ("brandname", "brandowner"))
        found.append(_picked(labels, pl.lit(True), serving_g=size, aisle=aisle, brand=brand))
    if portions := tables.get("food_portion"):
        grams, order = portions.text("gramweight"), portions.code("seqnum")
        listed = _picked(portions, grams.str.contains("[1-9]"), serving_g=grams, order=order)
        found.append(listed.sort("order", "serving_g", nulls_last=True).drop("order"))
    return pl.concat(found, how="diagonal").unique(ID, keep="first")


def _joined(details: Callable[[], pl.DataFrame], rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.join(details(), ID, "left", maintain_order="left")
    # "Original" says little until the brand follows it.
    name, brand = pl.col(NAME), pl.col("brand")
    unbranded = ~name.str.to_lowercase().str.contains(brand.str.to_lowercase(), literal=True)
    name = pl.when(unbranded).then(name + ", " + brand).otherwise(name)
    return rows.with_columns(name.alias(NAME), category=pl.coalesce("aisle", "category"))


def _adjust(values: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    rounded = values["carbs_g"].is_between(-ROUNDING_G, 0, closed="left").fill_null(False)
    notes.add(REPAIRED, "carbohydrate by difference under zero, taken as zero", rounded)
    return values.with_columns(
        calories=pl.coalesce("calories", pl.col("kj") / KJ_PER_KCAL),
        carbs_g=pl.when(rounded).then(0).otherwise("carbs_g"),
    )
