"""Turn food diaries into named food, meal and diet patterns."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diet2vec_assets.advice.advisor import Advisor as Advisor
    from diet2vec_assets.errors import Refusal as Refusal
    from diet2vec_assets.nutrition.planner import plan as plan
    from diet2vec_assets.pipeline.forget import forget as forget
    from diet2vec_assets.pipeline.run import run as run
    from diet2vec_assets.pipeline.status import status as status

# Imported on first use, so that `diet2vec --help` loads none of them.
_MODULES = {
    "Advisor": "advice.advisor",
    "Refusal": "errors",
    "forget": "pipeline.forget",
    "plan": "nutrition.planner",
    "run": "pipeline.run",
    "status": "pipeline.status",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
