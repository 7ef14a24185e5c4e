import re
import sys

import dagster as dg
import diaries
from browser import chromium
from diaries import query
from playwright.sync_api import expect
from processes import background, free_port, is_listening, wait_for

from diet2vec_assets import status
from diet2vec_assets.api import GRAPH
from diet2vec_assets.pipeline.changes import Changes
from diet2vec_assets.pipeline.session import open_session
from diet2vec_assets.store.home import Home

PATIENCE_MS = 60_000
LOCATION = "diet2vec_assets.definitions"
START_SCHEDULE = f"""mutation {{ startSchedule(scheduleSelector: {{
    repositoryLocationName: "{LOCATION}", repositoryName: "__repository__",
    scheduleName: "nightly_refresh" }}) {{ __typename }} }}"""


def finished(home, at_least):
    """The runs, oldest first, once there are that many and all have ended."""
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        wait_for(lambda: len(instance.get_runs()) >= at_least)
        wait_for(lambda: all(run.is_finished for run in instance.get_runs()))
        return instance.get_runs()[::-1]


def test_a_first_build_in_the_browser_and_a_refresh_by_the_real_daemon(tmp_path):
    home, folder, port = tmp_path / "home", diaries.write(tmp_path / "input"), free_port()
    with open_session(GRAPH, Home(home), Changes({"paths": [str(folder)], "diet_words": 2}, {})):
        pass  # a new home that knows only its settings
    site = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "diet2vec_assets.cli", "ui", "--home", home, "--port", port]
    every_minute = {"DIET2VEC_REFRESH_CRON": "* * * * *"}
    with chromium() as browser, background(command, tmp_path / "ui.log", **every_minute):
        wait_for(lambda: is_listening(port))
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.route(lambda url: not url.startswith(site), lambda route: route.abort())
        page.set_default_timeout(PATIENCE_MS)

        page.goto(f"{site}/locations/{LOCATION}/jobs/hierarchy")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("button", name="All", exact=True).click()
        page.get_by_role("button", name="Launch").last.click()
        page.get_by_text("Launched").first.wait_for()
        assert page.request.post(f"{site}/graphql", data={"query": START_SCHEDULE}).ok
        assert finished(home, 1)[0].is_success
        assert not status(home)["pending"]
        diaries.entries("2024-02").write_csv(folder / "entries-2024-02.csv")

        page.goto(f"{site}/assets/diet_words")
        name = query(home, "SELECT name FROM diet_word_profiles").item(0, 0)
        expect(page.get_by_text(name).first).to_be_visible(timeout=PATIENCE_MS)

        scheduled = finished(home, 2)[1]
        assert scheduled.is_success
        assert scheduled.tags["dagster/schedule_name"] == "nightly_refresh"
        page.goto(f"{site}/assets/entries?view=partitions")
        expect(page.get_by_text(re.compile(r"^\d{4}-\d\d$")).first).to_be_visible(
            timeout=PATIENCE_MS
        )
        shown = page.get_by_text(re.compile(r"^\d{4}-\d\d$")).all_inner_texts()
    assert {*shown} == {"2024-01", "2024-02", "2024-03"}
    assert query(home, "SELECT count(DISTINCT month(date)) FROM meal_words").item() == 3
    assert "DEBUG" not in (tmp_path / "ui.log").read_text()
