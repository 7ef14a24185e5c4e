"""Nutrient groups, targets and diet charts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diet2vec_assets.nutrition.chart import Chart as Chart
    from diet2vec_assets.nutrition.groups import foods_near as foods_near
    from diet2vec_assets.nutrition.groups import group_curves as group_curves
    from diet2vec_assets.nutrition.groups import nutrient_groups as nutrient_groups
    from diet2vec_assets.nutrition.planner import plan as plan
    from diet2vec_assets.nutrition.search import Impossible as Impossible
    from diet2vec_assets.nutrition.targets import Person as Person
    from diet2vec_assets.nutrition.targets import Targets as Targets

# Imported on first use, since every command imports this package to list its assets.
_MODULES = {
    "Chart": "chart",
    "Impossible": "search",
    "Person": "targets",
    "Targets": "targets",
    "foods_near": "groups",
    "group_curves": "groups",
    "nutrient_groups": "groups",
    "plan": "planner",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
