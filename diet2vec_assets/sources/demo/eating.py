"""What people eat, in catalogue foods, before the mess of logging it."""

import numpy as np
import polars as pl

from diet2vec_assets.hierarchy.arrays import Floats, Ints
from diet2vec_assets.sources.demo.menu import SLOTS, Menu, Ways
from diet2vec_assets.sources.demo.sampling import draw, expand

CHANCE_SLOT_IS_LOGGED = np.array([0.9, 0.92, 0.9, 0.75])


def eat(rng: np.random.Generator, menu: Menu, ways: Ways, people: pl.DataFrame) -> pl.DataFrame:
    """One row a food eaten: person (a row of `people`), day, slot, food and servings."""
    way = people["way"].to_numpy()
    person, day, slot = _occasions(rng, people)
    kind = _choose_kinds(rng, menu, ways.kind_liking[way], person, slot)
    meal, part = _choose_parts(rng, menu, ways, way[person], kind)
    person, day, slot = person[meal], day[meal], slot[meal]
    food = _choose_foods(rng, menu, ways.option_liking[way], person, part)

    typical = menu.part_servings[part]
    calories = typical * menu.catalogue["calories"].to_numpy()[food]
    appetite = _appetite(people, person, meal, calories)[person]
    servings = typical * appetite * rng.lognormal(0, 0.08, len(food))
    # People log halves and wholes, not 1.13 servings.
    servings = np.maximum((servings * 2).round() / 2, 0.5)
    return pl.DataFrame(
        {"person": person, "day": day, "slot": slot, "food": food, "servings": servings}
    )


def _occasions(rng: np.random.Generator, people: pl.DataFrame) -> tuple[Ints, Ints, Ints]:
    """The person, day and slot of each meal that gets logged."""
    person, elapsed = expand(people["active_days"].to_numpy())
    # Everyone logs the whole of their first day, so nobody has an empty diary.
    first = elapsed == 0
    day_logged = rng.random(len(person)) < people["diligence"].to_numpy()[person]
    habit = rng.beta(
        8 * CHANCE_SLOT_IS_LOGGED, 8 * (1 - CHANCE_SLOT_IS_LOGGED), (len(people), len(SLOTS))
    )
    slot_logged = rng.random((len(person), len(SLOTS))) < habit[person]
    row, slot = np.nonzero(first[:, None] | (day_logged[:, None] & slot_logged))
    return person[row], people["first_day"].to_numpy()[person[row]] + elapsed[row], slot


def _choose_kinds(
    rng: np.random.Generator, menu: Menu, liking: Floats, person: Ints, slot: Ints
) -> Ints:
    personal = liking * _favourites(rng, liking.shape, evenness=1.5)
    by_slot = (personal[:, None, :] * menu.kind_in_slot).reshape(-1, len(menu.kinds))
    return draw(rng, by_slot, person * len(SLOTS) + slot, 0, len(menu.kinds))


def _choose_parts(
    rng: np.random.Generator, menu: Menu, ways: Ways, way: Ints, kind: Ints
) -> tuple[Ints, Ints]:
    """The meal and the part of each food eaten."""
    meal, position = expand(np.diff(menu.part_bounds)[kind])
    part = menu.part_bounds[kind[meal]] + position
    eaten = rng.random(len(part)) < ways.part_chance[way[meal], part]
    eaten &= eaten[np.arange(len(part)) - (part - menu.part_leader[part])]
    return meal[eaten], part[eaten]


def _choose_foods(
    rng: np.random.Generator, menu: Menu, liking: Floats, person: Ints, part: Ints
) -> Ints:
    # Taste belongs to the food, so a tea drinker has tea with every kind of breakfast.
    taste = _favourites(rng, (len(liking), len(menu.catalogue)), evenness=0.7)
    personal = liking * taste[:, menu.option_food]
    option = draw(rng, personal, person, menu.option_bounds[part], menu.option_bounds[part + 1])
    return menu.option_food[option]


def _favourites(rng: np.random.Generator, shape: tuple[int, ...], evenness: float) -> Floats:
    return rng.gamma(evenness, 1 / evenness, shape) + 0.01


def _appetite(people: pl.DataFrame, person: Ints, meal: Ints, calories: Floats) -> Floats:
    """The portion size that brings each person's full day near their daily calories."""
    meals = np.bincount(person[np.diff(meal, prepend=-1) > 0])
    full_day = len(SLOTS) * np.bincount(person, calories) / meals
    return np.asarray(np.clip(people["daily_calories"].to_numpy() / full_day, 0.85, 1.5))
