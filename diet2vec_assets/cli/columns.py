"""Say what each column of the input was read as."""

from collections import defaultdict
from collections.abc import Mapping

from diet2vec_assets.cli.output import printable

LAYOUTS_SHOWN = 12
UNREAD_SHOWN = 15


def print_columns(columns: Mapping[str, Mapping[str, str | None]]) -> None:
    """Files with the same columns are shown once."""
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
        print(printable("\n".join(lines)))
    if len(layouts) > LAYOUTS_SHOWN:
        print(f"  and {len(layouts) - LAYOUTS_SHOWN:,} more layouts, which --json lists")
