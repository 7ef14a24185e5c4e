"""Make a diet chart from a home's meals or foods."""

from collections.abc import Sequence

import polars as pl

from diet2vec_assets.diary.meals import People
from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.errors import Refusal
from diet2vec_assets.foods.contents import ALLERGY_NOTE, Diet
from diet2vec_assets.layout import MACROS, STORED_NUTRIENTS
from diet2vec_assets.nutrition import diaries
from diet2vec_assets.nutrition.chart import ITEM_COLUMNS, Chart
from diet2vec_assets.nutrition.groups import with_groups
from diet2vec_assets.nutrition.plates import composed_items
from diet2vec_assets.nutrition.pool import usable_items
from diet2vec_assets.nutrition.search import search
from diet2vec_assets.nutrition.targets import LIMITS, Person, Targets, check_range, daily_targets
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.store.builds import Builds
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.home import Home, HomePath

MOST_DAYS = 28
NOTES = {
    "logged": "Meals come from the diaries, at the portions that were logged.",
    "resized": "* A logged meal, with other portions that people logged for the same foods.",
    "composed": "Meals are composed from the nutrient groups of the food table.",
}
DEMO_NOTE = "The demo's diaries and nutrients are simulated."
CARE_NOTE = "For healthy adults. In pregnancy or illness, ask a dietitian or doctor."


def plan(
    goal: str = "maintain",
    *,
    calories: float | None = None,
    person: Person | None = None,
    days: int = 7,
    diet: Diet | None = None,
    avoid: Sequence[str] = (),
    user: str | int | None = None,
    carbs: float | None = None,
    fat: float | None = None,
    protein: float | None = None,
    fiber_g: float | None = None,
    saturated_fat_g: float | None = None,
    sodium_mg: float | None = None,
    ignore: Sequence[str] = (),
    from_foods: bool = False,
    seed: int = 0,
    home: HomePath = None,
) -> Chart:
    """A chart whose every day meets the targets. It raises `Impossible` if there is none.

    Energy is `calories`, or is worked out for `person`, whose gaps are filled from what the home
    knows of `user`. `carbs`, `fat` and `protein` are percents of energy, and replace the goal's.
    """
    check_range("The number of days", days, 1, MOST_DAYS)
    check_range("The seed", seed, 0, 2**31)
    builds, person = Home(home).published(), person or Person()
    own = None if user is None else People(builds).recent(user)
    targets = daily_targets(
        goal,
        calories=calories,
        person=diaries.described(own, person) if own else person,
        carbs=carbs,
        fat=fat,
        protein=protein,
        fiber_g=fiber_g,
        saturated_fat_g=saturated_fat_g,
        sodium_mg=sodium_mg,
        ignore=ignore,
    )
    needed = _needed_nutrients(targets, builds)
    logged = None if from_foods else diaries.logged_items(builds, own)
    advice = "Loosen a target or a filter"
    if logged is None:
        items = composed_items(with_groups(home), needed, diet, avoid, seed)
        source = "meals that can be composed from these foods"
    else:
        items = usable_items(logged, needed, diet, avoid)
        source, advice = "usable meals in the diaries", f"{advice}, or try --from-foods"
    chosen = search(items, targets, days, seed, source=source, advice=f"{advice}.")
    origin = pl.when("resized").then(pl.lit("resized")).otherwise(pl.lit("logged"))
    chosen = chosen.select(
        "day",
        (pl.col("position") + 1).alias("meal"),
        "slot",
        (pl.lit("composed") if logged is None else origin).alias("source"),
        *ITEM_COLUMNS,
    ).with_columns(pl.col("servings").round(4), pl.col("grams", *STORED_NUTRIENTS).round(3))
    own_shares = (carbs, fat, protein) != (None, None, None)
    notes = _notes(chosen, builds, diet, avoid)
    return Chart(
        "own targets" if own_shares else goal, targets, with_input_keys(chosen, builds), notes
    )


def _needed_nutrients(targets: Targets, builds: Builds) -> list[str]:
    known = FoodFacts.of(builds["foods"]).nutrients
    if absent := [name for name in ("calories", *MACROS) if name not in known]:
        raise Refusal(f"A chart needs {', '.join(absent)}, which no food here has.")
    flags = {name.replace("-", "_"): name for name in LIMITS}
    if absent := [flags[name.rpartition("_")[0]] for name in targets.limits() if name not in known]:
        raise Refusal(
            f"No food here has a value for {', '.join(absent)}, and unknown is not zero. "
            f"To plan without, add --ignore {' '.join(absent)}."
        )
    return ["calories", *MACROS, *targets.limits()]


def _notes(
    items: pl.DataFrame, builds: Builds, diet: Diet | None, avoid: Sequence[str]
) -> tuple[str, ...]:
    notes = [note for source, note in NOTES.items() if source in items["source"]]
    if is_simulated(builds):
        notes.append(DEMO_NOTE)
    if diet or avoid:
        avoided = avoid if isinstance(avoid, str) else ", ".join(avoid)
        filters = filter(None, [diet, avoided and f"without {avoided}"])
        notes.append(f"{', '.join(filters).capitalize()}. {ALLERGY_NOTE}")
    return (*notes, CARE_NOTE)
