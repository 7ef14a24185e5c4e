"""Run an asset's function and seal what it wrote. This needs neither a home nor Dagster."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from diet2vec_assets.errors import Refusal
from diet2vec_assets.memory import MEGABYTES_FOR_A_STAGE, require_memory
from diet2vec_assets.stages import shared
from diet2vec_assets.stages.asset import INPUT, Asset, Context, Report, Step
from diet2vec_assets.store.builds import Build, Builds, Draft, digest
from diet2vec_assets.store.home import FORMAT
from diet2vec_assets.threads import single_threaded_libraries


class FailedCheck(Refusal):
    def __init__(self, check: str, report: Report) -> None:
        super().__init__(report.checks[check].message, report.checks[check].place)
        self.report = report


def run_asset(
    asset: Asset,
    context: Context,
    builds: Builds,
    folder: Path,
    previous: Build | None = None,
    *,
    only_relabel: bool = False,
) -> Build:
    """Build one asset in a new subfolder of `folder`. It may reuse shards of the `previous`.

    A relabelled build keeps its version, so nothing below it is built again.
    """
    draft = Draft.under(folder, previous)
    skipped = [builds[name].report.skipped for name in asset.inputs if builds[name].report.skipped]
    if skipped:
        return seal(asset.name, draft, Report(skipped=skipped[0]))
    given = [name for name in asset.parents if name in builds]
    inputs = {name: builds[name] for name in given if not builds[name].report.skipped}
    step = Step(asset.name, context, inputs, draft, Path(tempfile.mkdtemp(dir=folder)))
    try:
        if only_relabel and asset.relabel and previous:
            draft.reuse_all()
            report = asset.relabel(step, previous)
            return replace(seal(asset.name, draft, report), version=previous.version)
        report = _call(asset, step)
    finally:
        shared.release()
        shutil.rmtree(step.scratch, ignore_errors=True)
    for check in asset.blocking:
        if check in report.checks and not report.checks[check].passed:
            raise FailedCheck(check, report)
    return seal(asset.name, draft, report)


def _call(asset: Asset, step: Step) -> Report:
    require_memory(MEGABYTES_FOR_A_STAGE)
    try:
        # Reading uses no BLAS, and loading one only to limit it would slow a small `check`.
        with nullcontext() if asset.group == INPUT else single_threaded_libraries():
            return asset.function(step)
    except BaseException as error:
        # A panic in Polars is no Exception, so Dagster would log its text, which may quote a
        # diary. Each library written in Rust has its own class of this name.
        if type(error).__name__ == "PanicException":
            raise RuntimeError(str(error)) from error
        raise


def seal(asset: str, draft: Draft, report: Report) -> Build:
    """A finished draft as a build. The home adds what it was made with, and from."""
    shards = draft.sorted_shards()
    version, now = digest(shards, draft.stored_facts, report.skipped), datetime.now(UTC).isoformat()
    return Build(draft.folder, asset, version, shards, draft.stored_facts, report, now, FORMAT)


def run_assets(
    assets: Iterable[Asset], context: Context, given: Builds, folder: Path
) -> dict[str, Build]:
    """Build these assets in order under `folder`, bar those `given`, such as frozen models.

    It is for results that no home stores, such as the words of a client's diary.
    """
    builds = dict(given)
    for asset in assets:
        if asset.name not in builds:
            builds[asset.name] = run_asset(asset, context, builds, folder)
    return builds
