"""Shares and means with design-based errors: Taylor linearisation, by the svy library."""

from importlib.metadata import version
from typing import Any

import polars as pl

from diet2vec_assets.errors import needs_extra
from diet2vec_assets.evidence.prose import listed

ESTIMATE = {"est": "estimate", "se": "se", "lci": "ci_low", "uci": "ci_high"}


class Survey:
    """A sample whose design is in whichever of `weight`, `stratum` and `psu` it has.

    Every estimate is for a domain: people with a null stay in the design, so that the errors
    count every stratum and sampling unit.
    """

    def __init__(self, design: pl.DataFrame) -> None:
        with needs_extra("evidence"):
            import svy

        # Sampling units are numbered within their stratum, as in NHANES.
        self._rows = design.select(
            pl.col("^weight$"), pl.col("^(stratum|psu)$").rank("dense").cast(pl.Int64)
        )
        self._svy = svy
        self._design = svy.Design(
            wgt="weight" if "weight" in design else None,
            stratum="stratum" if "stratum" in design else None,
            psu="psu" if "psu" in design else None,
            singleton="center" if "stratum" in design else None,
        )

    def _estimation(self, values: pl.Series, groups: pl.Series) -> Any:
        rows = pl.DataFrame([values.alias("value"), groups.alias("group"), *self._rows])
        return self._svy.Sample(rows, design=self._design).estimation

    def means(self, values: pl.Series, groups: pl.Series) -> pl.DataFrame:
        """One row a group (a whole number) that has a value. `people` counts those values."""
        estimation = self._estimation(values, groups)
        return _tidy(estimation.mean("value", by="group", drop_nulls=True), "group")

    def shares(self, values: pl.Series, groups: pl.Series) -> pl.DataFrame:
        """One row for each value within each group. Both are whole numbers."""
        estimation = self._estimation(values, groups)
        # All groups at once would take memory for the covariance of every pair of cells.
        parts = []
        for group in groups.filter(values.is_not_null()).drop_nulls().unique().sort():
            shares = estimation.prop("value", where=pl.col("group") == group, drop_nulls=True)
            parts.append(_tidy(shares, "value").with_columns(group=pl.lit(group, pl.Int64)))
        return pl.concat(parts)

    def method(self, people: int) -> str:
        """Its part of the methods paragraph."""
        start = f"Prevalences and profiles of {people:,} people"
        library = f"by Taylor linearisation (svy {version('svy')}), with logit intervals for shares"
        if not self._rows.width:
            assumed = "their errors assume a simple random sample"
            return f"{start} are unweighted, and {assumed}, {library}."
        used, lonely = ["survey weights"] * ("weight" in self._rows), ""
        units = self._rows.select("^(stratum|psu)$")
        units = units.unique() if "psu" in units else units
        if "stratum" in units:
            used.append(f"{units['stratum'].n_unique():,} strata")
            if units["stratum"].is_unique().any():
                lonely = " A stratum with one sampling unit was centred on the grand mean."
        if "psu" in units:
            used.append(f"{len(units):,} primary sampling units")
        return (
            f"{start} use the design's {listed(used)}, {library}.{lonely} The patterns themselves "
            "were derived without weights, and the errors treat them as known."
        )


def _tidy(estimates: Any, key: str) -> pl.DataFrame:
    """Without degrees of freedom there is no error to give, which is not an error of zero."""
    table: pl.DataFrame = estimates.to_polars().rename(ESTIMATE)
    errors = pl.col("se", "ci_low", "ci_high").cast(pl.Float64).fill_nan(None)
    return table.filter(pl.col("n") > 0).select(
        pl.col(key).cast(pl.Int64),
        pl.col("n").cast(pl.Int64).alias("people"),
        pl.col("estimate").cast(pl.Float64).fill_nan(None),
        pl.when(pl.col("df") > 0).then(errors).name.keep(),
    )
