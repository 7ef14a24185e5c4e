"""The functions that change or describe a whole home, and so know every asset."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from diet2vec_assets.advice import assets as advice
from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.diary.words import words
from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.evidence import assets as evidence
from diet2vec_assets.healthiness import assets as healthiness
from diet2vec_assets.nutrition import assets as nutrition
from diet2vec_assets.outcomes import assets as outcomes
from diet2vec_assets.pipeline.build import materialize, raise_failure
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.cluster import workers
from diet2vec_assets.pipeline.forget import Removal, remove_person
from diet2vec_assets.pipeline.freshness import FILES_CHANGED, RENAMED, Freshness, describe
from diet2vec_assets.pipeline.graph import Graph
from diet2vec_assets.pipeline.session import Session, open_session
from diet2vec_assets.report import assets as report
from diet2vec_assets.sources.frames import listed
from diet2vec_assets.sources.paths import SUFFIXES
from diet2vec_assets.stages.assets import HIERARCHY
from diet2vec_assets.stages.facts import InputFacts
from diet2vec_assets.stages.shards import MONTH, month_of
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.home import Home, HomePath

FEATURES = (nutrition, healthiness, advice, outcomes, evidence, report)
GRAPH = Graph([*HIERARCHY, *(asset for feature in FEATURES for asset in feature.ASSETS)])
SECONDS_FOR_A_TURN = 60  # an open `Advisor` may take the lock between two sessions


@dataclass(frozen=True)
class Outcome:
    """What a run did."""

    seconds: dict[str, float]  # for each asset that was computed
    builds: dict[str, Build]  # the latest of every asset
    pending: list[str]  # kept assets that are still stale
    failed: dict[str, str]  # kept features that could not be refreshed, each with the cause
    warnings: list[str]
    simulated: bool
    # If the files were read:
    unrecognised: list[str] = field(default_factory=list)  # those that were no table of diet2vec's
    columns: dict[str, dict[str, str | None]] = field(default_factory=dict)  # header -> read as


def run(
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
    *,
    select: str | Sequence[str] = (),
    retrain: bool = False,
    months: tuple[str, str] | None = None,
    scheduler: str | None = None,
    **more_settings: Any,
) -> Outcome:
    """Build what is missing or stale. The home remembers settings, such as `paths`."""
    store, terms = Home(home), listed(select)
    asked = GRAPH.select(terms, kept=())
    changes = Changes.of({**(settings or {}), **more_settings}, store)
    if months:
        store.published()
        months = _month_range(months)
    is_demo = not (changes.settings.get("paths") or store.state().settings)
    if is_demo and any(file.name.lower().endswith(SUFFIXES) for file in store.path.glob("*")):
        cause = "This new home holds tables. Give them as the input, or put the demo elsewhere."
        raise Refusal(cause, str(store.path))
    with (
        workers(scheduler, store) as mapper,
        open_session(GRAPH, store, changes, mapper=mapper) as session,
    ):
        wanted = GRAPH.select(terms, session.freshness.kept) or session.freshness.kept
        if retrain:
            session.retrain(wanted)
        if months:
            session.reload_months(*months)
        materialize(session, wanted)
    raise_failure(session, asked or GRAPH.always)
    freshness, files = Freshness(GRAPH, store), session.inventory
    reasons = session.freshness.survey(session.builds)
    return Outcome(
        session.seconds,
        session.builds,
        [name for name in freshness.kept if reasons[name]],
        _failed(session),
        _warnings(session),
        is_simulated(session.builds),
        *((files.unrecognised, files.columns()) if files else ()),
    )


def _month_range(months: Sequence[str]) -> tuple[str, str]:
    """Undated rows become the month "", which comes before any other."""
    if len(months) != 2 or not all(re.fullmatch(MONTH, str(month)) for month in months):
        raise Refusal("Give a first and a last month, each like 2024-01 or the word undated.")
    first, last = map(month_of, months)
    if first > last:
        raise Refusal("The first month is after the last.")
    return first, last


def _failed(session: Session) -> dict[str, str]:
    causes = {
        name: str(error) if isinstance(error, Refusal | OSError) else f"{type(error).__name__}."
        for name, error in session.failures.items()
    }
    for name, cause in causes.items():
        remedy = f"`diet2vec run --select {name}` tries again; `diet2vec drop {name}` gives it up."
        log.warning("%s could not be refreshed. %s %s", name, cause, remedy)
    return causes


def _warnings(session: Session) -> list[str]:
    built = {name: session.builds[name] for name in session.seconds}
    failed = [
        f"{name}: {check.message}"
        for name, build in built.items()
        for key, check in build.report.checks.items()
        if not check.passed and key != "every_file_read"  # the inventory names those files in full
    ]
    audited = [
        f"{name}: {rows:,} {action.replace('_', ' ')}: {reason}."
        for name, build in built.items()
        if GRAPH[name].reads_input and "audit" in build.shards
        for action, reasons in InputFacts.of(build).reasons.items()
        for reason, rows in reasons.items()
    ]
    where = ["The audit table has each of those rows."] if audited else []
    return [*failed, *audited, *where, *(session.inventory.warnings() if session.inventory else ())]


def status(home: HomePath = None) -> dict[str, Any]:
    """Each asset's state, and in `pending` those that a run would build."""
    return describe(GRAPH, Home(home))


def name_word(level: str, word: int, name: str, *, home: HomePath = None) -> Outcome:
    """Give a word a name that it keeps through retraining. An empty one undoes that."""
    if int(word) not in words(level, home=home)["word"]:
        raise Refusal(f"There is no {level} word {word}. `diet2vec words {level}` lists them.")
    freshness, setting = Freshness(GRAPH, store := Home(home)), f"{level}_names"
    builds = store.load(store.state().latest)
    if {freshness.why_stale(n, builds) for n in GRAPH.hierarchy} - {"", RENAMED, FILES_CHANGED}:
        raise Refusal("The words are out of date, and may change. Start with `diet2vec run`.")
    names = getattr(freshness.settings, setting) | {str(int(word)): " ".join(name.split())}
    return run(home, {setting: names}, select=f"{level}_words+")


def drop(assets: str | Sequence[str], *, home: HomePath = None) -> list[str]:
    """Delete features' assets or groups, and stop refreshing them. Returns those that went."""
    store = Home(home)
    named = GRAPH.select(listed(assets), kept=())
    if not (optional := [name for name in named if name not in GRAPH.always]):
        raise Refusal("Name a feature, such as evidence. Every run builds the other assets.")
    gone = [
        name for name in GRAPH.downstream(optional, optional=False) if name in store.state().latest
    ]
    if gone:
        from diet2vec_assets.pipeline.launch import open_history

        with open_session(GRAPH, store) as session:
            open_history(session)
            if any(GRAPH[name].page for name in gone):
                outputs.remove(store.path, outputs.ATLAS)
            state = store.state()
            store.save(
                replace(state, latest={n: f for n, f in state.latest.items() if n not in gone})
            )
        _refresh_features(store)
    return gone


def forget(user: str | int, *, home: HomePath = None) -> Removal:
    """Remove a person from everything that the home stores. It needs no source file.

    If it is cut short, running it again finishes it.
    """
    removal = remove_person(GRAPH, Home(home), user)
    if not removal.unbuilt:
        _refresh_features(Home(home))
    return removal


def _refresh_features(home: Home) -> None:
    with open_session(GRAPH, home, patience=SECONDS_FOR_A_TURN) as session:
        session.use_published_hierarchy()
        if session.builds.keys() >= {*GRAPH.hierarchy}:
            materialize(session, session.freshness.kept)
    _failed(session)
