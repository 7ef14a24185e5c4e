"""Turn what `diet2vec fetch nhanes` downloaded into the input of the peer and the NHANES scorers.

    python benchmarks/nhanes_input.py CYCLE_FOLDER... --categories FILE --out NHANES

The cycles are from 2003-2004 on. FILE gives USDA's WWEIA category of each food code: it is an
FNDDS "At A Glance" workbook, or a CSV file with `food_id` and `category`. NHANES/input holds the
reliable recalls of people aged 2 and up. NHANES/truth holds the categories, which no model sees.
"""

import argparse
import sys
from pathlib import Path

import polars as pl
import pyreadstat

NUTRIENTS = {
    "calories": "KCAL",
    "fat_g": "TFAT",
    "carbs_g": "CARB",
    "protein_g": "PROT",
    "saturated_fat_g": "SFAT",
    "cholesterol_mg": "CHOL",
    "sodium_mg": "SODI",
    "fiber_g": "FIBE",
    "sugar_g": "SUGR",
    "alcohol_g": "ALCO",
}
# CDC's occasion codes, in English and in Spanish. Every other is a snack.
MEALS = {
    **dict.fromkeys((1, 10, 11), "breakfast"),
    **dict.fromkeys((2, 5, 12), "lunch"),
    **dict.fromkeys((3, 4, 14), "dinner"),
}


def read(cycles: list[Path], table: str, columns: dict[str, str]) -> pl.DataFrame:
    """One of CDC's tables over all the cycles, with `columns` under their new names."""
    parts = []
    for cycle in cycles:
        files = [file for file in cycle.glob(f"*{table}*") if file.suffix.lower() == ".xpt"]
        if len(files) != 1:
            sys.exit(f"{cycle} must hold one {table} file.")
        cells, _ = pyreadstat.read_xport(
            str(files[0]), usecols=list(columns.values()), encoding="latin1", output_format="dict"
        )
        parts.append(pl.DataFrame(cells, strict=False).select(**columns))
    return pl.concat(parts).fill_nan(None)


def recalls(cycles: list[Path], day: int) -> pl.DataFrame:
    """An occasion is a run of lines with one occasion code."""
    variables = {"line": "ILINE", "status": "DRSTZ", "code": "_030Z", "food_id": "IFDCD"}
    variables |= {"grams": "IGRMS"} | {name: f"I{code}" for name, code in NUTRIENTS.items()}
    columns = {"user_id": "SEQN"} | {name: f"DR{day}{code}" for name, code in variables.items()}
    return (
        read(cycles, f"DR{day}IFF", columns)
        .cast(dict.fromkeys(("user_id", "code", "food_id"), pl.Int64))
        .filter(pl.col("status") == 1, pl.col("grams") > 0)
        .sort("user_id", "line")
        .with_columns(
            day=day,
            occasion=pl.col("code").rle_id().over("user_id").cast(pl.Int32) + 1,
            meal=pl.col("code").replace_strict(MEALS, default="snacks"),
        )
    )


def foods_of(eaten: pl.DataFrame, cycles: list[Path]) -> pl.DataFrame:
    """Nutrients per 100 g, over all that was eaten of each food. The last cycle names it."""
    names = read(cycles, "DRXFCD", {"food_id": "DRXFDCD", "food_name": "DRXFCLD"})
    names = names.cast({"food_id": pl.Int64}).unique("food_id", keep="last")
    per_100g = (pl.col(list(NUTRIENTS)).sum() / pl.col("grams").sum() * 100).round(3)
    nutrients = eaten.group_by("food_id").agg(per_100g)
    return nutrients.join(names, "food_id", "left").with_columns(serving_g=100.0).sort("food_id")


def categories_in(file: Path) -> pl.DataFrame:
    if file.suffix == ".xlsx":
        table = pl.read_excel(file, read_options={"header_row": 1})  # under the title
        table = table.select(food_id="Food code", category="WWEIA Category description")
    else:
        table = pl.read_csv(file, columns=["food_id", "category"])
    return table.cast({"food_id": pl.Int64}).drop_nulls().unique("food_id", keep="last")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cycles", type=Path, nargs="+")
    parser.add_argument("--categories", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    cycles, out = options.cycles, options.out

    people = read(cycles, "DEMO", {"user_id": "SEQN", "age": "RIDAGEYR"}).cast(pl.Int64)
    eaten = pl.concat(recalls(cycles, day) for day in (1, 2))
    people = people.filter(pl.col("age") >= 2).join(eaten, "user_id", "semi")
    eaten = eaten.join(people, "user_id", "semi").sort("user_id", "day", "line")
    foods = foods_of(eaten, cycles)
    categories = categories_in(options.categories).join(foods, "food_id", "semi")

    (out / "input").mkdir(parents=True)
    (out / "truth").mkdir()
    entries = eaten.select("user_id", "day", "occasion", "meal", "food_id", "grams")
    entries.write_parquet(out / "input/entries-nhanes.parquet")
    foods.write_parquet(out / "input/foods.parquet")
    people.write_parquet(out / "input/users.parquet")
    categories.sort("food_id").write_parquet(out / "truth/categories.parquet")
    scored = len(entries.join(categories, "food_id", "semi")) / len(entries)
    print(f"{len(entries):,} entries, {len(foods):,} foods and {len(people):,} people.")
    print(f"{scored:.1%} of the entries have a category. The scorers leave out the rest.")


if __name__ == "__main__":
    main()
