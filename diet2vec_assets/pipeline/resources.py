"""The session as a Dagster resource, whose launchpad form is made from the settings."""

import os
import types
from collections.abc import Iterator
from typing import Any, Literal, Union, get_args, get_origin

import dagster as dg

from diet2vec_assets.errors import Refusal
from diet2vec_assets.pipeline.cluster import workers
from diet2vec_assets.pipeline.freshness import Freshness
from diet2vec_assets.pipeline.session import Session, open_session
from diet2vec_assets.settings import Settings
from diet2vec_assets.store.home import Home

HOME_VARIABLE = "DIET2VEC_HOME"
QUEUE_SECONDS = 12 * 3600
INPUT_FILES = "input_files"


def default_home() -> Home:
    return Home(os.environ.get(HOME_VARIABLE, "data"))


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


@dg.resource(config_schema=CONFIG, description="A diet2vec home, locked for the whole run.")
def session_resource(context: dg.InitResourceContext) -> Iterator[Session]:
    changes = dict(context.resource_config)
    home = Home(changes.pop("home")) if "home" in changes else default_home()
    retrain, refresh = changes.pop("retrain"), changes.pop("refresh")
    try:
        with (
            workers(changes.pop("scheduler", None), home) as mapper,
            open_session(home, changes, patience=QUEUE_SECONDS, mapper=mapper) as session,
        ):
            session.only_stale, session.retrain = refresh, retrain
            if context.instance is not None:
                context.instance.report_runless_asset_event(observe_files(session.freshness))
            yield session
    except Refusal as refusal:
        raise dg.Failure(refusal.cause, allow_retries=False) from None


def observe_files(freshness: Freshness) -> dg.AssetObservation:
    """A new data version here is what makes Dagster show the input assets as unsynced."""
    version = freshness.recipe("entries")["files"]
    return dg.AssetObservation(INPUT_FILES, tags={"dagster/data_version": version})
