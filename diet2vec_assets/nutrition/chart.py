"""A diet chart, and its forms as JSON, CSV and a printable page."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

from diet2vec_assets.foods import energy
from diet2vec_assets.foods.portions import total, written
from diet2vec_assets.layout import RATIOS, STORED_NUTRIENTS
from diet2vec_assets.nutrition.targets import ENERGY_TOLERANCE, SHARE_TOLERANCE, Targets
from diet2vec_assets.store import outputs
from diet2vec_assets.store.export import write_frames

ITEM_COLUMNS = ("food_id", "food_name", "servings", "grams", *STORED_NUTRIENTS)
KCAL = [ratio.replace("_ratio", "_kcal") for ratio in RATIOS]
HEADINGS = {
    "calories": "kcal",
    "carbs_percent": "carbs %",
    "fat_percent": "fat %",
    "protein_percent": "protein %",
    "alcohol_percent": "alcohol %",
    "fiber_g": "fibre g",
    "saturated_fat_g": "saturated fat g",
    "sodium_mg": "sodium mg",
}


def totals(items: pl.DataFrame) -> dict[str, Any]:
    """A total is null if any item's value is unknown. `items` has the KCAL columns."""
    shares = energy.shares([total(pl.col(name)) for name in KCAL], total(pl.col("calories")))
    names = (ratio.replace("_ratio", "_percent") for ratio in RATIOS)
    percents = {name: 100 * share for name, share in zip(names, shares, strict=True)}
    figures = items.select(total(pl.col(STORED_NUTRIENTS)), **percents)
    return figures.select(pl.all().round(2)).row(0, named=True)


def _meal(items: pl.DataFrame) -> dict[str, Any]:
    about = items.select("slot", "source").row(0, named=True)
    return about | {"totals": totals(items), "items": items.select(ITEM_COLUMNS).to_dicts()}


def label(meal: dict[str, Any]) -> str:
    return f"{meal['slot']}{'*' if meal['source'] == 'resized' else ''}"


@dataclass(frozen=True)
class Chart:
    """`items` has one row a food served, with its `day`, `meal` number, `slot` and `source`."""

    goal: str
    targets: Targets
    items: pl.DataFrame
    notes: tuple[str, ...]

    def days(self) -> list[dict[str, Any]]:
        served = self.items.with_columns(**dict(zip(KCAL, energy.parts("grams"), strict=True)))
        return [
            {
                "day": day,
                "totals": totals(items),
                "meals": [*map(_meal, items.partition_by("meal"))],
            }
            for (day,), items in served.group_by("day", maintain_order=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        targets = asdict(self.targets) | self.targets.grams()
        return {"goal": self.goal, "targets": targets, "days": self.days(), "notes": [*self.notes]}

    def summary(self) -> list[dict[str, str]]:
        """The targets and then each day's totals, as text under their headings."""
        spans = {"calories": f"{{:,.0f}} ±{ENERGY_TOLERANCE:.0%}", "fiber_g": "≥ {:.1f}"}
        spans |= {"saturated_fat_g": "≤ {:.1f}", "sodium_mg": "≤ {:,.0f}"}
        days, headings, targets = self.days(), dict(HEADINGS), asdict(self.targets)
        if not any(round(day["totals"]["alcohol_percent"] or 0, 1) for day in days):
            del headings["alcohol_percent"]
        rows = [{"": "target"}]
        for name, heading in headings.items():
            value, form = targets.get(name), spans.get(name, f"{{:g}} ±{SHARE_TOLERANCE}")
            rows[0][heading] = "none" if value is None else form.format(value)
        for day in days:
            rows.append({"": f"day {day['day']}"})
            for name, heading in headings.items():
                value, places = day["totals"][name], int(name not in ("calories", "sodium_mg"))
                rows[-1][heading] = "unknown" if value is None else f"{value:,.{places}f}"
        return rows

    def to_csv(self) -> str:
        """One line an item. No name can run as a formula in a spreadsheet."""
        with tempfile.TemporaryDirectory() as folder:
            write_frames({"chart": self.items}, "csv", Path(folder))
            return Path(folder, "chart.csv").read_bytes().decode()

    def to_html(self) -> str:
        """One page that needs no other file, laid out for printing."""
        import jinja2

        source = (files(__package__) / "chart.html").read_text("utf-8")
        template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
        return template.render(chart=self, summary=self.summary(), label=label, portion=written)

    def save(self, path: outputs.PathLike) -> None:
        """Write the form that the file's name ends in."""
        forms: dict[str, Callable[[], str]] = {
            ".html": self.to_html,
            ".csv": self.to_csv,
            ".json": lambda: json.dumps(self.to_dict(), indent=2),
        }
        suffix = outputs.check_file(path, outputs.CHART).suffix.lower()
        outputs.write_file(path, outputs.CHART, forms[suffix]().encode())
