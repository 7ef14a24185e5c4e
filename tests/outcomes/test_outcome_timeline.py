from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.errors import Refusal
from diet2vec_assets.outcomes import timeline
from diet2vec_assets.outcomes.diary_facts import longest_streaks
from diet2vec_assets.outcomes.timeline import NotPredictable, Window

CUTOFF = date(2025, 3, 1)
WINDOW = Window(CUTOFF, horizon_days=28, churn_days=7)
diaries = st.dictionaries(
    st.sampled_from("abcd"), st.sets(st.integers(-20, 35), min_size=1), min_size=1
)


def day(number):
    return CUTOFF + timedelta(number)


def days_of(diary):
    rows = [(user, day(number)) for user, numbers in diary.items() for number in numbers]
    return pl.LazyFrame(rows, ["user_id", "date"], orient="row")


@given(diaries)
def test_habits_and_churn_match_a_count_by_hand(diary):
    habits = timeline.habits(days_of(diary), CUTOFF)
    before = {user: [n for n in numbers if n < 0] for user, numbers in diary.items()}
    assert habits.rows() == [
        (user, -max(past) - 1, len(past), sum(n >= -14 for n in past), len(past) / -min(past))
        for user, past in sorted(before.items())
        if past
    ]
    assert dict(timeline.churn(habits, days_of(diary), WINDOW).rows()) == {
        user: numbers.isdisjoint(range(21, 28))
        for user, numbers in diary.items()
        if not numbers.isdisjoint(range(-7, 0))
    }


@given(diaries)
def test_longest_streak_matches_a_search(diary):
    assert dict(longest_streaks(days_of(diary).collect()).rows()) == {
        user: max(k for n in numbers for k in range(1, 57) if numbers >= {*range(n, n + k)})
        for user, numbers in diary.items()
    }


def test_weight_change_is_scaled_to_the_horizon_and_needs_two_good_weigh_ins():
    weigh_ins = {
        "steady": {-21: 84, -7: 82, 0: 60, 14: 79, 28: 60},
        "stale start": {-40: 80, 20: 78},
        "no late weigh-in": {-1: 80, 5: 79},
        "pounds": {-1: 80, 20: 176},
    }
    rows = [(user, day(n), float(kg)) for user, all in weigh_ins.items() for n, kg in all.items()]
    weights = pl.DataFrame(rows, ["user_id", "date", "weight_kg"], orient="row")
    starts = timeline.starting_weights(weights, CUTOFF)
    assert starts.filter(user_id="steady").row(0) == ("steady", 82, day(-7), -1)
    assert timeline.weight_change(starts, weights, WINDOW).rows() == [("steady", -4)]


def test_a_mistyped_year_does_not_move_the_end_of_the_diary():
    diary = {user: range(100) for user in range(30)} | {-1: [-9000, 9000]}
    assert timeline.span(days_of(diary)) == (day(0), day(100))


@pytest.mark.parametrize(
    ("length", "cutoff", "horizon", "expected"),
    [
        (365, None, None, (281, 84)),
        (60, None, None, (30, 30)),
        (365, 340, None, (340, 25)),
        (40, None, 14, (26, 14)),
    ],
)
def test_the_window_fits_the_diary(length, cutoff, horizon, expected):
    window = timeline.choose_window(day(0), day(length), cutoff and day(cutoff), horizon, 14)
    assert (window.cutoff, window.horizon_days) == (day(expected[0]), expected[1])


def test_a_short_diary_is_skipped():
    with pytest.raises(NotPredictable, match="spans 30 days"):
        timeline.choose_window(day(0), day(30), None, None, 14)


@pytest.mark.parametrize(
    ("cutoff", "horizon", "cause"),
    [
        (-5, None, "nothing is logged before"),
        (95, None, "lacks 14 days"),
        (200, None, "lacks 14 days"),
        (50, 60, "lacks 60 days"),
        (50, 7, "cannot hold 14 days"),
    ],
)
def test_a_window_that_cannot_be_met_is_refused(cutoff, horizon, cause):
    with pytest.raises(Refusal, match=cause):
        timeline.choose_window(day(0), day(100), day(cutoff), horizon, 14)
