import argparse

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import REPEATED
from diet2vec_assets.cli.output import print_json, print_table, say
from diet2vec_assets.cli.plan import add_filters, add_shares, keywords
from diet2vec_assets.cli.words import percents
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.contents import ALLERGY_NOTE
from diet2vec_assets.nutrition.targets import GOALS


def _bound(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError("write NUTRIENT=AMOUNT, such as sodium_mg=400") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--curves", action="store_true", help="show the elbow and silhouette by k")
    target = parser.add_argument_group("a composition to find foods near")
    target.add_argument("--goal", choices=GOALS, help="take the shares of a goal")
    add_shares(target)
    target.add_argument(
        "--fiber", dest="fiber_per_100g", type=float, metavar="G", help="fibre per 100 g"
    )
    filters = parser.add_argument_group("filters on those foods")
    add_filters(filters)
    filters.add_argument("--containing", default="", metavar="TEXT", help="in the food's name")
    for bound in ("least", "most"):
        filters.add_argument(
            f"--at-{bound}",
            type=_bound,
            metavar="NUTRIENT=AMOUNT",
            help="in one serving",
            **REPEATED,
        )
    filters.add_argument(
        "--top", dest="count", type=int, default=20, metavar="N", help="default: %(default)s"
    )


def _composition() -> list[pl.Expr]:
    shares = percents(f"{source}_ratio" for source in ("carbs", "fat", "protein", "alcohol"))
    return [*shares, pl.col("fiber_per_100g").round(1).alias("fibre g/100 g")]


def main(options: argparse.Namespace) -> None:
    target = (options.goal, options.carbs, options.fat, options.protein, options.fiber_per_100g)
    filters = (options.diet, options.avoid, options.containing, options.at_least, options.at_most)
    heading = ""
    if any(value is not None for value in target):
        options.goal = options.goal or "maintain"
        options.at_least, options.at_most = dict(options.at_least), dict(options.at_most)
        result = diet2vec.foods_near(**keywords(options, diet2vec.foods_near))
        shown = result.select("food_id", "food_name", *_composition(), pl.col("distance").round(2))
        heading = "No food of this composition's group passes the filters."
        if len(result):
            heading = f"The nearest foods in its group, {result['group_name'][0]}:"
    elif any(filters):
        raise Refusal("Filters need a composition. Add --goal, or --carbs, --fat and --protein.")
    elif options.curves:
        result = diet2vec.group_curves(home=options.home)
        shown = result.with_columns(chosen=pl.when("chosen").then(pl.lit("yes")))
    else:
        result = diet2vec.nutrient_groups(home=options.home)
        examples = pl.col("top_foods").list.head(2).alias("such as")
        shown = result.select(
            pl.col("nutrient_group").alias("group"), "name", "size", *_composition(), examples
        )
    if options.json:
        print_json(result.to_dicts())
    else:
        if heading:
            say(heading)
        print_table(shown.to_dicts())
    if options.diet or options.avoid:
        say(ALLERGY_NOTE, aside=True)
