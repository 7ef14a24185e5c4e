import argparse

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.advice.goals import GOALS
from diet2vec_assets.cli.output import print_json, remark, say
from diet2vec_assets.cli.similar import HEADINGS, add_food, print_filled
from diet2vec_assets.foods.portions import written

CHANGES = HEADINGS | {
    "saturated_fat_g": "sat fat",
    "sugar_g": "sugar",
    "fiber_g": "fiber",
    "cholesterol_mg": "cholesterol",
    "nutrient_score": "nutrient score",
}
LEGEND = "The figures are the changes that one swap makes (sodium and cholesterol in mg)."
BASIS = (
    "Healthier is by nutrients alone: a higher nutrient score, which weighs energy, saturated fat, "
    "sugar and sodium against fiber and protein, after the UK nutrient profiling model."
)
ALWAYS_SHOWN = ("calories", "saturated_fat_g", "sugar_g", "sodium_mg", "protein_g")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_food(parser)
    parser.add_argument(
        "--user", help="go through what this person eats most, or suit FOOD to them"
    )
    parser.add_argument(
        "--goal", action="append", default=[], help=f"one of {', '.join(GOALS)}; may be repeated"
    )
    parser.add_argument(
        "--perceived",
        action=argparse.BooleanOptionalAction,
        default=False,
        help="also show how healthy people think each food is; downloads a 90 MB model once",
    )
    parser.add_argument("--count", type=int, default=5, help="how many (default: %(default)s)")


def main(options: argparse.Namespace) -> None:
    advisor, food = diet2vec.Advisor(options.home), " ".join(options.food) or None
    rows = advisor.swap(
        food, user=options.user, goal=options.goal, count=options.count, perceived=options.perceived
    )
    if rows.is_empty():
        name = advisor.food(food, user=options.user)["food_name"][0] if food else "their foods"
        better = " and better" if options.goal or not food else ""
        remark(f"No food in this home is a near{better} substitute for {name}.", options)
    elif food:
        first = rows.row(0, named=True)
        taken = f"{first['for_food_name']} (id {first['for_food_id']})"
        portion = written(first["for_grams"], first["for_servings"])
        remark(f"In place of {portion} of {taken}:\n", options)
    if options.json:
        print_json(rows.to_dicts())
    elif len(rows):
        print_filled(_table(rows))
        goals = ", ".join(rows["goals"][0])
        say(f"\nGoal: {goals}. {LEGEND}" if goals else f"\n{LEGEND}")
    if "nutrient_score" in rows:
        remark(BASIS, options)
    if "perceived" in rows and len(rows) and (source := rows["ratings_source"][0]):
        say(
            f"Perceived healthiness plays no part in the choice. Ratings: {source}.",
            aside=options.json,
        )


def _table(rows: pl.DataFrame) -> pl.DataFrame:
    aims = [GOALS[name].column for name in rows["goals"][0]]
    columns = {}
    if "times_per_day" in rows:
        columns["in place of"] = _with_portions(rows, "for_")
        columns["a week"] = (7 * pl.col("times_per_day")).round(1)
    columns["try"] = _with_portions(rows)
    for name in dict.fromkeys([*aims, *ALWAYS_SHOWN]):
        columns[CHANGES[name]] = pl.col(f"{name}_change").cast(pl.Float64).round(1).replace(0, 0)
    if "perceived" in rows:
        before, after = (pl.col(name).round().cast(int) for name in ("for_perceived", "perceived"))
        columns["perceived"] = pl.format("{} to {}", before, after)
    return rows.select(**columns)


def _with_portions(rows: pl.DataFrame, prefix: str = "") -> pl.Expr:
    foods = rows.select(prefix + name for name in ("food_name", "grams", "servings")).rows()
    return pl.lit(pl.Series([f"{name}, {written(*portion)}" for name, *portion in foods]))
