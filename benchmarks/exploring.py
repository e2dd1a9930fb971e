"""In Chromium: sorting, filtering and searching on the Table page, on the coupon table against penguins."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.browsing import app, browser, opening, timed, working_on
from benchmarks.coupons import ROWS, recipe
from benchmarks.timing import at_most
from core.examples import EXAMPLES
from core.examples.coupons import coupons_csv
from core.recipe.recipe import Recipe
from core.table.source import Source
from ui.components.navigation import PAGES

_TURNS = (("first", 4), ("repeated", 2))
_SORTS = {
    "a number": ("Distance", "body_mass_g"),
    "an id": ("User_id", "island"),
    "a date": ("Date_received", "year"),
}


def _until(user: Any, action: Callable[[], object], sign: str) -> float:
    """Seconds until the page shows the `sign`, and is at rest. A locator would look only twice a second."""
    shows = "sign => document.querySelector('[data-testid=stMain]').textContent.includes(sign)"
    return timed(user, lambda: (action(), user.page.wait_for_function(shows, arg=sign, polling=20)))


def _choose(user: Any, option: str, label: str, sign: str) -> float:
    box = user.page.get_by_role("combobox", name=label).last
    box.click()
    box.fill(option)
    chosen = user.page.get_by_role("option", name=option, exact=True)
    chosen.hover()
    return _until(user, chosen.click, sign)


def _type(user: Any, text: str, label: str, sign: str) -> float:
    box = user.page.get_by_label(label, exact=True)
    box.fill(text)
    return _until(user, partial(box.press, "Enter"), sign)


def _sort(user: Any, column: str) -> float:
    taken = _choose(user, column, "Sort by", f"↑ {column}")
    _choose(user, "Not sorted", "Sort by", "All ")
    return taken


def _filter(user: Any, column: str, level: str | None = None, low: str = "") -> float:
    user.click("Filter rows")
    user.choose("By the columns", column)
    if level:
        taken = _choose(user, level, f"`{column}` is one of", "filtered by")
        user.page.keyboard.press("Tab")
    else:
        taken = _type(user, low, f"`{column}` from", "filtered by")
    user.press(user.page.get_by_role("button", name="Clear filter").last)
    user.click("Filter rows")
    return taken


def _search(user: Any, text: str) -> float:
    taken = _type(user, text, "Search", "holding")
    user.click("Clear filter")
    return taken


def _compare(what: str, users: tuple[Any, Any], *acts: Callable[[Any], float]) -> None:
    for turn, target in _TURNS:
        times = []
        for user, act in zip(users, acts, strict=True):
            user.page.bring_to_front()
            times.append(act(user))
        at_most(f"{what}, {turn}", (times[0], times[1]), target)


def main() -> None:
    with browser() as context, app() as url:
        users = (
            working_on(context, url, Source("coupons.csv", coupons_csv(ROWS)), recipe()),
            working_on(context, url, EXAMPLES["penguins"].source(), Recipe(target="species")),
        )
        for user in users:
            opening(user, PAGES["table"])
        for what, columns in _SORTS.items():
            _compare(f"Sort by {what}", users, *(partial(_sort, column=name) for name in columns))
        ranges = partial(_filter, column="Distance", low="3"), partial(_filter, column="body_mass_g", low="4000")
        _compare("Filter by a range", users, *ranges)
        levels = partial(_filter, column="Discount_rate", level="0.95"), partial(_filter, column="sex", level="male")
        _compare("Filter by a level", users, *levels)
        _compare("Search for digits", users, partial(_search, text="150"), partial(_search, text="18"))


if __name__ == "__main__":
    main()
