"""The audit in counts. Its files' names and original rows never reach the page."""

from typing import Any

from diet2vec_assets.stages.facts import InputFacts
from diet2vec_assets.store.builds import Builds

TABLES = {"entries": "diary", "food_tables": "food tables", "users": "users", "weights": "weights"}


def audit(builds: Builds) -> dict[str, Any]:
    tables, reasons = [], []
    for name in filter(builds.__contains__, TABLES):
        tables.append({"table": TABLES[name], "kept": builds[name].report.figures["rows"]})
        for action, counts in InputFacts.of(builds[name]).reasons.items():
            tables[-1][action] = sum(counts.values())
            which = {"table": TABLES[name], "action": action.replace("_", " ")}
            reasons += [{**which, "reason": why, "rows": rows} for why, rows in counts.items()]
    return {"tables": tables, "reasons": reasons, "checks": _checks(builds)}


def _checks(builds: Builds) -> list[dict[str, Any]]:
    """The warnings, then the checks on the data that passed. Each message is given once."""
    rows: dict[str, dict[str, Any]] = {}
    for name, build in builds.items():
        for kind, check in build.report.checks.items():
            if not check.passed or kind.startswith("most_"):
                first = {"passed": check.passed, "message": check.message, "assets": []}
                rows.setdefault(check.message, first)["assets"].append(name)
    return sorted(rows.values(), key=lambda row: row["passed"])
