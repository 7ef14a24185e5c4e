"""Tell ratings from the numbers that surveys write for "no answer", such as 999 and -9."""

from collections.abc import Sequence

import polars as pl

# From the narrowest on. A scale of 1 to 7 lies within the one from 0.
USUAL_SCALES = (
    *((-3, 3), (0, 5), (-5, 5), (0, 7), (0, 10), (-10, 10), (0, 20)),
    *((0, 100), (-100, 100), (0, 200), (0, 1000), (-1000, 1000)),
)
# Such as -1, -9, -98, 77, 99, 997 and 9999. A -2 shows that the scale runs below zero.
CODE = r"^(-[1789]|-?(9+[5-9]|66+|77+|88+))\.0$"
# On a scale of 1 to 10, a short file may well have a 9 and no 8 or 10.
SHORT_CODES, FEWEST_FOR_SHORT_CODES = (8.0, 9.0), 100
# A rare number at many times the scale's top is a slip, or a code of the survey's own.
FAR, RARE = 5, 0.05


def is_off_scale(ratings: pl.Series, stated: Sequence[float] = ()) -> pl.Series:
    """Outside the stated scale, or else the narrowest usual one that leaves out only codes.

    So 99 is a rating among others from 0 to 100, and a code among others from 1 to 7.
    """
    if stated:
        return ~ratings.is_between(stated[0], stated[1])
    is_code = ratings.cast(pl.String).str.contains(CODE)
    is_short_code = ratings.is_in(SHORT_CODES) & (len(ratings) >= FEWEST_FOR_SHORT_CODES)
    for low, high in USUAL_SCALES:
        outside = ~ratings.is_between(low, high)
        others = ratings.filter(outside & ~is_code & ~(is_short_code & (ratings > high + 1)))
        are_slips = (others.abs() > FAR * high).all() and len(others) <= RARE * len(ratings)
        if are_slips and ratings.filter(~outside).n_unique() > 1:
            return outside
    return pl.repeat(False, len(ratings), eager=True)
