"""A day's targets, from a goal and a person or as given."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from diet2vec_assets.errors import Refusal, check_choice
from diet2vec_assets.layout import KCAL_PER_GRAM

LEAST_KCAL, MOST_KCAL = 1200, 6000
ADULT_AGE = 19  # the reference intakes and the energy equation start here
FIBER_PER_KCAL = 14 / 1000
SATURATED_SHARE = 0.10
SODIUM_MG = 2300
ENERGY_TOLERANCE = 0.03  # of the target
SHARE_TOLERANCE = 3  # percentage points


class Preset(NamedTuple):
    carbs: float  # percent of energy
    fat: float
    protein: float
    surplus: float = 0  # kcal a day over need, where energy is worked out


GOALS = {
    "lose": Preset(45, 30, 25, -500),
    "maintain": Preset(50, 30, 20),
    "gain": Preset(55, 25, 20, 400),
    "high-protein": Preset(40, 30, 30),
    "low-carb": Preset(25, 48, 27),
}
ACTIVITY = {"sedentary": 1.2, "light": 1.375, "moderate": 1.55, "active": 1.725, "very-active": 1.9}
SEXES = ("female", "male")
LIMITS = ("fiber", "saturated-fat", "sodium")


@dataclass(frozen=True)
class Person:
    """Whom a chart is for: what the equation for their energy need takes."""

    sex: str | None = None
    age: float | None = None
    height_cm: float | None = None
    weight_kg: float | None = None
    activity: str = "light"


@dataclass(frozen=True)
class Targets:
    calories: float
    carbs_percent: float
    fat_percent: float
    protein_percent: float
    fiber_g: float | None  # at least; None is no target
    saturated_fat_g: float | None  # at most
    sodium_mg: float | None  # at most

    def percents(self) -> dict[str, float]:
        percents = (self.carbs_percent, self.fat_percent, self.protein_percent)
        return dict(zip(("carbs_g", "fat_g", "protein_g"), percents, strict=True))

    def grams(self) -> dict[str, float]:
        return {
            name: round(self.calories * percent / 100 / KCAL_PER_GRAM[name], 1)
            for name, percent in self.percents().items()
        }

    def limits(self) -> dict[str, float]:
        names = ("fiber_g", "saturated_fat_g", "sodium_mg")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def labels(self) -> dict[str, str]:
        """Each target in words, by its nutrient."""
        wording = {
            "calories": "energy of {:g} kcal",
            "carbs_g": "carbohydrate at {:g}%",
            "fat_g": "fat at {:g}%",
            "protein_g": "protein at {:g}%",
            "fiber_g": "fibre of at least {:g} g",
            "saturated_fat_g": "saturated fat of at most {:g} g",
            "sodium_mg": "sodium of at most {:g} mg",
        }
        values = {"calories": self.calories, **self.percents(), **self.limits()}
        return {name: wording[name].format(round(value, 1)) for name, value in values.items()}


def check_range(name: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise Refusal(f"{name} must be from {least:g} to {most:g}, not {value:g}.")


def energy_need(person: Person) -> float:
    """Resting energy by Mifflin-St Jeor, times the activity factor."""
    sex, age, height, weight = person.sex, person.age, person.height_cm, person.weight_kg
    if sex is None or age is None or height is None or weight is None:
        given = {"--sex": sex, "--age": age, "--height": height, "--weight": weight}
        missing = ", ".join(flag for flag, value in given.items() if value is None)
        raise Refusal(f"Give --calories, or have them worked out by adding {missing}.")
    check_choice("sex", sex, SEXES)
    check_choice("activity", person.activity, ACTIVITY)
    check_range("Age", age, ADULT_AGE, 110)
    check_range("Height in cm", height, 120, 230)
    check_range("Weight in kg", weight, 30, 300)
    resting = 10 * weight + 6.25 * height - 5 * age + (5 if sex == "male" else -161)
    return resting * ACTIVITY[person.activity]


def shares(
    goal: str, carbs: float | None, fat: float | None, protein: float | None
) -> tuple[float, float, float]:
    """Percents of energy. Those not given split the rest in the goal's proportions."""
    check_choice("goal", goal, GOALS)
    own, preset = (carbs, fat, protein), GOALS[goal][:3]
    for name, value in zip(("Carbohydrate", "Fat", "Protein"), own, strict=True):
        check_range(f"{name}, in percent of energy,", value, 0, 100)
    given = sum(value for value in own if value is not None)
    open_share = sum(usual for value, usual in zip(own, preset, strict=True) if value is None)
    if given > 101 or (not open_share and given < 99):
        raise Refusal(
            f"The shares of carbohydrate, fat and protein add up to {given:g}%, not 100%."
        )
    carbs, fat, protein = (
        round(usual * max(100 - given, 0) / open_share, 1) if value is None else value
        for value, usual in zip(own, preset, strict=True)
    )
    return carbs, fat, protein


def daily_targets(
    goal: str = "maintain",
    *,
    calories: float | None = None,
    person: Person | None = None,
    carbs: float | None = None,
    fat: float | None = None,
    protein: float | None = None,
    fiber_g: float | None = None,
    saturated_fat_g: float | None = None,
    sodium_mg: float | None = None,
    ignore: Collection[str] = (),
) -> Targets:
    """The goal's targets, bar those given. `carbs`, `fat` and `protein` are percents of energy."""
    person = person or Person()
    percents = shares(goal, carbs, fat, protein)
    limits = dict(zip(LIMITS, (fiber_g, saturated_fat_g, sodium_mg), strict=True))
    for name, value in limits.items():
        check_range(f"The {name} target", value, 0, 100_000)
    for name in ignore:
        check_choice("target to ignore", name, LIMITS)
    check_range("Age", person.age, 0, 110)
    own = [calories, carbs, fat, protein, *(limits[name] for name in limits if name not in ignore)]
    if person.age is not None and person.age < ADULT_AGE and None in own:
        raise Refusal(
            f"Automatic targets are for adults of {ADULT_AGE} and over. For a child, give a "
            "dietitian's --calories, --carbs, --fat, --protein, --fiber, --saturated-fat "
            "and --sodium."
        )
    if calories is None:
        calories = round(energy_need(person) + GOALS[goal].surplus)
    if calories < LEAST_KCAL:
        raise Refusal(
            f"{calories:g} kcal a day is below the floor of {LEAST_KCAL} kcal. "
            "Eating less than that needs medical supervision."
        )
    check_range("Energy in kcal", calories, LEAST_KCAL, MOST_KCAL)
    usual = (FIBER_PER_KCAL * calories, SATURATED_SHARE * calories / 9, SODIUM_MG)
    fiber_g, saturated_fat_g, sodium_mg = (
        None if name in ignore else round(default, 2) if value is None else value
        for (name, value), default in zip(limits.items(), usual, strict=True)
    )
    return Targets(calories, *percents, fiber_g, saturated_fat_g, sodium_mg)
