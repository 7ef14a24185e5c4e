"""Substitutes for foods: alike in role, unlike each other, and better where there is a goal."""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat

import numpy as np
import polars as pl

from diet2vec_assets.advice.eaters import Eater, read_eater
from diet2vec_assets.advice.goals import FOR, HEALTHIER, SCORE, SwapGoal, is_wholesome, parse_goal
from diet2vec_assets.advice.index import Index, Key
from diet2vec_assets.advice.names import are_variants, shared_terms, with_terms
from diet2vec_assets.advice.roles import POPULARITY_GAIN, own_traits
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.nutrient_score import nutrient_score
from diet2vec_assets.foods.portions import AS_EATEN, as_eaten
from diet2vec_assets.hierarchy.arrays import Floats
from diet2vec_assets.layout import NUTRIENTS
from diet2vec_assets.stages.facts import FoodFacts

CANDIDATES = 300
ALIKE_IN_FIVE = 2  # of every five swaps, that may share a word or be variants of the food
SAME_NUTRIENTS = 0.5  # a distance in nutrients under which a like name is the same food
SAME_NAME = 0.6  # the share of their terms that two names of one food have in common
# As shares of the distance to the average food. A goal rules out most near foods, which would
# otherwise leave the way open to absurd ones.
TOO_FAR, TOO_FAR_FOR_A_GOAL = 0.9, 0.62
FOODS_REVIEWED = 20
GOAL_GAIN = 1.0
SHOWN = ("food_id", "food_name", "word")
DESCRIBED = (
    *SHOWN,
    *("head", "terms", "original", "has_alcohol"),
    *("serving_g", "servings", *NUTRIENTS, SCORE),
)


def swap(
    index: Index, food: Key | None, user: Key | None, aims: Sequence[str], count: int
) -> pl.DataFrame:
    goals = list(dict.fromkeys(map(parse_goal, aims)))
    known = FoodFacts.of(index.builds["foods"]).nutrients
    for goal in goals:
        if unknown := [name for name in goal.needs if name not in known]:
            raise Refusal(f"No food here has {', '.join(unknown)}, which {goal.name} needs.")
    eater = None if user is None else read_eater(index, user)
    if food is not None:
        found = index.find_with_word(food, eater.foods if eater else None)
        return for_food(index, found, goals, eater, count)
    if eater is None:
        raise Refusal("Name a food to swap, or a user whose foods to go through.")
    default = [HEALTHIER] if {*HEALTHIER.needs} <= {*known} else []
    return _for_person(index, eater, goals or default, count)


def _traits(index: Index, foods: pl.DataFrame) -> Floats:
    positions, roles = foods["food"].to_numpy(), index.roles
    listed = positions < len(index.foods)
    if listed.all():
        return np.asarray(roles.traits.take(positions, axis=0))
    traits = roles.of_others(own_traits(foods), index.words[positions])
    traits[listed] = roles.traits[positions[listed]]
    return traits


def _completed(foods: pl.DataFrame, goals: Sequence[SwapGoal]) -> pl.DataFrame:
    """Fills in, for foods outside the index, the columns that indexed foods have."""
    if not foods["head"].null_count():
        return foods
    plain = with_terms(foods.select("food_name"))
    foods = foods.with_columns(
        pl.col("servings").fill_null(1),
        pl.col("head").fill_null(plain["head"]),
        pl.col("terms").fill_null(plain["terms"]),
    )
    return foods.with_columns(nutrient_score()) if HEALTHIER in goals else foods


def _candidates(
    index: Index, foods: pl.DataFrame, goals: Sequence[SwapGoal], liking: Floats | float, most: int
) -> pl.DataFrame:
    """One row for each of these foods (`row`) and each of its substitutes, the best first."""
    roles, traits = index.roles, _traits(index, foods)
    distances = roles.distances(traits, foods["_centroid"].to_numpy(), has_goal=bool(goals))
    appeal = np.where(index.is_offered, POPULARITY_GAIN * roles.popularity + liking, -np.inf)
    cost = distances - appeal.astype(np.float32)
    most = min(most, len(index.foods))
    positions = np.argpartition(cost, most - 1, axis=1)[:, :most].ravel()
    rows = np.arange(len(foods)).repeat(most)
    replaced = as_eaten(foods.select(DESCRIBED)).select(pl.all().name.prefix(FOR))
    figures = {
        "row": rows,
        "position": positions,
        "merit": -cost[rows, positions],
        "distance": distances[rows, positions] / distances.mean(axis=1).clip(1e-6)[rows],
        "unlike": roles.nutrient_distance(traits[rows], roles.traits[positions]),
    }
    pairs = index.foods.select(*DESCRIBED, "small", "large")[positions]
    pairs = pairs.hstack([*replaced[rows], *pl.DataFrame(figures)])
    # The same weight as the food that it replaces, as far as people eat it in that amount.
    same_weight = pl.when(pl.col("serving_g") > 0).then(pl.col(f"{FOR}grams") / pl.col("serving_g"))
    pairs = as_eaten(
        pairs.filter(
            pl.col("merit").is_finite(),
            pl.col("distance") < (TOO_FAR_FOR_A_GOAL if goals else TOO_FAR),
            pl.col("original").ne_missing(pl.col(f"{FOR}original")),
            pl.col(f"{FOR}has_alcohol") | ~pl.col("has_alcohol"),
        ).with_columns(servings=same_weight.clip("small", "large").fill_null(pl.col("servings")))
    )
    if goals:
        pairs = _meeting_goals(pairs, goals)
    return pairs.sort("merit", "position", descending=[True, False])


def _meeting_goals(pairs: pl.DataFrame, goals: Sequence[SwapGoal]) -> pl.DataFrame:
    heavier = pl.col("calories") > 1.3 * pl.col(f"{FOR}calories") + 30
    gain = pl.sum_horizontal(goal.gain() for goal in goals)
    pairs = pairs.filter(*(goal.is_met() for goal in goals), ~heavier.fill_null(False))
    return pairs.with_columns(gain=gain, merit=pl.col("merit") + GOAL_GAIN * gain.clip(1e-4).log())


def _varied(pairs: pl.DataFrame, index: Index, count: int, *, has_goal: bool) -> list[int]:
    """The best rows that are real alternatives to the food, and to one another."""
    traits = index.roles.traits[pairs["position"].to_numpy()]
    names = pairs.select("head", "terms").rows()
    chosen: list[int] = []
    seen: Counter[int | str] = Counter()
    rows = pairs.select("word", "unlike", f"{FOR}word", f"{FOR}head", f"{FOR}terms").iter_rows()
    for row, (word, unlike, own_word, *own_name) in enumerate(rows):
        room = ALIKE_IN_FIVE * (len(chosen) // 5 + 1)
        is_near = word == own_word or are_variants(names[row][0], own_name[0])
        if seen[word] >= room or (is_near and seen["near"] >= room):
            continue
        # With a goal, the same food with less salt is just what is wanted.
        if not has_goal and _is_same_food(names[row], own_name, unlike):
            continue
        gaps = index.roles.nutrient_distance(traits[row], traits[chosen])
        if any(map(_is_same_food, repeat(names[row]), (names[other] for other in chosen), gaps)):
            continue
        chosen.append(row)
        seen.update([word, "near"] if is_near else [word])
        if len(chosen) == count:
            break
    return chosen


def _is_same_food(name: Sequence[str], other: Sequence[str], unlike: float) -> bool:
    """Such as bread and toast, or rice with and without fat. A name is its head and its terms."""
    ours, theirs = set(name[1].split()), set(other[1].split())
    if len(ours & theirs) >= max(SAME_NAME * len(ours | theirs), 3):
        return True
    return unlike < SAME_NUTRIENTS and (
        are_variants(name[0], other[0]) or shared_terms(name[0], other[0]) > 1
    )


def _shown(pairs: pl.DataFrame, goals: Sequence[SwapGoal], *more: pl.Expr) -> pl.DataFrame:
    score = [SCORE] if HEALTHIER in goals else []
    changes = (
        (pl.col(name) - pl.col(FOR + name)).round(2).alias(f"{name}_change")
        for name in (*NUTRIENTS, *score)
    )
    replaced = (FOR + name for name in ("food_id", "food_name", "servings", "grams"))
    names = pl.lit([goal.name for goal in goals], pl.List(pl.String))
    shown = pairs.select(*SHOWN, *AS_EATEN, *score, *changes, *replaced, *more)
    return shown.with_columns(goals=names)


def for_food(
    index: Index, food: pl.DataFrame, goals: Sequence[SwapGoal], eater: Eater | None, count: int
) -> pl.DataFrame:
    if lacking := [name for goal in goals for name in goal.needs if food[name][0] is None]:
        cause = f"Its {lacking[0]} is unknown, so no swap can improve on it."
        raise Refusal(cause, food["food_name"][0])
    liking, most = eater.liking[: len(index.foods)] if eater else 0.0, max(CANDIDATES, 20 * count)
    pairs = _candidates(index, _completed(food, goals), goals, liking, most)
    return _shown(pairs[_varied(pairs, index, count, has_goal=bool(goals))], goals)


def _for_person(index: Index, eater: Eater, goals: Sequence[SwapGoal], count: int) -> pl.DataFrame:
    """The best swap for each of the foods that a person eats most, by how much it changes."""
    foods = eater.foods.drop_nulls(["food", "food_name"])
    # Water is logged most often, but what gives the most energy has the most to change.
    energy = pl.col("times") * (pl.col("calories") * pl.col("servings")).fill_null(0)
    rank = pl.min_horizontal(energy.rank("ordinal", descending=True), pl.int_range(pl.len()) + 1)
    foods = foods.sort(rank, maintain_order=True).head(max(FOODS_REVIEWED, 2 * count))
    if HEALTHIER in goals:
        foods = _completed(foods, goals).filter(~is_wholesome())
    # Advice that was not asked for by name keeps to foods that are easy to come by.
    liking = np.where(index.is_common, eater.liking[: len(index.foods)], -np.inf)
    pairs = _candidates(index, foods, goals, liking, CANDIDATES // 3)
    per_day = foods["times"].to_numpy()[pairs["row"].to_numpy()] / max(eater.days, 1)
    pairs = pairs.with_columns(times_per_day=per_day)
    if not goals:
        pairs = pairs.filter(pl.col("word") != pl.col(f"{FOR}word")).with_columns(gain=1)
    best = (
        pairs.unique("row", keep="first", maintain_order=True)
        .sort(pl.col("gain") * pl.col("times_per_day"), descending=True, maintain_order=True)
        .unique(["word", f"{FOR}word"], keep="first", maintain_order=True)
    )
    return _shown(best.head(count), goals, pl.col("times_per_day").round(3))
