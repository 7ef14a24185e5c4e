import argparse
from pathlib import Path

import diet2vec_assets as diet2vec
from diet2vec_assets.advice.assignment import TABLES
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import print_json, print_table, say
from diet2vec_assets.settings import READER_SETTINGS
from diet2vec_assets.store import outputs
from diet2vec_assets.store.home import Home

ROWS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", type=Path, help="files or folders")
    parser.add_argument("--out", metavar="DIR", type=Path, help="where to write the words")
    parser.add_argument("--format", choices=("parquet", "csv", "dta"), default="parquet")
    add_settings(parser, *READER_SETTINGS)


def main(options: argparse.Namespace) -> None:
    if options.out:
        names = [f"{table}.{options.format}" for table in TABLES]
        inputs = [*Home(options.home).inputs(), *options.paths]
        outputs.check_folder(options.out, outputs.ASSIGNMENT, names, inputs)
    result = diet2vec.assign(options.paths, home=options.home, **setting_changes(options))
    files = result.write(options.out, options.format) if options.out else []
    if options.json:
        recognised = {row.pop("level"): row for row in result.recognised.to_dicts()}
        print_json({"recognised": recognised, "warnings": result.warnings, "files": files})
        return
    say("How much the model recognised:")
    shares = result.recognised.rename(lambda name: name.replace("_", " ")).to_dicts()
    print_table([{name: _percent(value) for name, value in row.items()} for row in shares], "  ")
    if len(strange := result.unrecognised().head(ROWS_SHOWN)):
        say("\nThe most logged foods that it did not:")
        print_table(strange.select("food_name", "entries", "word_name").to_dicts(), "  ")
    if 0 < len(result.diet_words) <= ROWS_SHOWN:
        say("\nDiet words:")
        print_table(result.diet_words.drop("next_word").to_dicts(), "  ")
    for warning in result.warnings:
        say(f"\nWarning: {warning}")
    say("", *[*map(str, files)] or ["Add --out DIR to write the words as files."])


def _percent(value: object) -> object:
    return f"{value:.1%}" if isinstance(value, float) else value
