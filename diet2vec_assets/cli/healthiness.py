import argparse
from pathlib import Path
from typing import Any

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import print_json, print_table, say
from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness.perception import STARTER_SOURCE
from diet2vec_assets.healthiness.scorer import RATINGS_SETTINGS
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.settings import Settings
from diet2vec_assets.store import outputs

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
    instead.add_argument("--study", action="store_true", help="test the models on your --ratings")
    parser.add_argument("--out", metavar="DIR", help="write the study's tables and plots here")
    kinds = "a Hugging Face or gensim name, a vector file, a spaCy or ONNX folder, or auto"
    parser.add_argument("--vectors", metavar="NAME_OR_PATH", help=kinds)
    add_settings(parser, *RATINGS_SETTINGS, "prime_study", "trust_pickle")


def _changes(options: argparse.Namespace) -> dict[str, Any]:
    changes, given = setting_changes(options), options.vectors
    if "ratings" in changes:
        changes = {"ratings_scale": []} | changes  # the next file may have another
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
    if bool(options.names) == bool(options.level or options.halos or options.study):
        raise Refusal("Give food names, or else one of --level, --halos and --study.")
    if (options.group or options.condition) and not options.names:
        raise Refusal("--group and --condition go with food names.")
    if options.out and not options.study:
        raise Refusal("--out goes with --study.")
    if options.out:
        outputs.check_folder(options.out, outputs.STUDY)
    home, changes = options.home, _changes(options)
    if options.study:
        _show_study(diet2vec.healthiness_study(home, **changes), options)
        return
    if options.names:
        rows = diet2vec.perceived_healthiness(
            options.names, home, group=options.group, condition=options.condition, **changes
        )
    elif options.level:
        rows = diet2vec.word_healthiness(options.level, home, **changes)
    else:
        rows = diet2vec.health_halos(home, **changes)
    if options.json:
        print_json(rows.to_dicts())
    elif options.halos:
        _print_halos(rows)
    else:
        _print_scores(rows)


def _show_study(study: "diet2vec.Study", options: argparse.Namespace) -> None:
    if options.out:
        study.save(options.out)
    fits = study.tables["perceived_fits"]
    if options.json:
        tables = {name: table.to_dicts() for name, table in study.tables.items()}
        print_json({"counts": study.counts, "primed": study.primed, **tables})
        return
    constant = [name for name in ("group", "condition", "outcome") if fits[name].n_unique() == 1]
    shown = fits.drop(*constant, "r2_of_category_means").with_columns(pl.col("^r2.*$").round(2))
    say("Perceived healthiness: out-of-sample r2, with its 95% interval.\n")
    print_table(shown.to_dicts())
    counts = (f"{name.replace('_', ' ')}: {count:,}" for name, count in study.counts.items())
    say(f"\n{'; '.join(counts)}.")
    say(
        "The diet2vec models of vectors are primed by the starter set, which is model-labelled."
        if study.primed
        else "The study is unprimed: it uses nothing of the model-labelled starter set."
    )
    offer = "--out DIR writes the paired tests, the other tables and the plots."
    say(f"Wrote the tables and plots to {options.out}." if options.out else offer)


def _print_halos(rows: pl.DataFrame) -> None:
    if rows.is_empty():
        say("No food with known nutrients is perceived as much healthier than they suggest.")
        return
    shown = rows.select("food_name", "perceived", "nutrient_score", "gap", "ratings_source")
    _print_scores(shown.head(HALOS_SHOWN))
    if len(rows) > HALOS_SHOWN:
        say(f"These are the first {HALOS_SHOWN} of {len(rows):,}. --json lists them all.")


def _print_scores(rows: pl.DataFrame) -> None:
    source = rows["ratings_source"][0]
    print_table(rows.drop("ratings_source").to_dicts())
    scale = "from 0 to 100" if source == STARTER_SOURCE else "on your ratings' scale"
    say(f"\nPerceived healthiness, {scale}: what people think, not what is good for them.")
    say(f"Ratings: {source}.")
    if rows["perceived"].has_nulls():
        say("A name with no known word has no score.")
