import numpy as np
import polars as pl
import pytest
from scipy import special, stats

from diet2vec_assets.evidence.survey import Survey
from diet2vec_assets.evidence.users import traits_of


def sample(seed=0, people=240):
    rng = np.random.default_rng(seed)
    rows = pl.DataFrame(
        {
            "stratum": rng.choice(["north", "south", "east"], people),
            "psu": rng.integers(1, 5, people),
            "weight": rng.uniform(1, 9, people),
            "group": rng.integers(3, size=people),
            "code": rng.integers(3, size=people),
            "value": rng.normal(50, 10, people),
        }
    )
    # One sampling unit has nobody in any group, and some values are unknown.
    return rows.with_columns(
        group=pl.when((pl.col("stratum") != "east") | (pl.col("psu") != 1)).then("group"),
        value=pl.when(pl.int_range(pl.len()) % 7 > 0).then(pl.col("value") + 3 * pl.col("psu")),
    )


def textbook(rows, parts, values, inside):
    """A ratio's linearised variance between the sampling units of each stratum."""
    weights = (rows["weight"].to_numpy() if "weight" in parts else 1) * inside
    strata = rows["stratum"].to_numpy() if "stratum" in parts else np.zeros(len(rows))
    units = rows["psu"].to_numpy() if "psu" in parts else np.arange(len(rows))
    mean = np.sum(weights * np.nan_to_num(values)) / weights.sum()
    scores, variance = weights * np.nan_to_num(values - mean) / weights.sum(), 0
    for stratum in set(strata):
        here = strata == stratum
        totals = np.array([scores[here & (units == unit)].sum() for unit in set(units[here])])
        variance += len(totals) * totals.var(ddof=1) if len(totals) > 1 else totals[0] ** 2
    return mean, variance**0.5


@pytest.mark.parametrize(
    "parts",
    [[], ["weight"], ["weight", "stratum"], ["weight", "psu"], ["weight", "stratum", "psu"]],
)
def test_estimates_and_errors_match_the_textbook(parts):
    rows = sample()
    survey, values = Survey(rows.select("code", *parts)), rows["value"].to_numpy()
    means, shares = (
        survey.means(rows["value"], rows["group"]),
        survey.shares(rows["code"], rows["group"]),
    )
    assert (len(means), len(shares)) == (3, 9)
    for row in means.to_dicts():
        inside = (rows["group"].to_numpy() == row["group"]) & ~np.isnan(values)
        assert (row["estimate"], row["se"]) == pytest.approx(textbook(rows, parts, values, inside))
        assert row["people"] == inside.sum()
    for row in shares.to_dicts():
        has, inside = (
            rows["code"].to_numpy() == row["value"],
            rows["group"].to_numpy() == row["group"],
        )
        assert (row["estimate"], row["se"]) == pytest.approx(
            textbook(rows, parts, has * 1.0, inside)
        )


def test_a_share_has_a_logit_interval_on_the_designs_degrees_of_freedom():
    rows = sample()
    row = Survey(rows).shares(rows["code"], rows["code"] * 0).row(0, named=True)
    share = row["estimate"]
    margin = stats.t.ppf(0.975, 12 - 3) * row["se"] / (share * (1 - share))
    expected = special.expit(special.logit(share) + np.array([-margin, margin]))
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(expected)


def test_a_stratum_with_one_unit_still_adds_to_the_error():
    rows = (
        sample().filter((pl.col("stratum") != "south") | (pl.col("psu") == 2)).drop_nulls("value")
    )
    survey = Survey(rows)
    [row] = survey.means(rows["value"], rows["code"] * 0).to_dicts()
    expected = textbook(rows, rows.columns, rows["value"].to_numpy(), np.ones(len(rows)))
    assert (row["estimate"], row["se"]) == pytest.approx(expected)
    assert "3 strata and 9 primary sampling units" in survey.method(len(rows))
    assert "centred on the grand mean" in survey.method(len(rows))


def test_one_sampling_unit_gives_no_error_rather_than_zero():
    rows = sample().filter(stratum="north", psu=1).drop_nulls("value")
    [row] = Survey(rows).means(rows["value"], rows["code"] * 0).to_dicts()
    assert row["estimate"] > 0
    assert row["se"] is row["ci_low"] is None


def test_columns_that_could_name_someone_are_not_traits():
    users = pl.DataFrame(
        {
            "email": [f"{i}@example.org" for i in range(20)],
            "job": ["cook"] * 10 + ["nurse"] * 8 + ["mayor", None],
            "sex": [1, 2] * 10,
            "age": [*range(1, 20), None],
            "site": ["A"] * 20,
        }
    )
    job, sex, age = traits_of(users)
    assert job.groups.to_list()[-3:] == ["nurse", "(other)", None]
    assert (sex.numbers, sex.groups.to_list()[:2]) == (None, ["1", "2"])
    assert age.groups[[4, 9, 10, 18, 19]].to_list() == [
        "up to 5.5",
        "over 5.5 to 10",
        "over 10 to 14.5",
        "over 14.5",
        None,
    ]
