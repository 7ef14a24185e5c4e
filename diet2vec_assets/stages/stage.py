"""What an asset declares about itself, and what its function is given."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from diet2vec_assets.settings import Settings
from diet2vec_assets.store.builds import Build, Draft
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.threads import in_threads

if TYPE_CHECKING:
    from diet2vec_assets.sources.inventory import Inventory

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

SECONDS_BETWEEN_PROGRESS = 5

log = logging.getLogger("diet2vec")


@dataclass(frozen=True)
class Stage:
    """One asset. Its function is named, not imported, so that listing the graph costs nothing."""

    name: str
    function: str  # "module:function" under the package; it takes a Step and returns a Report
    description: str
    group: str
    inputs: tuple[str, ...] = ()  # if one of these is skipped, so is this asset
    optional: tuple[str, ...] = ()  # inputs that it uses when they are there
    settings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # those of its settings that hold paths
    checks: tuple[str, ...] = ()  # warnings
    blocking: tuple[str, ...] = ()  # checks that stop the run and store nothing
    trained: bool = False  # stays frozen when the data changes
    by_default: bool = True  # part of a plain `diet2vec run`
    revision: int = 1  # raise it when a change in the code changes the result


def _no_files() -> "Inventory":
    raise LookupError("This step was given no input files.")


@dataclass(frozen=True)
class Context:
    """What all the steps of one run share."""

    settings: Settings
    home: Path = Path()  # relative paths in the settings start here
    inventory: Callable[[], "Inventory"] = _no_files
    published: Mapping[str, Build] = field(default_factory=dict)
    last_word_ids: Mapping[str, int] = field(default_factory=dict)  # by centroids asset
    months: tuple[str, str] | None = None  # a backfill's first and last
    forgotten: Forgotten = field(default_factory=Forgotten)
    mapper: Mapper = in_threads


@dataclass(frozen=True)
class Step:
    """One materialization in progress."""

    name: str
    context: Context
    inputs: Mapping[str, Build]
    draft: Draft
    scratch: Path

    @property
    def settings(self) -> Settings:
        return self.context.settings

    def __getitem__(self, asset: str) -> Build:
        return self.inputs[asset]

    def each(self, work: Callable[["Step", Item], Result], items: Iterable[Item]) -> list[Result]:
        """Do `work` on every item, in threads or on a cluster. It may write shards to the draft."""
        tasks, results = list(items), []
        portable = replace(
            self,
            context=replace(self.context, inventory=_no_files, published={}, mapper=in_threads),
            draft=Draft(self.draft.folder, self.draft.previous),
        )
        reported = time.monotonic()
        for part, result in self.context.mapper(partial(_do_part, work, portable), tasks):
            self.draft.absorb(part)
            results.append(result)
            if time.monotonic() - reported > SECONDS_BETWEEN_PROGRESS:
                reported = time.monotonic()
                log.info("  %s: %d of %d parts", self.name, len(results), len(tasks))
        return results


def _do_part(work: Callable[[Step, Item], Result], step: Step, item: Item) -> tuple[Draft, Result]:
    part = Draft(step.draft.folder, step.draft.previous)
    result = work(replace(step, draft=part), item)
    part.previous = None  # the caller has it, so it need not travel back
    return part, result
