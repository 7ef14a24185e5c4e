"""Building in a test that is not about Dagster."""

from contextlib import suppress

from diet2vec_assets.api import GRAPH
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.session import open_session
from diet2vec_assets.store.home import Home


def build_without_dagster(home, *names, retrain=False, **settings):
    home = Home(home)
    with open_session(GRAPH, home, Changes.of(settings, home)) as session:
        names = names or session.freshness.kept
        if retrain:
            session.retrain(names)
        for name in session.plan(names):
            session.build(name)
    return session


def run_steps(session, _instance, wanted):
    """In place of Dagster's run. The session keeps each failure."""
    while names := session.plan(wanted):
        with suppress(Exception):
            for name in names:
                session.build(name)
