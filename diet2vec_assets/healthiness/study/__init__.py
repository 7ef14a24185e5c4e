"""The analyses of Gandhi and colleagues (2022), run on the user's own ratings."""

import polars as pl

from diet2vec_assets.errors import needs_extra
from diet2vec_assets.healthiness.perception import starter_ratings, train_starter
from diet2vec_assets.healthiness.scorer import SETTINGS, own_ratings, with_pin
from diet2vec_assets.stages.asset import Report, Step, asset


@asset("healthiness", settings=(*SETTINGS, "prime_study"), revision=with_pin(3))
def healthiness_study(step: Step) -> Report:
    """How well nutrients, name vectors and both predict your ratings: the `perceived_*` tables."""
    if not step.settings.ratings:
        return Report(skipped="The study needs ratings of your own. Give them with --ratings FILE.")
    with needs_extra("study"):
        from diet2vec_assets.healthiness.study.plots import draw

    from diet2vec_assets.healthiness.study.analyses import analyse  # it imports scikit-learn

    primed = step.settings.prime_study
    ratings, vectors = own_ratings(step, starter_ratings()["food_name"] if primed else ())
    tables = analyse(
        ratings, vectors, train_starter(vectors, starter_ratings()) if primed else None
    )
    for name, table in tables.items():
        step.draft.write(f"perceived_{name}", table)
    for name, plot in draw(tables).items():
        step.draft.attach(f"perceived_{name}", plot)
    preview = tables["fits"].select("foods", "model", "method", "n", pl.col("r2").round(3))
    return Report(figures={**ratings.counts}, preview=preview.head(8).to_dicts())
