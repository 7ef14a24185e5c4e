"""Fill a page's template. Everything that goes in is escaped, so users' text stays text."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from diet2vec_assets.report import style

UNKNOWN = "\N{EN DASH}"


def source(name: str) -> str:
    """One of the package's own files, to be put in a page as it is."""
    return Markup((files(__package__) / "web" / name).read_text("utf-8"))


def permission(script: str) -> str:
    """What lets a Content-Security-Policy run this script, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def figure(value: Any) -> Any:
    """A number as a reader wants it. What is unknown is a dash, never a zero."""
    if value is None or value != value:
        return UNKNOWN
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{float(f'{value:.3g}'):g}"
    return value


def amount(value: float | None) -> str:
    """An amount of a nutrient, which no diary gives to more than a tenth."""
    return UNKNOWN if value is None else f"{value:,.{int(abs(value) < 10)}f}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (amount, counted, figure, percent, permission)
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {"source": source, "style": style}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(template).render(values)
