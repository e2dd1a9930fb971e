import os
import shutil
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import QUIET, Visitor, serving
from tests.browser.installing import install, wheel


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("FOLDWISE_TEST_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or in FOLDWISE_TEST_BROWSER")
    with sync_playwright() as playwright:
        # One context, whose cache spares each tab the app's scripts. A tab is a session of its own all the same.
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium.new_context(viewport={"width": 1366, "height": 800}, reduced_motion="reduce")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return install(wheel(tmp_path_factory.mktemp("wheel")), tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def server(browser, site, tmp_path_factory):
    (script,) = (site / "bin").iterdir()  # on Windows it is foldwise.exe, which Python runs as a zip archive
    command = [sys.executable, script, "--port"]
    with serving(command, tmp_path_factory.mktemp("elsewhere"), PYTHONPATH=str(site)) as url:
        yield url


@pytest.fixture
def visit(browser):
    """Opens a browser session of its own. None may have asked for anything off the server."""
    visitors = []

    def opened(url):
        visitors.append(Visitor(browser, url))
        return visitors[-1]

    yield opened
    for visitor in visitors:
        visitor.page.close()
        assert visitor.strays == []
