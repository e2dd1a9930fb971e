"""What the browser reports of a box, a lasso and a click leads to the rows that lie there."""

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.slow

_ON_SCREEN = """([panel, points]) => {
    const plot = document.querySelector(".js-plotly-plot"), frame = plot.getBoundingClientRect();
    const [x, y] = ["xaxis", "yaxis"].map(name => plot._fullLayout[name + panel]);
    return points.map(([a, b]) => [frame.x + x._offset + x.d2p(a), frame.y + y._offset + y.d2p(b)]);
}"""


def clumps():
    """Too many rows for points, with empty lanes between the clumps for a hand to draw in."""
    random, rows = np.random.default_rng(0), 6000
    return pd.DataFrame(
        {
            "size": (10.0 ** random.integers(0, 4, rows) * random.uniform(1, 1.5, rows)).round(3),
            "depth": (random.integers(0, 3, rows) * 10 + random.uniform(0, 2, rows)).round(3),
            "shop": random.choice(["north", "south"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D"),
        }
    )


def draw(user, *corners, panel=""):
    user.main.locator(".js-plotly-plot").scroll_into_view_if_needed()
    first, *others = user.page.evaluate(_ON_SCREEN, [panel, corners])
    user.page.mouse.move(*first)
    user.page.mouse.down()
    for corner in others:
        user.page.mouse.move(*corner, steps=5)
    user.page.mouse.up()


def test_boxes_and_lassos_on_log_axes_panels_and_dates(server, visit, tmp_path):
    user, rows = visit(server), clumps()
    user.upload("clumps.csv", rows.to_csv(index=False).encode())
    user.go("Plots")
    for label, name in {"Column": "size", "Against": "depth", "Split by": "shop"}.items():
        user.choose(label, name)
    user.press(user.main.get_by_text("Log x"))
    user.sees_chart("Each cell")

    draw(user, (5, 6), (500, 16), panel="2")
    boxed = rows.query("shop == 'south' and 5 < size < 500 and 6 < depth < 16")
    user.sees(f"{len(boxed):,} selected rows")
    user.click("Download these rows")
    saved = pd.read_csv(user.download(user.page.get_by_role("button", name="CSV", exact=True), tmp_path))
    assert list(saved["size"]) == list(boxed["size"])
    user.page.keyboard.press("Escape")
    user.click("Clear the selection")
    user.sees("Drag across the chart")

    user.press(user.main.locator("[data-title='Lasso Select']"))
    draw(user, (5, 5), (500, 7), (400, 16), (4, 15))
    circled = rows.query("shop == 'north' and 5 < size < 400 and 7 < depth < 15")
    user.sees(f"{len(circled):,} selected rows")
    user.click("Keep as a column")
    user.type("New column's name", "middle")
    user.click("Add the column")
    user.choose("Column", "middle")
    user.choose("Against", "Nothing")
    user.choose("Split by", "Nothing")
    user.sees_chart(f"{len(rows) - len(circled):,}")

    user.choose("Column", "day")
    user.choose("Period", "By month")
    user.press(user.main.locator("[data-title='Box Select']"))
    counts = rows.groupby(rows["day"].dt.month).size()
    draw(user, ("2024-02-20", int(counts.max())), ("2024-04-25", int(counts.min())))
    user.sees(f"{counts[3] + counts[4]:,} selected rows")
    user.sees('date("2024-03-01") <= [day] < date("2024-05-01")')
    user.click("Drop such rows")
    user.sees(f"All {len(rows) - counts[3] - counts[4]:,} rows")
    user.click("Undo")
    user.sees(f"All {len(rows):,} rows")

    user.choose("Column", "shop")
    user.click("Save")
    user.type("Title", "A title so long that the browser has to wrap it, " * 3)
    user.page.keyboard.press("Escape")
    for _ in range(2):
        user.main.locator(".js-plotly-plot").scroll_into_view_if_needed()
        bar = user.main.locator(".barlayer .point").first.bounding_box()
        user.page.mouse.click(bar["x"] + bar["width"] / 2, bar["y"] + bar["height"] / 2, delay=80)
        user.sees("These are the rows where [shop] ==")
        user.click("Clear the selection")
        user.sees("Click a part of the chart")
