import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from diet2vec_assets.cli.output import print_json, print_table, printable
from diet2vec_assets.nutrition.choices import ACTIVITY, DIETS, GOALS, LIMITS, SEXES

if TYPE_CHECKING:
    from diet2vec_assets.nutrition import Chart


def add_shares(group: argparse._ArgumentGroup) -> None:
    for macro in ("carbs", "fat", "protein"):
        group.add_argument(f"--{macro}", type=float, metavar="PERCENT", help="share of energy")


def add_filters(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--diet", choices=DIETS)
    group.add_argument(
        "--avoid",
        nargs="+",
        action="extend",
        default=[],
        metavar="FOOD",
        help="such as mushrooms, nuts or gluten; a name cannot prove an allergen absent",
    )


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
    energy.add_argument("--height", type=float, metavar="CM")
    energy.add_argument("--weight", type=float, metavar="KG")
    energy.add_argument("--activity", choices=ACTIVITY, default="light", help="default: light")
    own = parser.add_argument_group("your own daily targets, in place of the goal's")
    add_shares(own)
    own.add_argument("--fiber", type=float, metavar="G", help="at least")
    own.add_argument("--saturated-fat", type=float, metavar="G", help="at most")
    own.add_argument("--sodium", type=float, metavar="MG", help="at most")
    own.add_argument("--ignore", nargs="+", action="extend", default=[], choices=LIMITS)
    meals = parser.add_argument_group("meals")
    add_filters(meals)
    meals.add_argument("--user", help="stay near this person's habits")
    meals.add_argument(
        "--from-foods", action="store_true", help="compose meals from the food table"
    )


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.nutrition import Person, plan
    from diet2vec_assets.store import outputs

    if options.out:
        outputs.check_file(options.out, outputs.CHART)
    chart = plan(
        options.goal,
        calories=options.calories,
        person=Person(options.sex, options.age, options.height, options.weight, options.activity),
        days=options.days,
        diet=options.diet,
        avoid=options.avoid,
        user=options.user,
        carbs=options.carbs,
        fat=options.fat,
        protein=options.protein,
        fiber_g=options.fiber,
        saturated_fat_g=options.saturated_fat,
        sodium_mg=options.sodium,
        ignore=options.ignore,
        from_foods=options.from_foods,
        seed=options.seed,
        home=options.home,
    )
    if options.out:
        chart.save(options.out)
    if options.json:
        print_json(chart.to_dict())
    else:
        _print_chart(chart)
    if options.out:
        print(f"Wrote {options.out}", file=sys.stderr)


def _print_chart(chart: "Chart") -> None:
    from diet2vec_assets.nutrition.chart import label, portion

    for day in chart.days():
        rows = [
            {
                f"Day {day['day']}": None if place else label(meal),
                "food": item["food_name"],
                "portion": portion(item),
                "kcal": round(item["calories"]),
            }
            for meal in day["meals"]
            for place, item in enumerate(meal["items"])
        ]
        print_table(rows)
        print()
    print_table(chart.summary())
    print("", *map(printable, chart.notes), sep="\n")
