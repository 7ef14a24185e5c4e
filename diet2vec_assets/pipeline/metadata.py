"""A build in Dagster's terms. Nothing here may hold a user id or a diary row."""

import math
from typing import Any

import dagster as dg

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.months import Month
from diet2vec_assets.settings import FILE_SETTINGS
from diet2vec_assets.stages.asset import Asset, Check, Report
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build, Builds

INPUT_FILES = "input_files"
UP_TO_DATE = "up_to_date"
BUILD, MONTH_VERSION = "build", "month_version"  # by which Dagster's record is compared with ours
DATA_VERSION = "dagster/data_version"
SIMULATED = {"data": "Simulated: this is the demo."}


def check_specs(asset: Asset) -> list[dg.AssetCheckSpec]:
    fresh = "No file, setting or asset above it has changed since it was built."
    return [
        dg.AssetCheckSpec(name, asset=asset.name, description=text, blocking=name in asset.blocking)
        for name, text in {**asset.blocking, **asset.checks, UP_TO_DATE: fresh}.items()
    ]


def check_results(asset: Asset, report: Report) -> list[dg.AssetCheckResult]:
    """A check that the report leaves out had nothing to judge."""
    unjudged, names = Check(True, report.skipped), (*asset.blocking, *asset.checks)
    return [_result(asset, name, report.checks.get(name, unjudged)) for name in names]


def up_to_date(asset: Asset, why_stale: str) -> dg.AssetCheckResult:
    message = f"Stale: {why_stale}." if why_stale else "Fresh."
    return _result(asset, UP_TO_DATE, Check(not why_stale, message))


def _result(asset: Asset, name: str, check: Check) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=asset.name,
        check_name=name,
        passed=check.passed,
        description=check.message,
        severity=dg.AssetCheckSeverity["ERROR" if name in asset.blocking else "WARN"],
    )


def _cell(value: Any) -> str | int | float | bool | None:
    if isinstance(value, float):
        return round(value, 4) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _settings(settings: dict[str, Any]) -> dg.JsonMetadataValue:
    """A file's name may be a person's."""
    withheld = {key: "(withheld)" for key in FILE_SETTINGS if settings.get(key)}
    return dg.MetadataValue.json(settings | withheld)


def metadata(build: Build, builds: Builds, freshness: Freshness) -> dict[str, Any]:
    """The preview is a table, not Markdown, so that a food's name stays text."""
    report, page = build.report, freshness.graph[build.asset].page
    shown: dict[str, Any] = {name: _cell(value) for name, value in report.figures.items()}
    if "rows" in shown:
        shown["dagster/row_count"] = shown["rows"]
    if report.skipped:
        shown["skipped"] = report.skipped
    if page in build.attached:
        try:
            file = outputs.check_file(freshness.home.path / page, outputs.ATLAS)
        except Refusal:  # the user's own file has its place
            file = build.folder / page
        shown |= {"path": dg.MetadataValue.path(file), "link": dg.MetadataValue.url(file.as_uri())}
    if "foods" in builds and FoodFacts.of(builds["foods"]).private_names:
        shown["preview"] = "Withheld: with under five people, a food's name is personal."
    elif report.preview:
        records = [{key: _cell(value) for key, value in row.items()} for row in report.preview]
        columns = [dg.TableColumn(name) for name in records[0]]
        shown["preview"] = dg.MetadataValue.table(
            [dg.TableRecord(record) for record in records], dg.TableSchema(columns)
        )
    if build.made_with.settings:
        shown["settings"] = _settings(build.made_with.settings)
    return shown | (SIMULATED if is_simulated(builds) else {}) | {BUILD: build.folder.name}


def of_month(month: Month) -> dict[str, Any]:
    return {"rows": month.rows, "dagster/row_count": month.rows, MONTH_VERSION: month.version}


def input_files(freshness: Freshness, builds: Builds) -> dg.AssetMaterialization:
    """A new data version here is what makes Dagster show the input assets as unsynced.

    It is no observation, which Dagster would compare only for an asset that it can observe itself.
    """
    home, settings = freshness.home.path, freshness.settings.model_dump()
    shown: dict[str, Any] = {"home": dg.MetadataValue.path(home), "settings": _settings(settings)}
    origin = SIMULATED if is_simulated(builds) else {}
    tags = {DATA_VERSION: freshness.made_with("entries", builds).files}
    return dg.AssetMaterialization(INPUT_FILES, metadata=shown | origin, tags=tags)
