"""How well predictions fit: r2 with its interval, paired tests, and fit by category."""

from itertools import combinations

import numpy as np
import polars as pl
from scipy.stats import ttest_rel

from diet2vec_assets.healthiness.study.models import IS_OURS, PAPER

OUTCOME = ("group", "condition", "outcome")
MODEL = (*OUTCOME, "foods", "model", "method")
RESAMPLES = 2000

_error = pl.col("perceived") - pl.col("predicted")
_spread = pl.col("perceived").var(ddof=0)
R2 = pl.when(_spread > 0).then(1 - (_error**2).mean() / _spread).alias("r2")
IS_MAIN = IS_OURS | (pl.col("method") == PAPER)


def fits(predictions: pl.DataFrame) -> pl.DataFrame:
    """Each model's r2, with a 95% interval from resampling foods, and its r2 on category means."""
    intervals = [_interval(part) for part in predictions.partition_by(MODEL)]
    between = by_category(predictions).group_by(MODEL).agg(R2.alias("r2_of_category_means"))
    return (
        predictions.group_by(MODEL, maintain_order=True)
        .agg(pl.len().alias("n"), R2)
        .hstack(pl.DataFrame(intervals, ["r2_low", "r2_high"], orient="row").fill_nan(None))
        .join(between, on=MODEL, how="left", maintain_order="left")
    )


def _interval(rows: pl.DataFrame) -> list[float]:
    perceived, squares = rows["perceived"].to_numpy(), rows.select(_error**2).to_series().to_numpy()
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    spreads = perceived[draws].var(1)
    scores = 1 - squares[draws].mean(1) / np.where(spreads > 0, spreads, np.nan)
    return [float(bound) for bound in np.nanpercentile(scores, [2.5, 97.5])]


def paired_tests(predictions: pl.DataFrame) -> pl.DataFrame:
    """Paired t-tests of squared errors on the same foods. A negative `t` favours `first`."""
    tests = []
    squared = predictions.filter(IS_MAIN).with_columns(
        square=_error**2, label=pl.format("{} ({})", "model", "method")
    )
    for rows in squared.partition_by(*OUTCOME, "foods"):
        for first, second in combinations(rows.partition_by("label"), 2):
            test = ttest_rel(first["square"].to_numpy(), second["square"].to_numpy())
            tests.append(
                rows.select(*OUTCOME, "foods").row(0, named=True)
                | {"first": first["label"][0], "second": second["label"][0]}
                | {"t": float(test.statistic), "df": int(test.df), "p": float(test.pvalue)}
            )
    return pl.DataFrame(tests).fill_nan(None)


def by_category(predictions: pl.DataFrame) -> pl.DataFrame:
    groups = predictions.drop_nulls("category").group_by(*MODEL, "category", maintain_order=True)
    rmse = (_error**2).mean().sqrt().alias("rmse")
    return groups.agg(pl.len().alias("n"), pl.col("perceived", "predicted").mean(), rmse, R2)
