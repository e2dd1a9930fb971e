"""In Chromium: the first page, the pages on the coupon table against penguins, and memory over many uploads."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import psutil

from benchmarks.browsing import APP, app, browser, opening, timed, working_on
from benchmarks.coupons import ROWS, recipe
from benchmarks.timing import at_most, side_by_side
from core.examples import EXAMPLES
from core.examples.coupons import coupons_csv
from core.recipe.recipe import Recipe
from core.table.source import Source
from tests.browser.driver import Visitor, serving
from tests.support import ROOT
from ui.components.navigation import PAGES

_BARE = "import pandas, plotly.express, streamlit\nstreamlit.title('Ready')\n"


def start(context: Any) -> None:
    def first_page(command: list[str], folder: Path, text: str) -> None:
        with serving(command, folder, STREAMLIT_SERVER_ADDRESS="127.0.0.1") as url, context.new_page() as page:
            page.goto(url)
            page.get_by_text(text).first.wait_for()

    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "bare.py").write_text(_BARE)
        bare = [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            "bare.py",
            "--browser.gatherUsageStats=false",
            "--server.port",
        ]
        times = side_by_side(lambda: first_page(APP, ROOT, "Penguins"), lambda: first_page(bare, Path(name), "Ready"))
    at_most("Start to first page, against an app that only imports pandas and Plotly", times, 1.3)


def pages(context: Any, url: str) -> None:
    small = Recipe.from_data(
        {"version": 1, "target": "species", "steps": [{"kind": k} for k in ("impute", "scale", "one_hot")]}
    )
    visited = [page for page in PAGES.values() if page.section in ("Explore", "Prepare")]
    first = working_on(context, url, EXAMPLES["houses"].source(), small.but(target="price"))
    for page in visited:  # so that neither pays for the imports
        opening(first, page)
    first.page.close()
    users = (
        working_on(context, url, Source("coupons.csv", coupons_csv(ROWS)), recipe()),
        working_on(context, url, EXAMPLES["penguins"].source(), small),
    )
    for turn, target in (("first", 4), ("repeated", 2)):
        for page in visited:
            at_most(f"{page.title}, {turn}", (opening(users[0], page), opening(users[1], page)), target)
            if page.key == "plots":
                columns = ("Distance", "body_mass_g") if turn == "first" else ("User_id", "island")
                at_most(f"  its column, {turn}", (_column(users[0], columns[0]), _column(users[1], columns[1])), target)


def at_once(context: Any, url: str) -> None:
    """Straight after the upload, when the steps have not yet been fitted ahead."""
    for seed, key in enumerate(("encode", "projections"), 1):
        user = working_on(context, url, Source("coupons.csv", coupons_csv(ROWS, seed)), recipe())
        print(f"{PAGES[key].title}, straight after the upload: {opening(user, PAGES[key]):.1f} s", flush=True)
        user.page.close()


def _column(user: Any, name: str) -> float:
    user.page.bring_to_front()
    box = user.page.get_by_role("combobox", name="Column").first
    box.click()
    box.fill(name)
    return timed(user, user.page.get_by_role("option", name=name, exact=True).click)


def uploads(context: Any) -> None:
    before = set(psutil.Process().children())
    with app() as url:
        (server,) = set(psutil.Process().children()) - before
        user, sizes = Visitor(context, url), []
        for number in range(50):
            if number:
                user.click("Open another table")
            user.upload(f"table-{number}.csv", coupons_csv(60_000, number).replace(b"Date", b"Date%d" % number))
            sizes.append(server.memory_info().rss / 1e6)
    print("The server's megabytes after 10, 20, 30, 40 and 50 uploads:", *(f"{size:.0f}" for size in sizes[9::10]))


def main() -> None:
    with browser() as context:
        start(context)
        with app() as url:
            pages(context, url)
            at_once(context, url)
        uploads(context)


if __name__ == "__main__":
    main()
