"""Where people stand in the triangle of shares of energy, which `web/triangle.html` draws."""

import polars as pl

from diet2vec_assets.layout import MACRO_RATIOS

LEFT, BOTTOM, SIDE, HEIGHT = 6, 272, 308, 267  # in pixels
MEMBERS_DRAWN, EVERYONE_DRAWN = 300, 1200
Point = tuple[float, float]


def place(fat: float, carbs: float) -> Point:
    """The pixel for these shares. The third side is the rest, so each is a share of all energy."""
    return round(LEFT + SIDE * (carbs + fat / 2), 1), round(BOTTOM - HEIGHT * fat, 1)


def drawable(people: pl.DataFrame) -> pl.DataFrame:
    return people.drop_nulls(["word", *MACRO_RATIOS])


def dots(people: pl.DataFrame, most: int) -> list[Point]:
    """Up to `most` people, to half a percent. Sorted, so that their order tells nothing."""
    shares = (pl.col("fat_ratio", "carbs_ratio").cast(pl.Float64) * 200).round() / 200
    rows = people.select(shares).sort(pl.all())
    count = min(most, len(rows))
    chosen = [(2 * number + 1) * len(rows) // (2 * count) for number in range(count)]
    return [place(*row) for row in rows[chosen].iter_rows()]
