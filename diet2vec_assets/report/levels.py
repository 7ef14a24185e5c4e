"""What the atlas's explorer knows of each word. It reads no food name but the words' own."""

from collections.abc import Callable
from typing import Any

import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.layout import RATIOS, SLOTS, STORED_NUTRIENTS
from diet2vec_assets.report.maps import radii, spread
from diet2vec_assets.report.style import COLOURS, GREY, SHARE_COLOURS
from diet2vec_assets.report.triangle import MEMBERS_DRAWN, dots, place
from diet2vec_assets.store.builds import Builds

NOTABLE = 0.25  # standard deviations above everyone's share of energy
FEW_CALORIES = 10
UNKNOWN = "unknown"

LEGENDS = {
    "food": {
        **{f"mostly {name}": colour for name, colour in SHARE_COLOURS.items()},
        "mixed": COLOURS[3],
        "few calories": COLOURS[4],
    },
    "meal": dict(zip(SLOTS, (COLOURS[0], COLOURS[1], COLOURS[3], COLOURS[2]), strict=True)),
    "diet": {
        **{f"more {name}": colour for name, colour in SHARE_COLOURS.items()},
        "near average": COLOURS[3],
    },
}


def explorer(builds: Builds, people: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """Each level that has words, from diets down. `people` are those in the triangle."""
    maps, levels = builds["word_maps"].read("word_maps"), {}
    describers: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
        "diet": lambda profiles: _diet_words(profiles, people),
        "meal": _meal_words,
        "food": _food_words,
    }
    for level, describe in describers.items():
        if (build := builds.get(f"{level}_words")) is None:
            continue
        words = (
            describe(build.read(f"{level}_word_profiles"))
            .join(maps.filter(level=level).drop("level"), on="word")
            .sort("use", "size", "word", descending=[True, True, False])
            .pipe(_with_bubbles)
            .with_columns(pl.selectors.float().cast(pl.Float64).round_sig_figs(4).fill_nan(None))
        )
        legend = LEGENDS[level] | {UNKNOWN: GREY}
        legend = {kind: colour for kind, colour in legend.items() if kind in words["kind"]}
        levels[level] = {"words": words.to_dicts(), "legend": legend}
    return levels


def _with_bubbles(words: pl.DataFrame) -> pl.DataFrame:
    radius = radii(words["use"].to_numpy())
    x, y = spread(words.select("x", "y").to_numpy(), radius).T
    return words.with_columns(x=x, y=y, radius=radius)


def _numbers(*names: str) -> pl.Expr:
    return pl.concat_list(pl.col(names).cast(pl.Float64).round(2).fill_nan(None))


def _largest(values: list[pl.Expr], at_least: float, prefix: str, otherwise: str) -> pl.Expr:
    """Names the source of energy whose value is the largest, if that is large enough."""
    names = {place: f"{prefix} {name}" for place, name in enumerate(SHARE_COLOURS)}
    largest = pl.concat_list(values).list.arg_max().replace_strict(names, return_dtype=pl.String)
    named = pl.when(pl.max_horizontal(values) >= at_least).then(largest).fill_null(otherwise)
    return pl.when(values[0].is_null()).then(pl.lit(UNKNOWN)).otherwise(named)


def _food_words(profiles: pl.DataFrame) -> pl.DataFrame:
    shares = energy.shares(energy.parts("serving_g"))
    return profiles.with_columns(food_name=pl.col("top_foods").list.first()).select(
        *("word", "name", "size", "entries", "serving_g", "top_foods"),
        use="entries" if profiles["entries"].sum() else "size",
        kind=pl.when(pl.col("calories") < FEW_CALORIES)
        .then(pl.lit("few calories"))
        .otherwise(_largest(shares, 0.5, "mostly", "mixed")),
        nutrients=_numbers(*STORED_NUTRIENTS),
        deviations=_numbers("^.*_deviation$"),
    )


def _meal_words(profiles: pl.DataFrame) -> pl.DataFrame:
    return profiles.select(
        *("word", "name", "size"),
        use="size",
        kind=pl.col("slot").fill_null(UNKNOWN),
        nutrients=_numbers(*STORED_NUTRIENTS),
        parts="top_food_words",
        shares="top_shares",
    )


def _diet_words(profiles: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    members = people.partition_by("word", as_dict=True)
    drawn = [dots(members.get((word,), people.clear()), MEMBERS_DRAWN) for word in profiles["word"]]
    averages = profiles.select(pl.col("fat_ratio", "carbs_ratio").fill_null(0)).iter_rows()
    excess = [
        (pl.col(name) - pl.lit(people[name].mean(), pl.Float64))
        / pl.lit(people[name].std(), pl.Float64).fill_null(0).clip(0.01)
        for name in RATIOS
    ]
    return profiles.select(
        *("word", "name", "size"),
        use="size",
        kind=_largest(excess, NOTABLE, "more", "near average"),
        nutrients=_numbers(*STORED_NUTRIENTS),
        energy=pl.concat_list((100 * pl.col(RATIOS).cast(pl.Float64)).round(2)),
        parts="top_meal_words",
        shares="top_shares",
        members=pl.Series(drawn, dtype=pl.List(pl.List(pl.Float64))),
        ring=pl.Series([place(*shares) for shares in averages], dtype=pl.List(pl.Float64)),
    )
