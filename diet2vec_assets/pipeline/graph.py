"""Every asset, in an order in which it can be built."""

from collections.abc import Iterable

from diet2vec_assets.advice import stages as advice
from diet2vec_assets.errors import Refusal
from diet2vec_assets.evidence import stages as evidence
from diet2vec_assets.healthiness import stages as healthiness
from diet2vec_assets.nutrition import stages as nutrition
from diet2vec_assets.outcomes import stages as outcomes
from diet2vec_assets.report import stages as report
from diet2vec_assets.stages import HIERARCHY

STAGES = {
    stage.name: stage
    for stage in (
        *HIERARCHY,
        *nutrition.STAGES,
        *healthiness.STAGES,
        *advice.STAGES,
        *outcomes.STAGES,
        *evidence.STAGES,
        *report.STAGES,
    )
}
CORE = [stage.name for stage in HIERARCHY]
DEFAULT = [name for name, stage in STAGES.items() if stage.by_default]


def parents(name: str) -> tuple[str, ...]:
    return (*STAGES[name].inputs, *STAGES[name].optional)


def required(name: str) -> list[str]:
    """The parents that get built for it. Other optional inputs are used only if they are there."""
    stage = STAGES[name]
    return [*stage.inputs, *(parent for parent in stage.optional if STAGES[parent].by_default)]


def with_descendants(names: Iterable[str]) -> list[str]:
    """These, and the assets of a plain run that are downstream of them."""
    found = set(names)
    for name in DEFAULT:
        if not found.isdisjoint(parents(name)):
            found.add(name)
    return [name for name in STAGES if name in found]


def trained_ancestors(name: str) -> list[str]:
    found: set[str] = set(parents(name))
    for other in reversed(STAGES):
        if other in found:
            found.update(STAGES[other].inputs)
    return [other for other in STAGES if other in found and STAGES[other].trained]


def select(terms: Iterable[str]) -> list[str]:
    """Names of assets or groups. A trailing + or * adds what is downstream."""
    found: set[str] = set()
    for term in " ".join(terms).replace(",", " ").split():
        word = term.rstrip("+*")
        named = [name for name, stage in STAGES.items() if word in ("", stage.group)]
        named = [word] if word in STAGES else named
        if not named:
            groups = ", ".join(dict.fromkeys(stage.group for stage in STAGES.values()))
            raise Refusal(
                f"There is no asset or group named {word!r}. The groups are: {groups}. "
                f"The assets are: {', '.join(STAGES)}."
            )
        found.update(named if word == term else with_descendants(named))
    return [name for name in STAGES if name in found]
