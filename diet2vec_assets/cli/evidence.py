import argparse
import shutil
import textwrap
from typing import Any

import polars as pl

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import command, print_json, print_table, printable
from diet2vec_assets.settings.evidence import EvidenceSettings

PERSONAL = ("usual_clusters",)  # one row a person, which belongs in an export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by",
        metavar="COLUMN",
        help="show only prevalence and profile by this column of the users table",
    )
    add_settings(parser, *EvidenceSettings.model_fields)


def main(options: argparse.Namespace) -> None:
    found = diet2vec.diet_evidence(options.home, **setting_changes(options))
    tables = found.by(options.by) if options.by else found.tables
    if options.json:
        result: dict[str, Any] = {n: t.to_dicts() for n, t in tables.items() if n not in PERSONAL}
        print_json(
            result if options.by else result | {"methods": found.methods, "skipped": found.skipped}
        )
    elif options.by:
        _print_by(options.by, tables)
    else:
        _print_all(found)
        print(f"\n`{command('evidence --by COLUMN', options.home)}` breaks the words down, and")
        print(f"`{command('export results --format csv', options.home)}` writes every table.")


def _section(title: str, text: str = "", table: pl.DataFrame | None = None) -> None:
    print(f"\n{printable(title)}")
    if text:
        width = min(shutil.get_terminal_size().columns, 100)
        print(textwrap.fill(printable(text), width, initial_indent="  ", subsequent_indent="  "))
    if table is not None:
        print()
        print_table(table.to_dicts(), "  ")


def _interval(estimate: str, *, percent: bool) -> pl.Expr:
    """Such as 12.3 (10.1 to 14.8)."""

    def shown(name: str) -> pl.Expr:
        return (100 * pl.col(name)).round(1) if percent else pl.col(name).round_sig_figs(3)

    whole = pl.format("{} ({} to {})", shown(estimate), shown("ci_low"), shown("ci_high"))
    return pl.coalesce(whole, shown(estimate).cast(pl.String))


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

    def show(name: str, title: str, *columns: Any, topic: str = "") -> None:
        if name in found.skipped:
            _section(title, f"Skipped. {found.skipped[name]}")
            return
        table = found[name]
        table = table.filter(pl.col("variable").is_null()) if "variable" in table else table
        table = table.select(columns).with_columns(pl.selectors.float().round(3))
        _section(title, findings.get(topic, ""), table)

    show("flow", "Who and what was analysed", "unit", "description", "excluded", "remaining")
    measures = map(beside_reference, ("silhouette", "borderline"))
    counts = ("words", "variance_explained", *measures, "jaccard", marks.alias("note"))
    show("diet_word_counts", "Are there clusters, and how many?", *counts, topic="structure")
    stability = ("word", "name", "size", "jaccard", "verdict", "borderline")
    show("diet_stability", "Is each word stable?", *stability, topic="stability")
    scores = ("criterion", "diet_words", "^kmeans.*$", "winner")
    show("method_comparison", "Diet words against the usual method", *scores, topic="comparison")
    share = _interval("prevalence", percent=True).alias("% (95% CI)")
    show("diet_prevalence", "How common is each word?", "word", "name", "people", share)
    _section("Methods", found.methods)


def _print_by(column: str, tables: dict[str, pl.DataFrame]) -> None:
    def spread(table: pl.DataFrame, heading: pl.Expr, cell: pl.Expr) -> pl.DataFrame:
        # The trailing space keeps a level called "name" apart from the column.
        cells = table.select(
            "word", pl.col("name").fill_null("everyone"), on=heading + " ", cell=cell
        )
        return cells.pivot("on", index=["word", "name"], values="cell")

    level = pl.col("level").fill_null("mean")
    prevalence, profile = tables["diet_prevalence"], tables["diet_characteristics"]
    _section(
        f"Prevalence within each group of {column}, % (95% CI)",
        table=spread(prevalence, level, _interval("prevalence", percent=True)),
    )
    shares = "share" in profile["statistic"]
    _section(
        f"Each word's members by {column}{', %' * shares} (95% CI)",
        table=spread(profile, level, _interval("estimate", percent=shares)),
    )
