"""The session as a Dagster resource, whose launchpad form is made from the settings."""

import sys
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Union, get_args, get_origin

import dagster as dg

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline import launch
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.cluster import workers
from diet2vec_assets.pipeline.failures import as_failure
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.pipeline.months import ENTRIES, launched_months, stored_months
from diet2vec_assets.pipeline.session import Session, open_session
from diet2vec_assets.settings import Settings
from diet2vec_assets.store.home import Home
from diet2vec_assets.store.names import HOME_VARIABLE

QUEUE_SECONDS = 12 * 3600


def _config_type(name: str, annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return dg.Enum(name, [dg.EnumValue(value) for value in arguments])
    if origin in (Union, types.UnionType):
        return dg.Noneable(_config_type(name, arguments[0]))
    if origin is list:
        return [_config_type(name, arguments[0])]
    if origin is dict:
        return {str: _config_type(name, arguments[1])}
    return annotation


def _flag(description: str) -> dg.Field:
    return dg.Field(bool, default_value=False, description=description)


# A setting that is left out keeps the value that the home remembers.
CONFIG = {
    **{
        name: dg.Field(
            _config_type(name, field.annotation), is_required=False, description=field.description
        )
        for name, field in Settings.model_fields.items()
    },
    "home": dg.Field(str, is_required=False, description=f"Else ${HOME_VARIABLE}, else ./data."),
    "scheduler": dg.Field(str, is_required=False, description="A Dask scheduler's address."),
    "retrain": _flag("Train the selected models again, though their settings are unchanged."),
    "refresh": _flag("Load every month, whatever the partitions, and leave fresh assets alone."),
}


def session_resource(graph: Graph, jobs: Mapping[str, Sequence[str]]) -> dg.ResourceDefinition:
    """`jobs` has the assets of each job."""

    @dg.resource(config_schema=CONFIG, description="A diet2vec home, locked for the whole run.")
    def resource(context: dg.InitResourceContext) -> Iterator[Session]:
        settings, run, instance = dict(context.resource_config), context.run, context.instance
        assert run is not None and instance is not None
        home, scheduler = Home(settings.pop("home", None)), settings.pop("scheduler", None)
        retrain, refresh = settings.pop("retrain"), settings.pop("refresh")
        selected = jobs.get(run.job_name, [*graph])
        if run.asset_selection or run.asset_check_selection:
            selected = [name for name in graph if dg.AssetKey(name) in (run.asset_selection or ())]
        try:
            launch.check_instance(instance, home)
            with (
                workers(scheduler, home) as mapper,
                open_session(
                    graph, home, Changes.of(settings, home), patience=QUEUE_SECONDS, mapper=mapper
                ) as session,
            ):
                launch.follow(session, instance)
                session.after_publishing.callback(_name_places, session, instance)
                if retrain:
                    session.retrain(selected)
                if not refresh:
                    _compute_again(session, selected, run)
                _build_inputs(session, instance, selected)
                yield session
                if session.failures or session.settled >= {*selected}:  # or it was cancelled
                    launch.run_until_done(session, instance, [*selected, *_following(session)])
            return
        except Refusal as refusal:
            failure = as_failure(refusal)
        raise failure  # outside the handler, or Dagster would log the refusal's place

    return resource


def _compute_again(session: Session, selected: Sequence[str], run: dg.DagsterRun) -> None:
    session.forced.update(name for name in selected if not session.graph[name].trained)
    months = launched_months(run, [*stored_months(session.builds.get(ENTRIES))])
    if months and ENTRIES in selected:
        session.reload_months(*months)


def _build_inputs(session: Session, instance: dg.DagsterInstance, selected: Sequence[str]) -> None:
    """Stale inputs that were not selected get a run of their own first."""
    planned = session.plan(selected)
    unselected = [name for name in planned if name not in selected]
    first = [name for name in session.graph.upstream(unselected, planned) if name in planned]
    launch.run_until_done(session, instance, first)
    if session.hierarchy_failure:
        raise as_failure(session.hierarchy_failure)


def _following(session: Session) -> list[str]:
    """The kept features that this run left stale, once it has left the whole hierarchy fresh."""
    due = session.plan([name for name in session.graph.features if name in session.freshness.kept])
    return due if session.seconds and {*due}.isdisjoint(session.graph.hierarchy) else []


def _name_places(session: Session, instance: dg.DagsterInstance) -> None:
    """A place may name a person, so it goes to the terminal, and only if Dagster keeps no copy."""
    if type(instance.compute_log_manager).__name__ == "NoOpComputeLogManager":
        for name, error in session.failures.items():
            if isinstance(error, Refusal) and error.place:
                print(f"diet2vec: {name}: {str(error)!r}", file=sys.stderr)
