"""`diet2vec report` on several kinds of home, as files and in a browser."""

import json
import re
import shutil
from xml.etree import ElementTree

import duckdb
import numpy as np
import pytest
from odd_names import MARKUP, PRIVATE
from playwright.sync_api import expect

from diet2vec_assets import Advisor, write_atlas, write_person_page
from diet2vec_assets.healthiness.perception import starter_ratings

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
TABS = ("diet", "meal", "food", "groups", "halos", "evidence", "audit")


def sql(home, query, *parameters):
    with duckdb.connect(home / "diet2vec.duckdb", read_only=True) as connection:
        return connection.execute(query, parameters).fetchall()


def data_of(file):
    return json.loads(re.search(r'id="data".*?>(.*?)</script>', file.read_text("utf-8"))[1])


def go(page, tab):
    page.locator(f"nav a[href='#{tab}']").click()
    expect(page.locator("nav [aria-current=page]")).to_have_attribute("href", f"#{tab}")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_atlas_goes_in_the_home_and_is_built_once(cli, atlas, module_home, tmp_path):
    assert atlas == module_home / "atlas.html"
    result = cli("report", "--out", tmp_path / "new" / "a.html", "--home", module_home, "--json")
    assert result.json == {"file": str(tmp_path / "new" / "a.html")}
    assert not result.err
    assert (tmp_path / "new" / "a.html").read_bytes() == atlas.read_bytes()


def test_it_holds_every_word_and_no_user_id(atlas, module_home):
    levels, text = data_of(atlas)["levels"], atlas.read_text("utf-8")
    for level, found in levels.items():
        sizes = sql(
            module_home, f"SELECT word, count(*) FROM {level}_words WHERE word > 0 GROUP BY 1"
        )
        assert {w["word"]: w["size"] for w in found["words"] if w["size"]} == dict(sizes)
    assert list(levels) == ["diet", "meal", "food"]
    assert not any(user in text for (user,) in sql(module_home, "SELECT user_id FROM diets"))
    assert "Simulated demo data" in text


def shares_drawn(svg, selector):
    """Percent fat and carbs of these circles, measured against the triangle's corners."""
    svg = ElementTree.fromstring(svg)
    rest, fat, carbs = np.array(svg.find("{*}polygon").get("points").split(), float).reshape(3, 2)
    assert np.linalg.norm([fat - rest, carbs - fat], axis=1) == pytest.approx(
        carbs[0] - rest[0], abs=1
    )
    group = svg.find(f"{{*}}g[@class='{selector}']")
    origin = np.array(re.findall(r"[\d.]+", group.get("transform", "0 0")), float)
    centres = [[float(c.get(k, 0)) for k in ("cx", "cy")] for c in group.findall("{*}circle")]
    sides = np.transpose([fat - rest, carbs - rest])
    return 100 * np.linalg.solve(sides, (origin + centres - rest).T).T


def test_a_saved_triangle_shows_the_words_members_and_average(visit, atlas, module_home):
    page = visit(atlas, "diet/2")
    with page.expect_download() as saved:
        page.locator("#word .save").click()
    svg = saved.value.path().read_text("utf-8")
    query = """SELECT round(200 * fat_ratio::DOUBLE) / 2, round(200 * carbs_ratio::DOUBLE) / 2
        FROM diets JOIN diet_words USING (user_id) WHERE word = 2 ORDER BY ALL"""
    members = np.array(sql(module_home, query))
    assert shares_drawn(svg, "members") == pytest.approx(members, abs=0.05)
    query = "SELECT 100 * fat_ratio, 100 * carbs_ratio FROM diet_word_profiles WHERE word = 2"
    assert shares_drawn(svg, "ring") == pytest.approx(np.array(sql(module_home, query)), abs=0.05)
    assert len(shares_drawn(svg, "everyone")) == 200


def test_links_lead_from_a_diet_to_its_meals_to_their_foods_and_back(visit, atlas):
    page = visit(atlas)
    title, names = page.locator("#word h2"), []
    expect(page.locator("#word figure svg")).to_contain_text("protein and alcohol, %")
    for level in ("meal", "food"):
        names.append(title.inner_text())
        page.locator(f"#word a[href^='#{level}/']").first.click()
        expect(page.locator("#word .eyebrow")).to_contain_text(f"{level} word")
    expect(page.locator("#word figure svg")).to_contain_text("median deviations")
    for level in ("meal", "diet"):
        name = page.get_by_text(names[-1], exact=True)
        page.locator(f"#word a[href^='#{level}/']", has=name).click()
        expect(title).to_have_text(names.pop())
    page.go_back()
    expect(page.locator("#word .eyebrow")).to_contain_text("meal word")


def test_search_and_map_work_by_keyboard(visit, atlas):
    page = visit(atlas)
    title, food = page.locator("#word h2"), data_of(atlas)["levels"]["food"]["words"][20]
    expect(title).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.insert_text(food["name"].upper())
    page.keyboard.press("Enter")
    expect(title).to_have_text(food["name"])
    expect(title).to_be_focused()
    page.locator("#map").press("+")
    expect(page.locator("#map")).to_have_attribute("data-zoom", "1.60")
    page.keyboard.press("ArrowRight" if food["x"] < 0.5 else "ArrowLeft")
    expect(title).not_to_have_text(food["name"])
    words = {w["word"]: w for w in data_of(atlas)["levels"]["food"]["words"]}
    assert (words[int(page.url.split("/")[-1])]["x"] > food["x"]) == (food["x"] < 0.5)


def test_on_a_phone_it_fits_and_follows_taps_and_pinches(visit, atlas):
    page = visit(atlas, "diet/no-such-word", **PHONE)
    words = data_of(atlas)["levels"]["diet"]["words"]
    expect(page.locator("#word h2")).to_have_text(words[0]["name"])
    box = page.locator("#map").bounding_box()
    margin = 16 + words[0]["radius"] * min(box["width"], box["height"])
    x = box["x"] + margin + words[1]["x"] * (box["width"] - 2 * margin)
    y = box["y"] + margin + words[1]["y"] * (box["height"] - 2 * margin)
    page.touchscreen.tap(x, y)
    expect(page.locator("#peek span")).to_have_text(words[1]["name"])
    touch, middle = page.context.new_cdp_session(page), box["y"] + box["height"] / 2
    for kind, reach in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
        fingers = [{"x": 180 + side * reach, "y": middle, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#map")).to_have_attribute("data-zoom", "3.00")
    for tab in TABS:
        go(page, tab)
        assert fits(page), tab


def test_the_other_pages_and_saving_a_chart(visit, atlas, module_home):
    page = visit(atlas, "groups")
    groups = [name for (name,) in sql(module_home, "SELECT name FROM nutrient_groups")]
    expect(page.locator(".group b")).to_have_text(groups)
    expect(page.locator("#page-groups svg")).to_have_count(2)
    with page.expect_download() as saved:
        page.locator("#page-groups .save").first.click()
    assert "number of groups" in saved.value.path().read_text("utf-8")
    go(page, "diet")
    with page.expect_download() as saved:
        page.locator("#save-map").click()
    assert ElementTree.parse(saved.value.path()).findall(".//{*}text")
    for tab, command in (("halos", "diet2vec healthiness"), ("evidence", "diet2vec evidence")):
        go(page, tab)
        expect(page.locator(f"#page-{tab} pre")).to_contain_text(command)


def test_evidence_and_halos_join_the_atlas_once_built(cli, visit, atlas, module_home, tmp_path):
    home = shutil.copytree(module_home, tmp_path / "home")
    words = {word for name in starter_ratings()["food_name"] for word in name.lower().split()}
    vectors = np.random.default_rng(0).normal(size=(len(words), 4))
    lines = (
        f"{word} {' '.join(map(str, row))}\n"
        for word, row in zip(sorted(words), vectors, strict=True)
    )
    (tmp_path / "vectors.txt").write_text("".join(lines), "utf-8")
    arguments = ("--halos", "--vectors", tmp_path / "vectors.txt")
    halos = cli("healthiness", *arguments, "--home", home, "--json").json
    found = cli("evidence", "--bootstraps", 10, "--home", home, "--json").json
    page = visit(write_atlas(home=home), "evidence", **PHONE)
    expect(page.locator(".prose")).to_have_text(found["methods"])
    for finding in found["findings"]:
        expect(page.locator(".answers")).to_contain_text(finding["text"])
    expect(page.locator("#page-evidence svg")).to_have_count(2)
    page.get_by_text("By sex", exact=True).click()
    share = next(row for row in found["diet_prevalence"] if row["level"] == "female")
    row = page.locator("details[open] tr", has_text=share["name"]).first
    assert float(row.locator("td").nth(1).inner_text().split()[0]) == pytest.approx(
        100 * share["prevalence"], abs=0.06
    )
    assert fits(page)
    word = found["diet_stability"][0]
    page.locator(f"#page-evidence a[href='#diet/{word['word']}']").click()
    expect(page.locator("#word")).to_contain_text(f"Jaccard {word['jaccard']:.2f}")
    go(page, "halos")
    expect(page.locator("#page-halos td").first).to_have_text(halos[0]["food_name"])
    expect(page.locator("#page-halos svg")).to_contain_text("health halo")
    expect(page.locator("#page-halos")).to_contain_text("model-labelled")


def test_private_things_stay_out_of_the_atlas(odd_home):
    text = write_atlas(home=odd_home).read_text("utf-8")
    assert "negative calories" in text
    for secret in (
        "zebulon",
        "faulty row",
        "clinic-diary",
        "person-1",
        "agent7",
        "simulated",
    ):
        assert secret not in text.lower()


def test_a_new_name_reaches_the_homes_atlas_and_stays_text(visit, odd_home):
    page = visit(odd_home / "atlas.html", "diet/1")
    expect(page.locator("#word h2")).to_have_text(MARKUP)
    page.locator("#search").fill("apple </script>")
    page.locator("#results li", has_text=MARKUP).first.click()
    expect(page.locator("#word .chips").last).to_contain_text(MARKUP)
    expect(page.locator("#word figure svg")).to_contain_text("unknown")
    go(page, "groups")
    expect(page.locator("#page-groups")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_food_table_with_no_diary_and_no_nutrients(cli, visit, foods_home, tmp_path):
    page = visit(write_atlas(home=foods_home))
    expect(page.locator("nav a").first).to_have_text("Foods")
    expect(page.locator("#word .chips")).to_contain_text(re.compile("bread|milk"))
    result = cli("report", "--user", 1, "--out", tmp_path / "p.html", "--home", foods_home)
    assert result.status == 1
    assert "no diary" in result.err


def test_a_persons_page_is_right_and_prints_on_one_sheet(visit, module_home, tmp_path):
    query = """SELECT user_id, name FROM diet_words JOIN diet_word_profiles USING (word)
        JOIN diets USING (user_id) ORDER BY days DESC, user_id LIMIT 1"""
    [(user, pattern)] = sql(module_home, query)
    query = """SELECT name, count(*) FROM meal_words JOIN meal_word_profiles USING (word)
        JOIN diets USING (user_id) WHERE user_id = ? AND date_diff('month', date, last_date) < 4
        GROUP BY 1 ORDER BY 2 DESC LIMIT 1"""
    [(meal, times)] = sql(module_home, query, user)
    file = write_person_page(user, module_home, out=tmp_path / "page.html")
    assert set(re.findall(r"demo-\d+", file.read_text("utf-8"))) == {user}
    page = visit(file, **PHONE)
    query = "SELECT 100 * fat_ratio, 100 * carbs_ratio FROM diets WHERE user_id = ?"
    drawn = shares_drawn(page.locator("svg").evaluate("svg => svg.outerHTML"), "ring")
    assert drawn == pytest.approx(np.array(sql(module_home, query, user)), abs=0.05)
    assert page.locator("script").count() == 0
    expect(page.locator(".name")).to_have_text(pattern)
    row = page.locator("tr", has=page.get_by_text(meal, exact=True))
    expect(row.locator("td").nth(2)).to_have_text(str(times))
    swaps = Advisor(module_home).swap(user=user, count=5)["food_name"]
    expect(page.locator(".swaps tbody tr")).to_have_count(len(swaps))
    expect(page.locator(".swaps tbody")).to_contain_text(swaps[0])
    assert fits(page)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1


def test_only_its_owner_sees_a_private_food(cli, visit, odd_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = write_person_page("../<b>agent7</b>", home=odd_home)
    assert own.parent == tmp_path
    page = visit(own)
    for text in (PRIVATE, MARKUP, "../<b>agent7</b>"):
        expect(page.locator("body")).to_contain_text(text)
    assert cli("report", "--user", "person-1", "--home", odd_home).status == 0
    assert "Zebulon" not in (tmp_path / "diet-person-1.html").read_text("utf-8")


def test_a_whole_number_is_one_id_however_it_is_given(odd_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = {write_person_page(user, odd_home).read_bytes() for user in (4, "4", "4.0")}
    assert len(pages) == 1
    assert [file.name for file in tmp_path.glob("*.html")] == ["diet-4.html"]


def test_refusals_leave_files_alone(cli, odd_home, tmp_path):
    diary = shutil.copy(odd_home.parent / "clinic-diary.csv", tmp_path / "diary.csv")
    before = diary.read_bytes()
    for arguments, cause in (
        (("--user", "person-1", "--out", odd_home / "p.html"), "cannot go in the home"),
        (("--user", "nobody", "--out", tmp_path / "p.html"), "nobody"),
        (("--out", tmp_path), "is a folder"),
        (("--out", diary), "must end in .html"),
        (("--home", tmp_path / "none"), "diet2vec run"),
    ):
        result = cli("report", "--home", odd_home, *arguments)
        assert result.status == 1
        assert cause in result.err
    assert list(tmp_path.iterdir()) == [diary]
    assert diary.read_bytes() == before
