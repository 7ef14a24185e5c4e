"""Assign, similar, swap and recommend."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diet2vec_assets.advice.advisor import Advisor

__all__ = ["Advisor"]


def __getattr__(name: str) -> Any:
    # The graph imports this package's stages, and the Advisor imports the graph.
    if name == "Advisor":
        from diet2vec_assets.advice.advisor import Advisor

        return Advisor
    raise AttributeError(name)
