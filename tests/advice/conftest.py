import polars as pl
import pytest

from diet2vec_assets.advice import Advisor
from diet2vec_assets.store.home import Home


@pytest.fixture(scope="session")
def advisor(demo_home):
    return Advisor(demo_home)


@pytest.fixture(scope="session")
def stored(demo_home):
    """The demo's tables, as a user would query them."""

    def table(name):
        with Home(demo_home).connect() as connection:
            return connection.sql(f"FROM {name}").pl()

    names = ("foods", "entries", "food_words", "meal_words", "diet_words", "diet_vectors")
    return {name: table(name) for name in names}


@pytest.fixture(scope="session")
def eaters(stored):
    """The ids of some people with long diaries."""
    counts = stored["entries"].group_by("user_id").len().filter(pl.col("len") > 300)
    return counts["user_id"].sort().head(8).to_list()
