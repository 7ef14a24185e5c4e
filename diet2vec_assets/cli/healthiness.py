import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import print_json, print_table
from diet2vec_assets.errors import Refusal
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.settings import Settings

if TYPE_CHECKING:
    import polars as pl

HALOS_SHOWN = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="foods to score")
    parser.add_argument("--group", help="score as this group of your raters would")
    parser.add_argument("--condition", help="score as raters in this condition would")
    instead = parser.add_argument_group("instead of names").add_mutually_exclusive_group()
    instead.add_argument("--level", choices=LEVELS, help="score the words of this level")
    instead.add_argument(
        "--halos", action="store_true", help="list foods that seem healthier than their nutrients"
    )
    parser.add_argument(
        "--vectors",
        metavar="NAME_OR_PATH",
        help="a Hugging Face or gensim name, a vector file, a spaCy or ONNX folder, or auto",
    )
    add_settings(parser, "ratings", "trust_pickle", "decimal")


def _changes(options: argparse.Namespace) -> dict[str, Any]:
    changes, given = setting_changes(options, {}), options.vectors
    if not given:
        return changes
    changes = {"trust_pickle": False} | changes  # trust in one file does not pass to the next
    if given == "auto":
        return changes | {"vectors_name": Settings().vectors_name, "vectors_path": None}
    path = Path(given).expanduser()
    if path.exists() or path.is_absolute() or given.startswith("."):
        return changes | {"vectors_path": given}
    return changes | {"vectors_name": given, "vectors_path": None}


def main(options: argparse.Namespace) -> None:
    from diet2vec_assets.healthiness import api

    if bool(options.names) == bool(options.level or options.halos):
        raise Refusal("Give food names, or else one of --level and --halos.")
    if (options.group or options.condition) and not options.names:
        raise Refusal("--group and --condition go with food names.")
    home, changes = options.home, _changes(options)
    if options.names:
        rows = api.perceived_healthiness(
            options.names, home, group=options.group, condition=options.condition, settings=changes
        )
    elif options.level:
        rows = api.word_healthiness(options.level, home, settings=changes)
    else:
        rows = api.health_halos(home, settings=changes)
    if options.json:
        print_json(rows.to_dicts())
    elif options.halos:
        _print_halos(rows)
    else:
        _print_scores(rows)


def _print_halos(rows: "pl.DataFrame") -> None:
    if rows.is_empty():
        print("No food with known nutrients is perceived as much healthier than they suggest.")
        return
    shown = rows.select("food_name", "perceived", "nutrient_score", "gap", "ratings_source")
    _print_scores(shown.head(HALOS_SHOWN))
    if len(rows) > HALOS_SHOWN:
        print(f"These are the first {HALOS_SHOWN} of {len(rows):,}. --json lists them all.")


def _print_scores(rows: "pl.DataFrame") -> None:
    from diet2vec_assets.cli.output import printable
    from diet2vec_assets.healthiness.perception import STARTER_SOURCE

    source = rows["ratings_source"][0]
    print_table(rows.drop("ratings_source").to_dicts())
    scale = "from 0 to 100" if source == STARTER_SOURCE else "on your ratings' scale"
    print(f"\nPerceived healthiness, {scale}: what people think, not what is good for them.")
    print(f"Ratings: {printable(source)}.")
    if rows["perceived"].has_nulls():
        print("A name with no known word has no score.")
