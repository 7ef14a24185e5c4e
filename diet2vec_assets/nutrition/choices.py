"""The goals, diets and activity levels on offer. Commands read these without heavy imports."""

from typing import Literal, NamedTuple, TypeAlias, get_args

Diet: TypeAlias = Literal["vegetarian", "vegan", "pescatarian"]
DIETS: tuple[Diet, ...] = get_args(Diet)


class Goal(NamedTuple):
    carbs: float  # percent of energy
    fat: float
    protein: float
    surplus: float = 0  # kcal a day over need, where energy is worked out


GOALS = {
    "lose": Goal(45, 30, 25, -500),
    "maintain": Goal(50, 30, 20),
    "gain": Goal(55, 25, 20, 400),
    "high-protein": Goal(40, 30, 30),
    "low-carb": Goal(25, 48, 27),
}
ACTIVITY = {"sedentary": 1.2, "light": 1.375, "moderate": 1.55, "active": 1.725, "very-active": 1.9}
SEXES = ("female", "male")
LIMITS = ("fiber", "saturated-fat", "sodium")
