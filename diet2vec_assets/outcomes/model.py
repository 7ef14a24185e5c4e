"""A linear model of an outcome, in which diet gets only as much say as it earns."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.outcomes.columns import MOST_CATEGORIES

DIET_PENALTIES = np.logspace(-1, 5, 19)
BENDS = (0.2, 0.4, 0.6, 0.8)
PEOPLE_FOR_BENDS = 1000


def targets(labels: pl.Series) -> Floats:
    """One column for a number, or one for each category in sorted order."""
    if labels.dtype.is_numeric():
        return np.asarray(labels.to_numpy(), np.float64)[:, None]
    categories = labels.unique().sort()
    return np.column_stack([(labels == name).to_numpy() for name in categories]).astype(np.float64)


def _encoded(known: pl.DataFrame, new: pl.DataFrame) -> Floats:
    """The baseline of `known` and then of `new` people, scaled by the known ones alone."""
    columns = [np.zeros(len(known) + len(new))]
    for seen in known:
        values = pl.concat([seen, new[seen.name]])
        if seen.null_count() == len(seen):
            continue
        columns.append(values.is_null().to_numpy())
        if seen.dtype.is_numeric():
            # Diaries are longer today than at the cut-off, and a line should not be extended.
            within = values.cast(pl.Float64).clip(*seen.sort().drop_nulls()[[0, -1]])
            scaled = ((within - seen.mean()) / (seen.std() or 1)).fill_null(0).to_numpy()
            columns.append(scaled)
            # Or diet would get the credit for a curve, such as that of weight with age.
            if len(seen) >= PEOPLE_FOR_BENDS:
                bends = np.unique(np.quantile(scaled[: len(seen)], BENDS))
                columns += [np.maximum(scaled - bend, 0) for bend in bends]
        else:
            counts = seen.drop_nulls().alias("name").value_counts().sort("count", "name")
            names = counts["name"].tail(MOST_CATEGORIES)
            columns += [values.eq_missing(name).to_numpy() for name in names]
    return np.column_stack(columns)


def _diet_penalty(baseline: Floats, diet: Floats, outcome: Floats) -> float:
    """Chosen by leave-one-out error on what the baseline leaves unexplained."""
    from sklearn.linear_model import Ridge, RidgeCV

    both = np.hstack([diet, outcome])
    left = both - Ridge().fit(baseline, both).predict(baseline)
    search = RidgeCV(DIET_PENALTIES).fit(left[:, : diet.shape[1]], left[:, diet.shape[1] :])
    return float(search.alpha_)


def predict(
    baseline: pl.DataFrame,
    outcome: Floats,
    new_baseline: pl.DataFrame,
    diets: tuple[Floats, Floats] | None = None,
) -> Floats:
    """Fit on some people and predict for new ones. `diets` holds the vectors of both, in turn."""
    from sklearn.linear_model import LogisticRegression, Ridge

    inputs, known = _encoded(baseline, new_baseline), len(baseline)
    is_number = outcome.shape[1] == 1
    if diets is not None:
        diet = np.vstack(diets).astype(np.float64) - diets[0].mean(axis=0)
        diet /= diet[:known].std() or 1
        penalty = _diet_penalty(inputs[:known], diet[:known], outcome)
        if not is_number:  # the logistic loss is flatter than the squared one, by this much
            penalty *= float(outcome.var(axis=0).mean())
        # Shrinking its columns gives diet its own penalty, and leaves the baseline's light.
        inputs = np.hstack([inputs, diet / np.sqrt(penalty)])
    if is_number:
        fitted = Ridge().fit(inputs[:known], outcome[:, 0])
        return np.asarray(fitted.predict(inputs[known:]))[:, None]
    solver = "newton-cholesky" if outcome.shape[1] == 2 else "newton-cg"
    fitted = LogisticRegression(solver=solver).fit(inputs[:known], outcome.argmax(axis=1))
    return np.asarray(fitted.predict_proba(inputs[known:]))
