"""What an asset declares about itself, what its function is given, and what it returns."""

import inspect
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from diet2vec_assets.errors import log
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.settings import Settings
from diet2vec_assets.store.builds import Build, Builds, Check, Draft, Facts, Report
from diet2vec_assets.store.forgotten import Forgotten
from diet2vec_assets.threads import in_threads

if TYPE_CHECKING:
    from diet2vec_assets.sources.inventory import Inventory

__all__ = ["INPUT", "Asset", "Check", "Context", "Facts", "Mapper", "Report", "Step", "asset"]

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

INPUT = "input"  # the group of the assets that prepare the data for the three levels
SECONDS_BETWEEN_PROGRESS = 5


@dataclass(frozen=True, eq=False)
class Asset:
    """Made by `@asset`, from a function that has the asset's name and describes its tables."""

    function: "Callable[[Step], Report]"
    group: str
    inputs: tuple[str, ...] = ()  # if one of these is skipped, so is this asset
    optional: tuple[str, ...] = ()  # inputs that it uses when they are there
    settings: tuple[str, ...] = ()
    checks: Mapping[str, str] = field(default_factory=dict)  # warnings, with their descriptions
    blocking: Mapping[str, str] = field(default_factory=dict)  # checks that stop it being stored
    trained: bool = False  # a model, which stays frozen when the data changes
    always: bool = False  # a feature's asset that every run builds, unasked
    revision: int = 1  # raise it when a change in the code changes the result
    shows_names: bool = False  # of words, so that renaming one makes it stale
    relabel: "Callable[[Step, Build], Report] | None" = None  # then mends the previous build
    page: str = ""  # an attached file, of which the home's folder gets a copy

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def in_hierarchy(self) -> bool:
        return self.group in (INPUT, *LEVELS)

    @property
    def reads_input(self) -> bool:
        return "paths" in self.settings

    @property
    def parents(self) -> tuple[str, ...]:
        return (*self.inputs, *self.optional)


def asset(group: str, **options: Any) -> Callable[["Callable[[Step], Report]"], Asset]:
    """Declare an asset. The options are the fields of `Asset`."""
    return lambda function: Asset(function, group, **options)


def _no_files() -> "Inventory":
    raise LookupError("This step was given no input files.")


@dataclass(frozen=True)
class Context:
    """What all the steps of one run share."""

    settings: Settings
    home: Path = Path()  # relative paths in the settings start here
    inventory: Callable[[], "Inventory"] = _no_files
    published: Builds = field(default_factory=dict)
    last_word_ids: Mapping[str, int] = field(default_factory=dict)  # by centroids asset
    months: tuple[str, str] | None = None  # a backfill's first and last
    forgotten: Forgotten = field(default_factory=Forgotten)
    mapper: Mapper = in_threads


@dataclass(frozen=True)
class Step:
    """One materialization in progress."""

    name: str
    context: Context
    inputs: Builds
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
