import argparse

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import print_json, print_table, remark
from diet2vec_assets.errors import Refusal

HEADINGS = {
    "calories": "kcal",
    "fat_g": "fat",
    "carbs_g": "carbs",
    "protein_g": "protein",
    "sodium_mg": "sodium",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_food(parser)
    parser.add_argument("--meal", nargs="+", metavar="FOOD", help="a meal of these foods")
    parser.add_argument("--user", help="a person's id")
    parser.add_argument("--count", type=int, default=10, help="how many (default: %(default)s)")


def add_food(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("food", nargs="*", metavar="FOOD", help="a food's id, or a loose name")


def print_filled(rows: pl.DataFrame) -> None:
    """A table without the columns that are unknown throughout."""
    print_table(rows.select(c.name for c in rows if c.null_count() < len(rows)).to_dicts())


def main(options: argparse.Namespace) -> None:
    if sum(map(bool, (options.food, options.meal, options.user))) != 1:
        raise Refusal("Give one of: a food, --meal FOOD..., or --user USER.")
    advisor = diet2vec.Advisor(options.home)
    if options.user:
        rows = shown = advisor.similar_users(options.user, count=options.count)
    elif options.meal:
        rows = advisor.similar_meals(options.meal, count=options.count)
        taken = (advisor.food(food)["food_name"][0] for food in options.meal)
        remark(f"Meals like: {' + '.join(taken)}\n", options)
        names = pl.col("foods").list.eval(pl.element().struct["food_name"]).list.join(" + ")
        shown = rows.select("similarity", "slot", kcal="calories", foods=names)
    else:
        food = advisor.food(" ".join(options.food)).row(0, named=True)
        rows = advisor.similar(food["food_id"], count=options.count)
        remark(f"Foods like: {food['food_name']} (id {food['food_id']})\n", options)
        shown = rows.select("food_name", "distance", "serving_g", *HEADINGS).rename(HEADINGS)
    if rows.is_empty():
        remark("This home has nothing else to compare it with.", options)
    if options.json:
        print_json(rows.to_dicts())
    else:
        print_filled(shown)
