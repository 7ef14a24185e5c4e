"""Outcomes and support messages as Polars frames. Each function builds what it needs.

Keyword `settings` are the home's settings, such as `cutoff="2025-04-01"`. The home remembers them.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal, check_choice, log, unknown_user
from diet2vec_assets.outcomes import scoring
from diet2vec_assets.outcomes.assets import ASSETS
from diet2vec_assets.outcomes.columns import WEIGHT_TREND, column
from diet2vec_assets.outcomes.scoring import CHURN, WEIGHT_CHANGE, SkipFacts
from diet2vec_assets.outcomes.templates import BUILT_IN, RISKS, read_templates
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.home import Home, HomePath


def outcome_scores(home: HomePath = None, **settings: Any) -> pl.DataFrame:
    """One row an outcome: scores with and without diet, or in `skipped` why there are none."""
    build = _built(home, settings, "outcome_scores")["outcome_scores"]
    if not build.report.skipped:
        return build.read("outcome_scores")
    asked = map(scoring.outcome_name, build.made_with.settings["outcome_columns"])
    reasons = dict.fromkeys([CHURN, WEIGHT_CHANGE, *asked], build.report.skipped)
    reasons |= SkipFacts.of(build).reasons
    return pl.DataFrame([scoring.skipped_row(*pair) for pair in reasons.items()], scoring.SCORES)


def outcome_predictions(home: HomePath = None, **settings: Any) -> pl.DataFrame:
    """Each scored person's outcome, beside its prediction by models that did not see it."""
    builds = _built(home, settings, "outcome_scores")
    return with_input_keys(_table(builds["outcome_scores"], "outcome_predictions"), builds)


def outcome_forecasts(home: HomePath = None, **settings: Any) -> pl.DataFrame:
    """The churn risk and expected weight change of everyone still logging, highest risk first."""
    builds = _built(home, settings, "outcome_forecasts")
    rows = _table(builds["outcome_forecasts"], "outcome_forecasts")
    return with_input_keys(_by_risk(rows), builds)


def support_messages(
    home: HomePath = None,
    users: Sequence[str | int] | str | int | None = None,
    *,
    risk: str | None = None,
    diet_word: int | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """A message for each of these people, or for everyone, highest risk first."""
    if risk is not None:
        check_choice("risk", risk, RISKS)
    builds = _built(home, settings, "outcome_forecasts", "support_messages")
    for check in builds["support_messages"].report.checks.values():
        if not check.passed:
            log.warning(check.message)
    rows = _table(builds["support_messages"], "support_messages")
    if diet_word is not None and diet_word not in rows["diet_word"].to_list():
        raise Refusal(f"Nobody has diet word {diet_word}. `diet2vec words diet` lists the words.")
    if users is not None:
        wanted = [str(user) for user in ([users] if isinstance(users, str | int) else users)]
        if unknown := {*wanted} - {*rows["user_id"]}:
            raise unknown_user(min(unknown))
        rows = rows.filter(pl.col("user_id").is_in(pl.Series(wanted, dtype=pl.String).implode()))
    for name, value in {"risk": risk, "diet_word": diet_word}.items():
        rows = rows if value is None else rows.filter(pl.col(name) == value)
    return with_input_keys(_by_risk(rows), builds)


def why_no_churn_risk(home: HomePath = None) -> str:
    """Why messages go without a churn model, or nothing if they have one."""
    build = _built(home, {}, "outcome_forecasts")["outcome_forecasts"]
    return build.report.skipped or SkipFacts.of(build).reasons.get(CHURN, "")


def write_templates(path: outputs.PathLike) -> None:
    """Copy the built-in templates to a new file, to edit and use as `message_templates`."""
    outputs.write_file(path, outputs.TEMPLATES, BUILT_IN.read_bytes())


def _built(folder: HomePath, settings: Mapping[str, Any], *assets: str) -> dict[str, Build]:
    home = Home(folder)
    asked = home.settings().changed(Changes.of(settings, home).settings)
    # An asset only skips a column that it lacks, but a typo should be refused and not remembered.
    names = asked.outcome_columns if "outcome_columns" in settings else []
    if "outcome_covariates" in settings:
        names = [*names, *(name for name in asked.outcome_covariates if name != WEIGHT_TREND)]
    if names:
        users = home.published()["users"]
        for name in names:
            column(None if users.report.skipped else users.read("users"), name)
    # If the asset refused new templates, the models fitted in the same run would be undone.
    if asked.message_templates and "message_templates" in settings:
        read_templates(home.path / asked.message_templates)
    return ensure(home, ASSETS, *assets, changes=settings)


def _table(build: Build, table: str) -> pl.DataFrame:
    return build.required(f"There are no {table.replace('_', ' ')}.").scan(table).collect()


def _by_risk(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("churn_risk", descending=True, nulls_last=True, maintain_order=True)
