"""Read message templates and fill them in. A placeholder is only ever looked up, never run."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from diet2vec_assets.errors import Refusal

BUILT_IN = Path(__file__).with_name("templates.toml")
PARTS = ("opening", "diary", "pattern", "closing")
RISKS = ("high", "medium", "low", "lapsed", "unknown")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
LONGEST_NAME = 80


class Count(NamedTuple):
    """Under `least`, a count is not worth a mention, and is treated as unknown."""

    one: str
    many: str
    least: int = 1


PLACEHOLDERS: dict[str, Count | None] = {
    "days_logged": Count("day", "days"),
    "recent_days_logged": Count("day", "days"),
    "longest_streak": Count("day", "days", 3),
    "days_away": Count("day", "days"),
    "favourite_food": None,
    "favourite_food_times": Count("time", "times"),
    "favourite_meal": None,
    "diet_name": None,
    "diet_meal": None,
    "diet_people": Count("person", "people", 5),
    "calories": Count("kcal", "kcal"),
    "protein_g": Count("g", "g"),
    "fiber_g": Count("g", "g"),
}


def _worded(name: str, value: Any) -> str:
    """A fact as it stands in a sentence, or nothing."""
    count = PLACEHOLDERS[name]
    if value is None:
        return ""
    if count is None:
        text = " ".join(value.split())
        return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"
    number = round(value)
    return f"{number:,} {count.one if number == 1 else count.many}" if number >= count.least else ""


@dataclass(frozen=True)
class Templates:
    # (diet word, risk, part) -> sentences. An empty word or risk stands for any.
    sentences: Mapping[tuple[str, str, str], list[str]]

    @classmethod
    def parse(cls, text: str) -> "Templates":
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise Refusal(f"The templates are not valid TOML: {error}.") from None
        words = _table(document.pop("diet", {}), "diet")
        sentences = dict(_sections(document, ""))
        for word, section in words.items():
            if not word.isdecimal():
                raise Refusal(f"[diet.{word}] must name a diet word by its number, as [diet.3].")
            sentences |= _sections(_table(section, f"diet.{word}"), str(int(word)))
        return cls(sentences)

    def diet_words(self) -> set[int]:
        return {int(word) for word, _, _ in self.sentences if word}

    def message(self, diet_word: int | None, risk: str, facts: Mapping[str, Any]) -> str:
        """Of each part, the most specific sentence whose facts are all known."""
        known = {name: text for name in PLACEHOLDERS if (text := _worded(name, facts.get(name)))}
        sections = ((str(diet_word), risk), (str(diet_word), ""), ("", risk), ("", ""))
        chosen = []
        for part in PARTS:
            choices = (text for key in sections for text in self.sentences.get((*key, part), ()))
            usable = (text for text in choices if known.keys() >= {*PLACEHOLDER.findall(text)})
            chosen.append(PLACEHOLDER.sub(lambda found: known[found[1]], next(usable, "")))
        if not any(chosen):
            raise Refusal(
                f"The templates leave someone whose risk is {risk} with no message. "
                "Put a sentence without placeholders at the top, before any [section]."
            )
        return " ".join(filter(None, chosen))


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal(f"In the templates, {name} must be a section: [{name}].")
    return value


def _sections(
    table: Mapping[str, Any], word: str, risk: str = ""
) -> Iterator[tuple[tuple[str, str, str], list[str]]]:
    for key, value in table.items():
        if key in PARTS:
            yield (word, risk, key), _sentences(value, key)
        elif key in RISKS and not risk:
            yield from _sections(_table(value, key), word, key)
        else:
            raise Refusal(
                f"The templates have an unknown or misplaced key {key!r}. The parts are "
                f"{', '.join(PARTS)}; the sections are {', '.join(RISKS)}, diet.N and diet.N.RISK."
            )


def _sentences(value: Any, part: str) -> list[str]:
    sentences = value if isinstance(value, list) else [value]
    for sentence in sentences:
        if not isinstance(sentence, str):
            raise Refusal(f"In the templates, {part} must be a sentence or a list of sentences.")
        for name in PLACEHOLDER.findall(sentence):
            if name not in PLACEHOLDERS:
                nearest = get_close_matches(name, PLACEHOLDERS, n=1)
                hint = f"Did you mean {{{nearest[0]}}}? " if nearest else ""
                raise Refusal(
                    f"The templates have an unknown placeholder {{{name}}}. {hint}"
                    f"The placeholders are: {', '.join(PLACEHOLDERS)}."
                )
        if {"{", "}"} & {*PLACEHOLDER.sub("", sentence)}:
            raise Refusal(f"In the templates, a brace is unmatched in: {sentence}")
    return sentences


def read_templates(path: Path) -> Templates:
    try:
        return Templates.parse(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal("Save the templates as UTF-8 text.", str(path)) from None
    except OSError as error:
        raise Refusal(
            f"The templates cannot be read: {error.strerror}. "
            "`--message-templates auto` goes back to the built-in ones.",
            str(path),
        ) from None
    except Refusal as refusal:
        raise Refusal(refusal.cause, str(path)) from None
