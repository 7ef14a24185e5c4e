"""Perceived healthiness from Python. Each function builds what it needs on first use.

The home remembers settings, given as keywords (`ratings="ratings.csv"`) or in `settings`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import polars as pl

from diet2vec_assets.errors import check_choice
from diet2vec_assets.healthiness.assets import ASSETS
from diet2vec_assets.healthiness.scorer import Scorer
from diet2vec_assets.layout import LEVELS
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.store import outputs
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.export import write_frames
from diet2vec_assets.store.home import Home, HomePath

Changes: TypeAlias = Mapping[str, Any] | None


def _built(
    home: HomePath, asset: str, settings: Changes, more: Mapping[str, Any]
) -> dict[str, Build]:
    builds = ensure(Home(home), ASSETS, asset, changes={**(settings or {}), **more})
    builds[asset].required()
    return builds


def perceived_healthiness(
    names: str | Sequence[str],
    home: HomePath = None,
    *,
    group: str | None = None,
    condition: str | None = None,
    settings: Changes = None,
    **more: Any,
) -> pl.DataFrame:
    """One row a name: `food_name`, `perceived` (null if no word is known) and `ratings_source`."""
    model = _built(home, "healthiness_model", settings, more)["healthiness_model"]
    scorer = Scorer.load(model, Home(home).path, group, condition)
    return scorer.score([names] if isinstance(names, str) else list(names))


def word_healthiness(
    level: Literal["food", "meal", "diet"],
    home: HomePath = None,
    *,
    settings: Changes = None,
    **more: Any,
) -> pl.DataFrame:
    """One row a word, from the one perceived as healthiest on."""
    check_choice("level", level, LEVELS)
    asset = "food_healthiness" if level == "food" else "meal_word_healthiness"
    builds = _built(home, asset, settings, more)
    builds[f"{level}_words"].required(f"There are no {level} words.")
    rows = builds[asset].read(f"{level}_word_healthiness")
    return rows.sort("perceived", descending=True, nulls_last=True, maintain_order=True)


def health_halos(home: HomePath = None, *, settings: Changes = None, **more: Any) -> pl.DataFrame:
    """Foods that seem much healthier than their nutrients suggest, from the widest gap on."""
    builds = _built(home, "food_healthiness", settings, more)
    return with_input_keys(builds["food_healthiness"].read("health_halos"), builds)


@dataclass(frozen=True)
class Study:
    counts: dict[str, int | float]  # what was used, and what was dropped
    tables: dict[str, pl.DataFrame]
    plots: dict[str, bytes]  # PNG files by name
    primed: bool  # by the model-labelled starter set

    def save(self, folder: outputs.PathLike) -> None:
        """The tables as CSV, and the plots."""
        outputs.write_folder(folder, outputs.STUDY, self._write)

    def _write(self, folder: Path) -> None:
        write_frames(self.tables, "csv", folder)
        for name, plot in self.plots.items():
            (folder / name).write_bytes(plot)


def healthiness_study(home: HomePath = None, *, settings: Changes = None, **more: Any) -> Study:
    """How well nutrients, name vectors and both predict the home's `ratings`."""
    build = _built(home, "healthiness_study", settings, more)["healthiness_study"]
    plots = {name: (build.folder / name).read_bytes() for name in build.attached}
    primed = build.made_with.settings["prime_study"]
    return Study(build.report.figures, build.tables(), plots, primed)
