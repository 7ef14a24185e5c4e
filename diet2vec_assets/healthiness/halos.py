"""Foods that seem much healthier than their nutrients suggest."""

import polars as pl

MEDIAN = 50
LEAST_GAP = 30  # percentile points


def _percentile(column: str) -> pl.Expr:
    return (100 * (pl.col(column).rank() - 0.5) / pl.len()).round(1)


def find_halos(foods: pl.DataFrame) -> pl.DataFrame:
    """Perceived as healthier than most, yet "less healthy" by nutrients; the widest gap first.

    Percentiles among these foods put the two scores on one scale, whatever the raters used.
    """
    return (
        foods.drop_nulls(["perceived", "nutrient_score"])
        .with_columns(
            perceived_percentile=_percentile("perceived"),
            nutrient_percentile=_percentile("nutrient_score"),
        )
        .with_columns(gap=(pl.col("perceived_percentile") - pl.col("nutrient_percentile")).round(1))
        .filter(
            pl.col("perceived_percentile") > MEDIAN,
            pl.col("less_healthy"),
            pl.col("gap") >= LEAST_GAP,
        )
        .sort(-pl.col("gap"), "food_name", "food_id")
    )
