"""Time the atlas in headless Chromium, and take the manual's pictures.

python benchmarks/atlas_opening.py ATLAS.html [--pictures docs/images]
"""

import argparse
import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

RUNS = 5
DESKTOP = {"width": 1440, "height": 900}
PICTURES = {"atlas": "avocado", "atlas-diet": "lower-carb"}  # what each searches for
# Milliseconds from the start of navigation until the word is described and a frame is painted.
OPENED = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const waiting = () => [...document.querySelectorAll("#word figure")].some((holder) =>
    !holder.querySelector("svg"));
  while (!document.querySelector("#word h2") || waiting()) await frame();
  await frame();
  return performance.now();
}"""


def time_opening(browser: Browser, address: str) -> tuple[float, float]:
    """Seconds on the clock, and seconds of the page's own CPU. Nothing is cached."""
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable")
        page.goto(address, wait_until="commit")
        seconds = page.evaluate(OPENED) / 1000
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        return seconds, metrics["ProcessTime"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("atlas", type=Path)
    parser.add_argument("--pictures", type=Path, metavar="DIR")
    options = parser.parse_args()
    address = options.atlas.resolve().as_uri()
    print(f"{options.atlas.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for level in ("diet", "meal", "food"):
            runs = [time_opening(browser, f"{address}#{level}") for _ in range(RUNS)]
            wall, cpu = map(statistics.median, zip(*runs, strict=True))
            print(f"#{level}: opens in {wall:.2f} s ({cpu:.2f} s of CPU), median of {RUNS}")
        for name, query in PICTURES.items() if options.pictures else ():
            page = browser.new_page(viewport=DESKTOP)
            page.goto(address)
            page.evaluate(OPENED)
            page.fill("#search", query)
            page.press("#search", "Enter")
            page.evaluate(OPENED)
            page.screenshot(path=options.pictures / f"{name}.png")


if __name__ == "__main__":
    main()
