"""Who keeps a diary, for how long, and what they weigh."""

from datetime import date

import numpy as np
import polars as pl

from diet2vec_assets.sources.demo.menu import Ways
from diet2vec_assets.sources.demo.sampling import expand

FIRST_DATE = date(2025, 1, 1)
DAYS = 181
SIGN_UP_DAYS = 100


def make_people(rng: np.random.Generator, ways: Ways, count: int) -> pl.DataFrame:
    """One row a person. Age, sex and body are independent of the way, so nothing confounds it."""
    way = rng.choice(len(ways.names), count, p=ways.share)
    male = rng.random(count) < 0.42
    age = np.minimum(18 + rng.gamma(3.0, 7.0, count), 80).astype(np.int64)
    height_cm = rng.normal(np.where(male, 177, 164), 6.5).round()
    weight_kg = np.clip(rng.lognormal(np.log(28), 0.15, count), 21, 45) * (height_cm / 100) ** 2
    # The Mifflin-St Jeor equation.
    resting_calories = 10 * weight_kg + 6.25 * height_cm - 5 * age + np.where(male, 5, -161)
    first_day = rng.integers(0, SIGN_UP_DAYS, count)
    days_until_dropout = rng.geometric(ways.dropout_hazard_per_day[way])
    return pl.DataFrame(
        {
            "user_id": [f"demo-{number:04d}" for number in range(1, count + 1)],
            "age": age,
            "sex": np.where(male, "male", "female"),
            "height_cm": height_cm,
            "simulated_way_of_eating": np.array(ways.names)[way],
            "way": way,
            "daily_calories": resting_calories * rng.normal(1.3, 0.07, count) * ways.energy[way],
            "first_day": first_day,
            "active_days": np.minimum(days_until_dropout, DAYS - first_day),
            "diligence": rng.beta(7, 2, count),
            "start_kg": weight_kg,
            "kg_per_week": rng.normal(ways.weight_kg_per_week[way], 0.12),
        }
    )


def make_weights(rng: np.random.Generator, people: pl.DataFrame) -> pl.DataFrame:
    """A weigh-in on the first day, then most weeks until the person stops."""
    active_days = people["active_days"].to_numpy()
    person, week = expand((active_days + 6) // 7)
    elapsed = np.where(week == 0, 0, 7 * week + rng.integers(-1, 2, len(week)))
    kept = (week == 0) | ((rng.random(len(week)) < 0.85) & (elapsed < active_days[person]))
    rows = people[person]
    trend = rows["start_kg"] + rows["kg_per_week"] * elapsed / 7
    dates = to_date(rows["first_day"] + elapsed)
    weights = (trend + rng.normal(0, 0.4, len(week))).round(1)
    return rows.select("user_id", date=dates, weight_kg=weights).filter(kept)


def to_date(day: pl.Series) -> pl.Series:
    return (day + (FIRST_DATE - date(1970, 1, 1)).days).cast(pl.Date)
