import polars as pl
import pytest
from browser import chromium
from odd_names import MARKUP, PRIVATE
from playwright.sync_api import expect

from diet2vec_assets import name_word, write_atlas

expect.set_options(timeout=30_000)  # a busy machine is no failure


@pytest.fixture(scope="module")
def browser(atlas, odd_home, foods_home):
    """The homes come first: Dagster cannot run while Playwright's event loop does."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a file with no network. The test fails on any error or request in the page."""
    trouble, contexts = [], []

    def opened(file, place="", **device):
        contexts.append(browser.new_context(offline=True, **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        page.on("request", lambda r: r.url.startswith("http") and trouble.append(r.url))
        page.goto(f"{file.as_uri()}#{place}")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not trouble


@pytest.fixture(scope="module")
def atlas(module_home):
    return write_atlas(home=module_home)


@pytest.fixture(scope="module")
def odd_home(build, tmp_path_factory):
    """A diary whose names and ids are markup, with one private food and one faulty row."""
    folder = tmp_path_factory.mktemp("odd")
    foods = [(f"{name} {MARKUP}", 90 + 40 * i, 1 + 3 * i, 20 - 2 * i, 5) for i, name in enumerate(
        ("apple", "bread", "cheese", "dates", "eggs", "fish")
    )]  # fmt: skip
    users = ["../<b>agent7</b>", *(f"person-{number}" for number in range(6)), "4"]
    rows = [
        (user, f"2024-01-0{day}", meal, *foods[(number + day + i) % 6])
        for number, user in enumerate(users)
        for day in (1, 2, 3)
        for i, meal in enumerate(("breakfast", "lunch", "lunch", "dinner"))
    ]
    rows += [(users[0], f"2024-01-0{day}", "lunch", PRIVATE, 300, 10, 30, 20) for day in (1, 2, 3)]
    rows.append((users[1], "2024-01-01", "lunch", "faulty row", -5, 1, 1, 1))
    columns = ["user_id", "date", "meal", "food_name", "calories", "fat_g", "carbs_g", "protein_g"]
    pl.DataFrame(rows, columns, orient="row").write_csv(folder / "clinic-diary.csv")
    home = folder / "home"
    build(home, paths=[folder / "clinic-diary.csv"], food_words=5, meal_words=3, diet_words=2)
    build(home, "nutrient_groups", "atlas")
    name_word("diet", 1, MARKUP, home=home)
    return home


@pytest.fixture(scope="module")
def foods_home(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("foods")
    names = ["rye bread", "white bread", "skim milk", "whole milk"]
    pl.DataFrame({"food_id": range(4), "food_name": names}).write_csv(folder / "foods.csv")
    build(folder / "home", paths=[folder / "foods.csv"])
    build(folder / "home", "nutrient_groups", "atlas")
    return folder / "home"
