"""What only a real browser has: its cookie, and several tabs."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor


@pytest.fixture
def profile(browser):
    """Opens a browser profile of its own."""
    contexts = []

    def opened(**settings):
        contexts.append(browser.browser.new_context(viewport={"width": 1366, "height": 800}, **settings))
        return contexts[-1]

    yield opened
    for context in contexts:
        context.close()


@pytest.mark.slow
def test_each_browser_lists_its_own_work_and_two_tabs_lose_none(server, profile):
    first = Visitor(mine := profile(), server)
    first.click("Penguins")
    first.sees("344 rows")
    address = first.page.url
    (cookie,) = (each for each in mine.cookies() if each["name"] == "foldwise_browser")
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict") and cookie["expires"] > 0

    stranger = Visitor(profile(), server)
    stranger.sees("Or try an example")
    expect(stranger.main.get_by_text("kept work")).to_have_count(0)

    second = Visitor(mine, server)
    second.click("Open")
    second.sees("344 rows")
    assert urlsplit(second.page.url).query == urlsplit(address).query
    for tab, column in ((first, "year"), (second, "island")):
        tab.press(tab.main.get_by_text("Other roles"))
        tab.choose("Ignore", column)
    second.sees("has become a copy")
    first.page.reload()
    first.sees("Ignore: year")
    second.page.reload()
    second.sees("Ignore: island")

    home = Visitor(mine, server)
    home.click("Delete my data")
    home.click("Delete all 2 for good")
    home.sees("Your data have been deleted")
    first.click("Undo")
    first.sees("was deleted elsewhere")
    stranger.page.goto(address)
    stranger.sees("has expired, was deleted")
