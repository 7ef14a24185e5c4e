"""What a swap may aim at, and whether it gets there."""

import re
from dataclasses import dataclass

import polars as pl

from diet2vec_assets.advice.roles import A_DAY
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.nutrient_score import SCORE_NEEDS, TO_LIMIT

FOR = "for_"  # starts the name of a column that describes the food being replaced
SCORE = "nutrient_score"
LEAST_SHARE = 0.1  # of the replaced food's amount
LEAST_OF_A_DAY = 0.005
LEAST_POINTS = 4  # of the nutrient score, in which two can come of barely crossing a threshold
IN_THE_SCORE = dict.fromkeys(TO_LIMIT, -1.0) | {"fiber_g": 1, "protein_g": 0.25}


@dataclass(frozen=True)
class SwapGoal:
    name: str
    column: str
    sign: int  # +1 for more

    @property
    def needs(self) -> tuple[str, ...]:
        return SCORE_NEEDS if self.column == SCORE else (self.column,)

    def gain(self) -> pl.Expr:
        """What one swap of portions brings, as a share of a day's reference intake."""
        signs = IN_THE_SCORE if self.column == SCORE else {self.column: self.sign}
        return pl.sum_horizontal(
            sign * (pl.col(name) - pl.col(FOR + name)) / A_DAY[name] for name, sign in signs.items()
        )

    def is_met(self) -> pl.Expr:
        """By a margin, and through what the food is made of, not only the size of the portion."""
        new, old = pl.col(self.column), pl.col(FOR + self.column)
        if self.column == SCORE:
            # The score is per 100 g, which water alone would improve.
            return (new - old >= LEAST_POINTS) & (self.gain() >= 2 * LEAST_OF_A_DAY)

        def better(per: str) -> pl.Expr:
            ours, theirs = new * pl.col(FOR + per), old * pl.col(per)
            return self.sign * (ours - theirs) > LEAST_SHARE * theirs

        richer = pl.coalesce(better("grams"), self.column == "calories" or better("calories"), True)
        if self.sign > 0:
            richer &= (new * pl.col(f"{FOR}calories") >= old * pl.col("calories")).fill_null(True)
        marked = self.sign * (new - old) >= LEAST_SHARE * old
        return richer & marked & (self.gain() >= LEAST_OF_A_DAY)


HEALTHIER = SwapGoal("healthier", SCORE, 1)
GOALS = {
    goal.name: goal
    for goal in (
        SwapGoal("fewer-calories", "calories", -1),
        SwapGoal("less-sodium", "sodium_mg", -1),
        SwapGoal("less-sugar", "sugar_g", -1),
        SwapGoal("less-fat", "fat_g", -1),
        SwapGoal("less-saturated-fat", "saturated_fat_g", -1),
        SwapGoal("less-cholesterol", "cholesterol_mg", -1),
        SwapGoal("fewer-carbs", "carbs_g", -1),
        SwapGoal("more-protein", "protein_g", 1),
        SwapGoal("more-fiber", "fiber_g", 1),
        HEALTHIER,
    )
}
SPELLINGS = {
    r"[\s_-]+": "-",
    r"^(fewer|lower|low)-": "less-",
    r"^(higher|high)-": "more-",
    r"salt": "sodium",
    r"fibre": "fiber",
    r"carbohydrate": "carb",
    r"s$": "",
}


def is_wholesome() -> pl.Expr:
    """Such as fruit, vegetables, pulses and whole grains, which nobody need be talked out of."""
    return ((pl.col(SCORE) >= 66) & (pl.col("fiber_g") >= pl.col("calories") / 80)).fill_null(False)


def _plain(text: str) -> str:
    text = text.strip().lower()
    for pattern, replacement in SPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    return text


def parse_goal(text: str) -> SwapGoal:
    """The goal that a text names, in any usual wording: "Low salt" is "less-sodium"."""
    for name, goal in GOALS.items():
        if _plain(name) == _plain(text):
            return goal
    raise Refusal(f"There is no goal {text!r}. The goals are: {', '.join(GOALS)}.")
