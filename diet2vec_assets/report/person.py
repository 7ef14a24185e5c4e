"""A printable page about one person. It is never stored in the home, and it has no script."""

from collections.abc import Mapping
from typing import Any

import polars as pl
import vl_convert
from markupsafe import Markup

from diet2vec_assets.diary.origin import is_simulated
from diet2vec_assets.errors import Refusal, unknown_user
from diet2vec_assets.memory import require_room_to_draw
from diet2vec_assets.report import charts, levels
from diet2vec_assets.report.pages import render
from diet2vec_assets.report.style import COLOURS
from diet2vec_assets.report.usual_meals import usual_meals
from diet2vec_assets.store.builds import Build


def find(builds: Mapping[str, Build], user: str) -> dict[str, Any]:
    """A person's row of `diets`, with their diet word."""
    if "diet_words" not in builds:
        raise Refusal("This home has no diary, so it has no people.")
    diets, words = (
        builds[name].scan(name).filter(user_id=user) for name in ("diets", "diet_words")
    )
    rows = diets.join(words.select("user_id", "word"), on="user_id").collect()
    if rows.is_empty():
        raise unknown_user(user)
    return rows.row(0, named=True)


def page(builds: Mapping[str, Build], person: dict[str, Any], swaps: pl.DataFrame) -> str:
    patterns = builds["diet_words"].read("diet_word_profiles")
    pattern = next(
        iter(patterns.filter(pl.col("word").eq_missing(person["word"])).to_dicts()), None
    )
    return render(
        "person.html",
        simulated=is_simulated(builds),
        person=person,
        pattern=pattern,
        people=patterns["size"].sum(),
        triangle=_triangle(builds, person) if person["fat_ratio"] is not None else None,
        meals=usual_meals(builds, person["user_id"]).to_dicts(),
        swaps=swaps.to_dicts(),
    )


def _triangle(builds: Mapping[str, Build], person: dict[str, Any]) -> str:
    """An SVG that holds only numbers and the chart's own words."""
    everyone = levels.energy_shares(builds)
    members = everyone.filter(pl.col("word").eq_missing(person["word"]))
    dots = {
        "everyone": levels.dots(everyone, levels.EVERYONE_DRAWN),
        "members": levels.dots(members, levels.MEMBERS_DRAWN),
    }
    datasets: dict[str, Any] = {
        name: [{"fat": fat, "carbs": carbs} for fat, carbs in found] for name, found in dots.items()
    }
    own = {name: 100 * person[f"{name}_ratio"] for name in ("fat", "carbs")}
    datasets["marked"] = [{**own, "label": "you"}]
    params = [{"name": "colour", "value": COLOURS[3]}]
    spec = charts.macro_triangle() | {"datasets": datasets, "params": params}
    require_room_to_draw()
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
