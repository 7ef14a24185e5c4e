"""Run a stage's function and seal what it wrote. This needs neither a home nor Dagster."""

import pkgutil
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from diet2vec_assets.errors import Refusal
from diet2vec_assets.memory import MEGABYTES_FOR_A_STAGE, require_memory
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.stage import Context, Stage, Step
from diet2vec_assets.store.builds import Build, Draft, Report, digest
from diet2vec_assets.store.home import FORMAT
from diet2vec_assets.threads import single_threaded_libraries


class FailedCheck(Refusal):
    def __init__(self, check: str, report: Report) -> None:
        super().__init__(report.checks[check].message, report.checks[check].place)
        self.report = report


def run_stage(
    stage: Stage,
    context: Context,
    builds: Mapping[str, Build],
    folder: Path,
    *,
    previous: Build | None = None,
    recipe: dict[str, Any] | None = None,
    depends_on: dict[str, str] | None = None,
) -> Build:
    """Build one asset in a new subfolder of `folder`."""
    draft = Draft(Path(tempfile.mkdtemp(dir=folder)), previous)
    skipped = [builds[name].report.skipped for name in stage.inputs if builds[name].report.skipped]
    if skipped:
        report = Report(skipped=skipped[0])
    else:
        given = [name for name in (*stage.inputs, *stage.optional) if name in builds]
        inputs = {name: builds[name] for name in given if not builds[name].report.skipped}
        scratch = Path(tempfile.mkdtemp(dir=folder))
        try:
            report = _call(stage, Step(stage.name, context, inputs, draft, scratch))
        finally:
            shared.release()
            shutil.rmtree(scratch, ignore_errors=True)
    for check in stage.blocking:
        if check in report.checks and not report.checks[check].passed:
            raise FailedCheck(check, report)
    return seal(stage.name, draft, report, recipe or {}, depends_on or {})


def _call(stage: Stage, step: Step) -> Report:
    require_memory(MEGABYTES_FOR_A_STAGE)
    function: Callable[[Step], Report] = pkgutil.resolve_name(f"diet2vec_assets.{stage.function}")
    try:
        # Reading uses no BLAS, and loading one only to limit it would slow a small `check`.
        with nullcontext() if stage.group == "input" else single_threaded_libraries():
            return function(step)
    except BaseException as error:
        # A panic in Polars is no Exception, so Dagster would log its text, which may quote a
        # diary. Each library written in Rust has its own class of this name.
        if type(error).__name__ == "PanicException":
            raise RuntimeError(str(error)) from error
        raise


def seal(
    asset: str, draft: Draft, report: Report, recipe: dict[str, Any], inputs: dict[str, str]
) -> Build:
    shards = draft.sorted_shards()
    return Build(
        folder=draft.folder,
        asset=asset,
        version=digest(shards, draft.facts, report.skipped),
        recipe=recipe,
        inputs=inputs,
        shards=shards,
        facts=draft.facts,
        report=report,
        built_at=datetime.now(UTC).isoformat(),
        format=FORMAT,
    )


def run_stages(
    stages: Iterable[Stage], context: Context, given: Mapping[str, Build], folder: Path
) -> dict[str, Build]:
    """Build these assets in order under `folder`, bar those `given`, such as frozen models."""
    builds = dict(given)
    for stage in stages:
        if stage.name not in builds:
            builds[stage.name] = run_stage(stage, context, builds, folder)
    return builds
