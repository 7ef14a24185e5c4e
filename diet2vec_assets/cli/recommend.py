import argparse

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.output import print_json, remark, say
from diet2vec_assets.foods.portions import written
from diet2vec_assets.layout import SLOTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", help="a person's id")
    parser.add_argument("--slot", "--meal", help=f"one of {', '.join(SLOTS)} (default: each)")
    parser.add_argument("--count", type=int, default=4, help="meals a slot (default: %(default)s)")


def main(options: argparse.Namespace) -> None:
    meals = diet2vec.Advisor(options.home).recommend(
        options.user, options.slot, count=options.count
    )
    if meals.is_empty():
        remark(f"This home has no {options.slot or 'meal'} to suggest.", options)
    if options.json:
        print_json(meals.to_dicts())
        return
    for meal in meals.iter_rows(named=True):
        energy = "" if meal["calories"] is None else f", {meal['calories']:,.0f} kcal"
        say(f"{meal['slot'].title()} ({meal['kind']}{energy}). {meal['reason']}")
        for food in meal["foods"]:
            say(f"  {written(food['grams'], food['servings']):>12}  {food['food_name']}")
        say()
