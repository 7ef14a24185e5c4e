"""Where the diary is cut, and what is known of each person on either side of the cut."""

from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from diet2vec_assets.errors import Refusal

USUAL_HORIZON_DAYS = 84
LEAST_AUTO_HORIZON_DAYS = 28
RECENT_DAYS = 14
STRAY_SHARE = 0.001
FRESH_WEIGHT_DAYS = 28
LARGEST_WEIGHT_CHANGE = 0.3  # of the starting weight; more is a typo or another unit

DATE = pl.col("date")


class NotPredictable(Refusal):
    """The data cannot support a model. The assets skip it, and give this as the reason."""


@dataclass(frozen=True)
class Window:
    """Features come from before `cutoff`, and outcomes from the `horizon_days` that start on it."""

    cutoff: date
    horizon_days: int
    churn_days: int

    def last(self, days: int) -> pl.Expr:
        """Whether a row lies in the horizon's last days."""
        end = self.cutoff + timedelta(self.horizon_days)
        return DATE.is_between(end - timedelta(days), end, closed="left")


def span(days: pl.LazyFrame) -> tuple[date, date] | None:
    """A diary's first date and the day after its last, ignoring a few mistyped years."""
    dates = days.select(DATE.drop_nulls()).collect()
    if dates.is_empty():
        return None
    number = DATE.cast(pl.Int32)
    early = number.quantile(STRAY_SHARE, "lower") - RECENT_DAYS
    late = number.quantile(1 - STRAY_SHARE, "higher") + RECENT_DAYS
    kept = dates.filter(number.is_between(early, late))
    first, last = kept.select(first=DATE.min(), last=DATE.max()).row(0)
    return first, last + timedelta(1)


def choose_window(
    first: date, end: date, cutoff: date | None, horizon_days: int | None, churn_days: int
) -> Window:
    """What was asked for must fit the diary; what was left open is made to fit."""
    length, covers = (end - first).days, f"The diary runs from {first} to {end - timedelta(1)}"
    room = (end - cutoff).days if cutoff else length // 2
    horizon = horizon_days or min(max(USUAL_HORIZON_DAYS, 2 * churn_days), room)
    least = max(LEAST_AUTO_HORIZON_DAYS, churn_days)
    if cutoff is None and horizon_days is None and horizon < least:
        raise NotPredictable(f"The diary spans {length} days, and a forecast needs {2 * least}.")
    cutoff = cutoff or end - timedelta(horizon)
    if cutoff <= first:
        raise Refusal(f"{covers}, so nothing is logged before a cut-off on {cutoff}.")
    if max(horizon, churn_days) > (end - cutoff).days:
        raise Refusal(
            f"{covers}, so it lacks {max(horizon, churn_days)} days from a cut-off on {cutoff}."
        )
    if horizon < churn_days:
        raise Refusal(f"A horizon of {horizon} days cannot hold {churn_days} days of churn.")
    return Window(cutoff, horizon, churn_days)


def habits(days: pl.LazyFrame, today: date | None) -> pl.DataFrame:
    """How each person has logged before `today`. Without it, days are only counted."""
    ago = (pl.lit(today, pl.Date) - DATE).dt.total_days().cast(pl.Int32)
    return (
        (days.filter(today > DATE) if today else days)
        .select("user_id", ago=ago)
        .group_by("user_id")
        .agg(
            days_away=pl.col("ago").min() - 1,
            days_logged=pl.len().cast(pl.Int32),
            recent_days_logged=(pl.col("ago") <= RECENT_DAYS).sum().cast(pl.Int32),
            share_of_days_logged=pl.len() / pl.col("ago").max(),
        )
        .with_columns(recent_days_logged=pl.when(today is not None).then("recent_days_logged"))
        .sort("user_id")
        .collect(engine="streaming")
    )


def _weigh_ins(weights: pl.DataFrame, when: pl.Expr) -> pl.DataFrame:
    daily = weights.filter(when).drop_nulls().group_by("user_id", "date")
    return daily.agg(pl.col("weight_kg").median()).sort("user_id", "date")


def starting_weights(weights: pl.DataFrame, today: date | None) -> pl.DataFrame:
    """Each person's last weigh-in before `today`, and their trend up to it in kg a week."""
    weeks = DATE.cast(pl.Int32) / 7
    trend = pl.cov(weeks, "weight_kg") / weeks.var()
    return (
        _weigh_ins(weights, pl.lit(today, pl.Date) > DATE)
        .group_by("user_id")
        .agg(
            starting_weight_kg=pl.col("weight_kg").last(),
            weighed_on=DATE.last(),
            weight_trend=pl.when(weeks.max() - weeks.min() >= 2).then(trend.round(6)),
        )
    )


def is_active(churn_days: int) -> pl.Expr:
    return pl.col("days_away") < churn_days


def is_freshly_weighed(today: date) -> pl.Expr:
    return pl.col("weighed_on") >= today - timedelta(FRESH_WEIGHT_DAYS)


def churn(features: pl.DataFrame, days: pl.LazyFrame, window: Window) -> pl.DataFrame:
    """Of those still logging at the cut-off, who logs nothing in the horizon's last days."""
    stayed = days.filter(window.last(window.churn_days)).select("user_id").unique().collect()
    return features.filter(is_active(window.churn_days)).select(
        "user_id", label=~pl.col("user_id").is_in(stayed["user_id"].implode())
    )


def weight_change(features: pl.DataFrame, weights: pl.DataFrame, window: Window) -> pl.DataFrame:
    """From the starting weight to the last of the horizon's second half, scaled to the horizon."""
    late = _weigh_ins(weights, window.last(window.horizon_days // 2))
    change = pl.col("weight_kg") - pl.col("starting_weight_kg")
    elapsed = (DATE - pl.col("weighed_on")).dt.total_days()
    return (
        features.filter(is_freshly_weighed(window.cutoff))
        .join(late.unique("user_id", keep="last"), on="user_id", maintain_order="left")
        .filter(change.abs() <= LARGEST_WEIGHT_CHANGE * pl.col("starting_weight_kg"))
        .select("user_id", label=change * window.horizon_days / elapsed)
    )
