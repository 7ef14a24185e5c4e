import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import REPEATED
from diet2vec_assets.cli.output import print_json, print_table, say
from diet2vec_assets.foods.contents import DIETS
from diet2vec_assets.foods.portions import written
from diet2vec_assets.nutrition.chart import Chart, label
from diet2vec_assets.nutrition.targets import ACTIVITY, GOALS, LIMITS, SEXES
from diet2vec_assets.store import outputs


def keywords(options: argparse.Namespace, function: Callable[..., Any]) -> dict[str, Any]:
    """The options that have the names of this function's parameters."""
    names = inspect.signature(function).parameters
    return {name: value for name, value in vars(options).items() if name in names}


def add_shares(group: argparse._ArgumentGroup) -> None:
    for macro in ("carbs", "fat", "protein"):
        group.add_argument(f"--{macro}", type=float, metavar="PERCENT", help="share of energy")


def add_filters(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--diet", choices=DIETS)
    examples = "such as mushrooms, nuts or gluten; a name cannot prove an allergen absent"
    group.add_argument("--avoid", metavar="FOOD", help=examples, **REPEATED)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--goal", choices=GOALS, default="maintain", help="default: %(default)s")
    parser.add_argument("--days", type=int, default=7, metavar="N", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for another chart")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="also write a printable .html, a .csv or a .json"
    )
    energy = parser.add_argument_group("energy, given or worked out")
    energy.add_argument("--calories", type=float, metavar="KCAL")
    energy.add_argument("--sex", choices=SEXES)
    energy.add_argument("--age", type=float, metavar="YEARS")
    energy.add_argument("--height", dest="height_cm", type=float, metavar="CM")
    energy.add_argument("--weight", dest="weight_kg", type=float, metavar="KG")
    energy.add_argument("--activity", choices=ACTIVITY, default="light", help="default: light")
    own = parser.add_argument_group("your own daily targets, in place of the goal's")
    add_shares(own)
    own.add_argument("--fiber", dest="fiber_g", type=float, metavar="G", help="at least")
    own.add_argument(
        "--saturated-fat", dest="saturated_fat_g", type=float, metavar="G", help="at most"
    )
    own.add_argument("--sodium", dest="sodium_mg", type=float, metavar="MG", help="at most")
    own.add_argument("--ignore", choices=LIMITS, **REPEATED)
    meals = parser.add_argument_group("meals")
    add_filters(meals)
    meals.add_argument("--user", help="stay near this person's habits")
    meals.add_argument(
        "--from-foods", action="store_true", help="compose meals from the food table"
    )


def main(options: argparse.Namespace) -> None:
    if options.out:
        outputs.check_file(options.out, outputs.CHART)
    person = diet2vec.Person(**keywords(options, diet2vec.Person))
    chart = diet2vec.plan(person=person, **keywords(options, diet2vec.plan))
    if options.out:
        chart.save(options.out)
    if options.json:
        print_json(chart.to_dict())
    else:
        _print_chart(chart)
    if options.out:
        say(f"Wrote {options.out}", aside=True)


def _print_chart(chart: Chart) -> None:
    for day in chart.days():
        rows = [
            {
                f"Day {day['day']}": None if place else label(meal),
                "food": item["food_name"],
                "portion": written(item["grams"], item["servings"]),
                "kcal": round(item["calories"]),
            }
            for meal in day["meals"]
            for place, item in enumerate(meal["items"])
        ]
        print_table(rows)
        say()
    print_table(chart.summary())
    say("", *chart.notes)
