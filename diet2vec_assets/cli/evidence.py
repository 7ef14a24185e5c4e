import argparse
import shutil
import textwrap
from typing import Any

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import command, print_json, print_table, say
from diet2vec_assets.evidence.prose import breakdown, interval
from diet2vec_assets.evidence.users import DESIGN_SETTINGS

PERSONAL = ("usual_clusters",)  # one row a person, which belongs in an export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", metavar="COLUMN", help="show only the words by this users column")
    add_settings(parser, "bootstraps", "food_groups", *DESIGN_SETTINGS)


def main(options: argparse.Namespace) -> None:
    found = diet2vec.diet_evidence(options.home, **setting_changes(options))
    tables = found.by(options.by) if options.by else found.tables
    if options.json:
        result: dict[str, Any] = {n: t.to_dicts() for n, t in tables.items() if n not in PERSONAL}
        print_json(
            result if options.by else result | {"methods": found.methods, "skipped": found.skipped}
        )
    elif options.by:
        for title, table in breakdown(tables, options.by).items():
            _section(title, table=table)
    else:
        _print_all(found)
        say(f"\n`{command('evidence --by COLUMN', options.home)}` breaks the words down, and")
        say(f"`{command('export results --format csv', options.home)}` writes every table.")


def _section(title: str, text: str = "", table: pl.DataFrame | None = None) -> None:
    say("", title)
    if text:
        width = min(shutil.get_terminal_size().columns, 100)
        say(textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  "))
    if table is not None:
        say()
        print_table(table.to_dicts(), "  ")


def _print_all(found: "diet2vec.Evidence") -> None:
    def mark(column: str) -> pl.Expr:
        return pl.when(column).then(pl.lit(column))

    def beside_reference(column: str) -> pl.Expr:
        figures = (pl.col(name).round(2) for name in (column, f"reference_{column}"))
        return pl.format("{} ({})", *figures).alias(f"{column} (no clusters)")

    marks = pl.concat_str(
        map(mark, ("current", "separated", "suggested")), separator=", ", ignore_nulls=True
    )
    findings = dict(found["findings"].select("topic", "text").iter_rows())

    def add(name: str, title: str, *columns: Any, topic: str = "") -> None:
        if name in found.skipped:
            _section(title, f"Skipped. {found.skipped[name]}")
            return
        table = found[name]
        table = table.filter(pl.col("variable").is_null()) if "variable" in table else table
        table = table.select(columns).with_columns(pl.selectors.float().round(3))
        _section(title, findings.get(topic, ""), table)

    add("flow", "Who and what was analysed", "unit", "description", "excluded", "remaining")
    measures = map(beside_reference, ("silhouette", "borderline"))
    counts = ("words", "variance_explained", *measures, "jaccard", marks.alias("note"))
    add("diet_word_counts", "Are there clusters, and how many?", *counts, topic="structure")
    stability = ("word", "name", "size", "jaccard", "verdict", "borderline")
    add("diet_stability", "Is each word stable?", *stability, topic="stability")
    scores = ("criterion", "diet_words", "^kmeans.*$", "winner")
    add("method_comparison", "Diet words against the usual method", *scores, topic="comparison")
    share = interval("prevalence", percent=True).alias("% (95% CI)")
    add("diet_prevalence", "How common is each word?", "word", "name", "people", share)
    _section("Methods", found.methods)
