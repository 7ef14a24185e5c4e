"""The `healthiness_model` asset, and the scoring of names with it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness.declaration import SETTINGS, with_pin
from diet2vec_assets.healthiness.perception import (
    STARTER_SOURCE,
    Perception,
    starter_ratings,
    train_primed,
    train_starter,
)
from diet2vec_assets.healthiness.ratings import EVERYONE, NO_LABEL, Ratings, prepare
from diet2vec_assets.healthiness.vectors import Vectors, load_vectors
from diet2vec_assets.healthiness.vectors.words import vocabulary_of
from diet2vec_assets.settings import Settings
from diet2vec_assets.stages.asset import Step, asset
from diet2vec_assets.store.builds import Build, Check, Report

STARTER_SCALE = (0, 100)
CODES_SHOWN = 5

log = logging.getLogger("diet2vec")


def own_ratings(step: Step) -> tuple[Ratings, Vectors]:
    from diet2vec_assets.healthiness.ratings_file import read_ratings

    assert step.settings.ratings
    # A bad file is refused before any download.
    rows = read_ratings(step.context.home / step.settings.ratings, step.settings.ratings_decimal)
    vectors = load_vectors(step.settings, step.context.home)
    ratings = prepare(rows, vectors, step.settings.ratings_scale)
    if ratings.off_scale:
        log.warning(
            "Set aside as off the scale: %s of the ratings, such as %s. If they are true ratings, "
            "give the scale with `--ratings-scale LOW HIGH`.",
            f"{ratings.counts['ratings_off_the_scale']:,}",
            ", ".join(f"{code:g}" for code in ratings.off_scale[:CODES_SHOWN]),
        )
    return ratings, vectors


@asset(
    "healthiness",
    settings=SETTINGS,
    checks={"all_ratings_used": "No rating, food or panel of raters was left out."},
    revision=with_pin(3),
)
def healthiness_model(step: Step) -> Report:
    """Predicts perceived healthiness from a name, for each group and condition of raters."""
    if not step.settings.ratings:
        rated = starter_ratings()
        starter = train_starter(load_vectors(step.settings, step.context.home), rated)
        models = {(EVERYONE, NO_LABEL): starter}
        _save(step, models, vocabulary_of(rated["food_name"]), STARTER_SOURCE, STARTER_SCALE)
        return Report(figures={"model_labelled_foods": len(starter.anchors)})
    ratings, vectors = own_ratings(step)
    starter = train_starter(vectors, starter_ratings())
    models = {
        panel: train_primed(starter, ratings.vectors[means["food"]], means["rating"].to_numpy())
        for panel, means in ratings.panels().items()
    }
    off_scale = ratings.counts["ratings_off_the_scale"]
    without = f" without {off_scale:,} off the scale" if off_scale else ""
    source = f"{Path(step.settings.ratings).name}{without}, primed by the {STARTER_SOURCE}"
    given = ratings.answers["rating"].to_numpy()
    _save(step, models, ratings.food_words, source, (float(given.min()), float(given.max())))
    unknown, small = ratings.counts["unknown_names"], ratings.counts["panels_too_small"]
    left_out = (
        f"Left out: {off_scale} ratings off the scale, {unknown} foods with no known word, "
        f"and {small} panels of too few foods."
    )
    return Report(
        figures={**ratings.counts},
        checks={"all_ratings_used": Check(not (off_scale or unknown or small), left_out)},
    )


def _save(
    step: Step,
    models: dict[tuple[str, str], Perception],
    food_words: frozenset[str],
    source: str,
    scale: tuple[float, float],
) -> None:
    step.draft.stored_facts |= {
        "source": source,
        "scale": list(scale),
        "panels": [*map(list, models)],
    }
    arrays = {
        f"{name}_{index}": value
        for index, model in enumerate(models.values())
        for name, value in vars(model).items()
    }
    step.draft.save_model({**arrays, "food_words": sorted(food_words)})


@dataclass(frozen=True)
class Scorer:
    """Scores names as one panel of raters would perceive them."""

    vectors: Vectors
    perception: Perception
    food_words: frozenset[str]
    scale: tuple[float, float]
    source: str

    @classmethod
    def load(
        cls, build: Build, home: Path, group: str | None = None, condition: str | None = None
    ) -> "Scorer":
        panels = build.stored_facts["panels"]
        matching = [
            index
            for index, panel in enumerate(panels)
            if panel == [(group or panel[0]).lower(), (condition or panel[1]).lower()]
        ]
        if not matching:
            listed = "; ".join(", ".join(panel) for panel in panels)
            raise Refusal(f"No ratings have that group and condition. There are: {listed}.")
        index, arrays = matching[0], build.model()
        whose = f" [{', '.join(panels[index])}]" if len(panels) > 1 else ""
        return cls(
            load_vectors(Settings().changed(build.made_with.settings), home),
            Perception(*(arrays[f"{name}_{index}"] for name in Perception.__dataclass_fields__)),
            frozenset(arrays["food_words"].tolist()),
            tuple(build.stored_facts["scale"]),
            build.stored_facts["source"] + whose,
        )

    def score(self, names: Sequence[str]) -> pl.DataFrame:
        """`food_name`, `perceived` and `ratings_source`. A name with no known word gets null."""
        names = [name.encode(errors="replace").decode() for name in names]  # as a shell may garble
        scores = self.perception.predict(self.vectors.embed(names, self.food_words))
        return pl.DataFrame({"food_name": pl.Series(names, dtype=pl.String)}).with_columns(
            perceived=pl.Series(scores.clip(*self.scale).round(2), nan_to_null=True),
            ratings_source=pl.lit(self.source),
        )
