import re
import sys

import dagster as dg
import diaries
from browser import chromium
from diaries import query
from playwright.sync_api import expect
from processes import background, free_port, is_listening, wait_for

from diet2vec_assets.pipeline.session import open_session
from diet2vec_assets.pipeline.status import status
from diet2vec_assets.store.home import Home

PATIENCE_MS = 60_000


def finished(home, at_least):
    """The runs, oldest first, once there are that many and all have ended."""
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        wait_for(lambda: len(instance.get_runs()) >= at_least)
        wait_for(lambda: all(run.is_finished for run in instance.get_runs()))
        return instance.get_runs()[::-1]


def launch(page, button):
    page.get_by_role("button", name=button).last.click()
    page.get_by_text(re.compile("Launched|Created backfill")).first.wait_for()


def test_materializing_in_the_ui(tmp_path):
    home, folder, port = tmp_path / "home", diaries.write(tmp_path / "input"), free_port()
    with open_session(Home(home), {"paths": [str(folder)], "diet_words": 2}):
        pass  # a new home that knows only its settings
    site = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "diet2vec_assets.cli", "ui", "--home", home, "--port", port]
    with chromium() as browser, background(command, tmp_path / "ui.log"):
        wait_for(lambda: is_listening(port))
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.route(lambda url: not url.startswith(site), lambda route: route.abort())
        page.set_default_timeout(PATIENCE_MS)

        page.goto(f"{site}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("button", name="Latest", exact=True).click()
        launch(page, "Launch")
        assert all(run.is_success for run in finished(home, 1))
        assert {asset["state"] for asset in status(home)["assets"].values()} <= {"fresh", "skipped"}

        page.goto(f"{site}/assets/meal_words?view=lineage")
        expect(page.get_by_text("meal_vectors").first).to_be_visible(timeout=PATIENCE_MS)
        page.goto(f"{site}/assets/diet_words")
        name = query(home, "SELECT name FROM diet_word_profiles").item(0, 0)
        expect(page.get_by_text(name).first).to_be_visible(timeout=PATIENCE_MS)
        launch(page, "Materialize")
        alone = finished(home, 2)[-1]
        assert alone.is_success
        assert alone.asset_selection == {dg.AssetKey("diet_words")}

        for month in ("2024-02", "2024-04"):
            diaries.entries(month).write_csv(folder / f"entries-{month}.csv")
        page.goto(f"{site}/assets/diet_words?view=checks")
        expect(page.get_by_text("up_to_date").first).to_be_visible(timeout=PATIENCE_MS)
        page.goto(f"{site}/locations/diet2vec_assets.definitions/jobs/hierarchy")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_placeholder("ex: 2000-01").fill("[2024-01...2024-02]")
        page.keyboard.press("Enter")
        launch(page, "Launch")
        assert finished(home, 3)[-1].is_success
    assert query(home, "SELECT count(DISTINCT month(date)) FROM meal_words").item() == 3
