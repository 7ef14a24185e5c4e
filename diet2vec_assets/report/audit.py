"""The audit in counts. Its files' names and original rows never reach the page."""

from collections.abc import Mapping
from typing import Any

from diet2vec_assets.store.builds import Build

TABLES = {"entries": "diary", "food_tables": "food tables", "users": "users", "weights": "weights"}


def audit(builds: Mapping[str, Build]) -> dict[str, Any]:
    read = {label: builds[name] for name, label in TABLES.items() if name in builds}
    return {
        "tables": [
            {
                "table": label,
                "kept": build.report.figures["rows"],
                **{
                    action.replace("_", " "): sum(counts.values())
                    for action, counts in build.stored_facts["reasons"].items()
                },
            }
            for label, build in read.items()
        ],
        "reasons": [
            {"table": label, "action": action.replace("_", " "), "reason": reason, "rows": rows}
            for label, build in read.items()
            for action, counts in build.stored_facts["reasons"].items()
            for reason, rows in counts.items()
        ],
        "checks": _checks(builds),
    }


def _checks(builds: Mapping[str, Build]) -> list[dict[str, Any]]:
    """The warnings, then the checks on the data that passed. Each message is given once."""
    found = [
        (check.passed, check.message, name)
        for name, build in builds.items()
        for kind, check in build.report.checks.items()
        if not check.passed or kind.startswith("most_")
    ]
    rows: dict[str, dict[str, Any]] = {}
    for passed, message, name in sorted(found, key=lambda row: row[0]):
        rows.setdefault(message, {"passed": passed, "message": message, "assets": []})
        rows[message]["assets"].append(name)
    return list(rows.values())
