"""A build's report in Dagster's terms."""

import math
from typing import Any

import dagster as dg

from diet2vec_assets.stages.stage import Stage
from diet2vec_assets.store.builds import Build, Report

UP_TO_DATE = "up_to_date"  # passes on materializing; a sensor judges it from then on


def check_names(stage: Stage) -> tuple[str, ...]:
    return (*stage.blocking, *stage.checks, UP_TO_DATE)


def _cell(value: Any) -> str | int | float | bool | None:
    if isinstance(value, float):
        return round(value, 4) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def metadata(report: Report, foods: Build | None) -> dict[str, Any]:
    """The preview is a table, not Markdown, so that a food's name stays text."""
    shown: dict[str, Any] = {name: _cell(value) for name, value in report.figures.items()}
    if "rows" in shown:
        shown["dagster/row_count"] = shown["rows"]
    if report.skipped:
        shown["skipped"] = report.skipped
    if foods and foods.facts.get("private_names"):
        shown["preview"] = "Withheld: with under five people, a food's name is personal."
    elif report.preview:
        records = [{key: _cell(value) for key, value in row.items()} for row in report.preview]
        columns = [dg.TableColumn(name) for name in records[0]]
        shown["preview"] = dg.MetadataValue.table(
            [dg.TableRecord(record) for record in records], dg.TableSchema(columns)
        )
    return shown


def check_results(stage: Stage, report: Report) -> list[dg.AssetCheckResult]:
    """A check that the report leaves out had nothing to judge."""
    return [
        dg.AssetCheckResult(
            check_name=name,
            passed=name not in report.checks or report.checks[name].passed,
            description=report.checks[name].message if name in report.checks else report.skipped,
            severity=dg.AssetCheckSeverity.ERROR
            if name in stage.blocking
            else dg.AssetCheckSeverity.WARN,
        )
        for name in check_names(stage)
    ]
