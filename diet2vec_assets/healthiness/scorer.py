"""The `healthiness_model` asset, and the scoring of names with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import polars as pl

from diet2vec_assets.errors import Refusal, log
from diet2vec_assets.healthiness import perception
from diet2vec_assets.healthiness.perception import STARTER_SOURCE, Perception, starter_ratings
from diet2vec_assets.healthiness.ratings import EVERYONE, NO_LABEL, Ratings, prepare
from diet2vec_assets.healthiness.vectors import Vectors, load_vectors
from diet2vec_assets.healthiness.vectors.words import vocabulary_of
from diet2vec_assets.settings import Settings
from diet2vec_assets.settings.features import ENCODER_COMMIT
from diet2vec_assets.stages.asset import Check, Facts, Report, Step, asset
from diet2vec_assets.store.builds import Build
from diet2vec_assets.store.names import is_frame

RATINGS_SETTINGS = ("ratings", "ratings_decimal", "ratings_scale")
SETTINGS = (*RATINGS_SETTINGS, "vectors_name", "vectors_path", "trust_pickle")
STARTER_SCALE = (0, 100)
CODES_SHOWN = 5


class ModelFacts(Facts):
    source: str  # of the ratings
    scale: tuple[float, float]
    arms: list[tuple[str, str]]  # the group and condition of each model


def with_pin(revision: int) -> int:
    """The revision of an asset that loads the encoder, which a new pin must make stale too."""
    return crc32(f"{revision} {ENCODER_COMMIT}".encode())


def own_ratings(step: Step, other_foods: Iterable[str]) -> tuple[Ratings, Vectors]:
    from diet2vec_assets.healthiness.ratings_file import read_ratings

    assert step.settings.ratings
    # A bad file is refused before any download.
    rows = read_ratings(step.context.home / step.settings.ratings, step.settings.ratings_decimal)
    vectors = load_vectors(step.settings, step.context.home)
    ratings = prepare(rows, vectors, step.settings.ratings_scale, other_foods)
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
    checks={"all_ratings_used": "No rating, food, group or condition was left out."},
    revision=with_pin(4),
)
def healthiness_model(step: Step) -> Report:
    """Predicts perceived healthiness from a name, for each group and condition of raters."""
    rated = starter_ratings()
    if not step.settings.ratings:
        starter = perception.train_starter(load_vectors(step.settings, step.context.home), rated)
        facts = ModelFacts(source=STARTER_SOURCE, scale=STARTER_SCALE, arms=[(EVERYONE, NO_LABEL)])
        _save(step, facts, [starter], vocabulary_of(rated["food_name"]))
        return Report(figures={"model_labelled_foods": len(starter.rated)})
    ratings, vectors = own_ratings(step, rated["food_name"])
    starter, arms = perception.train_starter(vectors, rated), ratings.arms()
    models = [
        perception.train_primed(starter, ratings.vectors[means["food"]], means["rating"].to_numpy())
        for means in arms.values()
    ]
    file, off_scale = Path(step.settings.ratings), ratings.counts["ratings_off_the_scale"]
    own = "your data frame" if is_frame(file) else file.name
    without = f" without {off_scale:,} off the scale" if off_scale else ""
    source = f"{own}{without}, primed by the {STARTER_SOURCE}"
    given = ratings.answers["rating"].to_numpy()
    facts = ModelFacts(source=source, scale=(given.min(), given.max()), arms=[*arms])
    _save(step, facts, models, ratings.food_words)
    unknown, small = ratings.counts["unknown_names"], ratings.counts["panels_too_small"]
    left_out = (
        f"Left out: {off_scale} ratings off the scale, {unknown} foods with no known word, "
        f"and {small} groups or conditions with too few foods."
    )
    return Report(
        figures={**ratings.counts},
        checks={"all_ratings_used": Check(not (off_scale or unknown or small), left_out)},
    )


def _save(step: Step, facts: ModelFacts, models: list[Perception], words: frozenset[str]) -> None:
    arrays = {
        f"{name}_{index}": value
        for index, model in enumerate(models)
        for name, value in vars(model).items()
    }
    step.draft.set_facts(facts)
    step.draft.save_model({**arrays, "food_words": sorted(words)})


@dataclass(frozen=True)
class Scorer:
    """Scores names as one group of raters, in one condition, would perceive them."""

    vectors: Vectors
    model: Perception
    food_words: frozenset[str]
    scale: tuple[float, float]
    source: str

    @classmethod
    def load(
        cls, build: Build, home: Path, group: str | None = None, condition: str | None = None
    ) -> "Scorer":
        facts = ModelFacts.of(build)
        arms = [
            a for a in facts.arms if a == ((group or a[0]).lower(), (condition or a[1]).lower())
        ]
        if not arms:
            listed = "; ".join(map(", ".join, facts.arms))
            raise Refusal(f"No ratings have that group and condition. There are: {listed}.")
        index, arrays = facts.arms.index(arms[0]), build.model()
        whose = f" [{', '.join(arms[0])}]" if len(facts.arms) > 1 else ""
        return cls(
            load_vectors(Settings().changed(build.made_with.settings), home),
            Perception(*(arrays[f"{name}_{index}"] for name in Perception.__dataclass_fields__)),
            frozenset(arrays["food_words"].tolist()),
            facts.scale,
            facts.source + whose,
        )

    def score(self, names: Sequence[str]) -> pl.DataFrame:
        """`food_name`, `perceived` and `ratings_source`. A name with no known word gets null."""
        # A shell may garble a name, and a column may lack one.
        names = [n.encode(errors="replace").decode() if isinstance(n, str) else "" for n in names]
        scores = self.model.predict(self.vectors.embed(names, self.food_words))
        return pl.DataFrame({"food_name": pl.Series(names, dtype=pl.String)}).with_columns(
            perceived=pl.Series(scores.clip(*self.scale).round(2), nan_to_null=True),
            ratings_source=pl.lit(self.source),
        )
