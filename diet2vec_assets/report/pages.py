"""Fill a page's template. Everything that goes in is escaped, so users' text stays text."""

import base64
import hashlib
import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from diet2vec_assets.report import style
from diet2vec_assets.report.triangle import place

UNKNOWN = "\N{EN DASH}"


def source(name: str) -> str:
    """One of the package's own files, to be put in a page as it is."""
    return Markup((files(__package__) / "web" / name).read_text("utf-8"))


def permission(script: str) -> str:
    """What lets a Content-Security-Policy run this script, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def fixed(value: float | None, places: int) -> str:
    """What is unknown is a dash, never a zero."""
    return UNKNOWN if value is None or math.isnan(value) else f"{value:z,.{places}f}"


def figure(value: Any) -> Any:
    """Any cell of a table, as a reader wants it."""
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, list):
        return "; ".join(value)
    if isinstance(value, float):
        return fixed(value, sum(abs(value) < limit for limit in (1, 10, 100)))
    return fixed(value, 0) if isinstance(value, int | None) else value


def amount(value: float | None) -> str:
    """An amount of a nutrient, which no diary gives to more than a tenth."""
    return fixed(value, int(abs(value or 0) < 10))


def percent(share: float | None, places: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:.{places}%}"


def numeric_columns(rows: Sequence[Mapping[str, Any]]) -> set[str]:
    return {name for row in rows for name, value in row.items() if type(value) in (int, float)}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def render(template: str, **values: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (amount, counted, figure, fixed, numeric_columns, percent, permission)
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {"place": place, "source": source, "style": style}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(template).render(values)
