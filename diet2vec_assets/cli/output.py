"""Results as JSON, or as a table for the terminal."""

import argparse
import codecs
import io
import json
import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

NARROWEST = 24
IN_ASCII = str.maketrans({"≤": "<=", "≥": ">=", "±": "+/-", "…": "~", "²": "2", "µ": "u"})

LAYOUTS_SHOWN = 12
UNREAD_SHOWN = 15


def print_in_any_encoding() -> None:
    """A character that the locale lacks is spelled in ASCII, or else escaped."""

    def spell(error: UnicodeError) -> tuple[bytes, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = error.object[error.start : error.end].translate(IN_ASCII)
        return text.encode("ascii", "backslashreplace"), error.end

    codecs.register_error("diet2vec", spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="diet2vec")


def printable(text: str) -> str:
    """Without the control characters by which a food's name could command a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def say(*lines: object, aside: bool = False) -> None:
    """Print lines as plain text. What is said `aside` goes to standard error."""
    print(printable("\n".join(map(str, lines))), file=sys.stderr if aside else sys.stdout)


def remark(text: str, options: argparse.Namespace) -> None:
    say(text, aside=options.json)


def show(options: argparse.Namespace, result: Any, *lines: object) -> None:
    """The result as JSON if that was asked for, and otherwise these lines."""
    if options.json:
        print_json(result)
    else:
        say(*lines)


def print_json(result: Any) -> None:
    """JSON has no NaN or infinity, so they become null."""
    finite = json.loads(json.dumps(result, default=str), parse_constant=lambda _: None)
    print(json.dumps(finite, indent=2))


def command(words: str, home: str) -> str:
    """A command to suggest, which names the home unless it is the default."""
    return f"diet2vec {words}" + ("" if home == "data" else f" --home {shlex.quote(home)}")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else printable(str(value)).replace("\n", " ")


def print_table(rows: Sequence[Mapping[str, Any]], indent: str = "") -> None:
    """Numbers align right. In a terminal, the widest column is cut to fit."""
    if not rows:
        return
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    while sum(widths) + 2 * len(widths) + len(indent) > room and max(widths) > NARROWEST:
        widths[widths.index(max(widths))] -= 1
    numeric = [any(isinstance(row[name], int | float) for row in rows) for name in rows[0]]
    for line in lines:
        cells = (
            cell[: width - 1] + "…"
            if len(cell) > width
            else f"{cell:{'>' if right else '<'}{width}}"
            for cell, width, right in zip(line, widths, numeric, strict=True)
        )
        print(indent + "  ".join(cells).rstrip())


def print_columns(columns: Mapping[str, Mapping[str, str | None]]) -> None:
    """What each column of the input was read as. Files with the same columns are shown once."""
    layouts = defaultdict(list)
    for file, read in columns.items():
        if any(read.values()):
            layouts[tuple((header.strip(), name) for header, name in read.items())].append(file)
    print("\nColumns:")
    for layout, (first, *others) in [*layouts.items()][:LAYOUTS_SHOWN]:
        read_as = [h if h == name else f"{h} as {name}" for h, name in layout if name]
        lines = [f"  {first}" + (f", and {len(others):,} more" if others else "")]
        lines.append(f"    Read: {'; '.join(read_as)}")
        if unread := [header or "(no header)" for header, name in layout if not name]:
            more = f"; and {len(unread) - UNREAD_SHOWN} more" * (len(unread) > UNREAD_SHOWN)
            lines.append(f"    Not read: {'; '.join(unread[:UNREAD_SHOWN])}{more}")
        say(*lines)
    if len(layouts) > LAYOUTS_SHOWN:
        print(f"  and {len(layouts) - LAYOUTS_SHOWN:,} more layouts, which --json lists")
