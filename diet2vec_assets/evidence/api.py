"""The evidence of a home, built on first use."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from diet2vec_assets.errors import Refusal, check_choice
from diet2vec_assets.evidence.assets import ASSETS
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.store.catalogue import with_input_keys
from diet2vec_assets.store.home import Home, HomePath


@dataclass(frozen=True)
class Evidence:
    """`evidence["diet_stability"]` is a table, under the name that it has in the catalogue."""

    tables: dict[str, pl.DataFrame]
    skipped: dict[str, str]  # why, by asset

    def __getitem__(self, table: str) -> pl.DataFrame:
        if table in self.skipped:
            raise Refusal(f"There is no {table}. {self.skipped[table]}")
        check_choice("table", table, self.tables)
        return self.tables[table]

    def by(self, column: str) -> dict[str, pl.DataFrame]:
        """The rows of `diet_prevalence` and `diet_characteristics` for one column of users."""
        prevalence = self["diet_prevalence"]
        known = prevalence["variable"].drop_nulls().unique(maintain_order=True).to_list()
        if column not in known:
            raise Refusal(
                f"The users table has no column {column!r} that divides people into groups. "
                f"Those that do are: {', '.join(known) or 'none'}."
            )
        profile = self["diet_characteristics"].filter(source="users", variable=column)
        return {
            "diet_prevalence": prevalence.filter(variable=column),
            "diet_characteristics": profile,
        }

    @property
    def methods(self) -> str:
        return str(self["methods"].item())

    @property
    def verdicts(self) -> dict[str, str]:
        """In a few words each: `structure`, `stability` and `comparison`, as far as tested."""
        return dict(self["findings"].select("topic", "verdict").iter_rows())


def diet_evidence(home: HomePath = None, **settings: Any) -> Evidence:
    """Build what is missing or stale, and read it. The home remembers any `settings` given."""
    names = [asset.name for asset in ASSETS]
    builds = ensure(Home(home), ASSETS, *names, changes=settings)
    builds["diet_words"].required("There are no diet words to test.")
    found = {table: rows for name in names for table, rows in builds[name].tables().items()}
    skipped = {name: why for name in names if (why := builds[name].report.skipped)}
    return Evidence(
        {table: with_input_keys(rows, builds) for table, rows in found.items()}, skipped
    )


# Its name in this module. At the top of the package, `evidence` is this folder.
evidence = diet_evidence
